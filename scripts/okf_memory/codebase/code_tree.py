"""The files that refs match, as they are in the work tree now."""

import os
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Protocol

from okf_memory.codebase.definitions import content_hash
from okf_memory.codebase.path_kinds import may_hold_code
from okf_memory.disk.fingerprints import fingerprint_of, is_settled
from okf_memory.format.refs import Ref
from okf_memory.git.run import TRACKED_AND_UNTRACKED, git, git_paths
from okf_memory.locations import is_inside, relative_path

_MOST_WALKED = 200
_MOST_FOLDERS_ASKED = 3


class Memo(Protocol):
    def get(self, key: str) -> Any: ...
    def put(self, key: str, value: object) -> None: ...


class CodeTree:
    """Lives for one request, so it remembers what it has seen."""

    def __init__(self, root: str, in_git: bool, bundle_folder: str, memo: Memo) -> None:
        self.root, self.in_git, self.bundle_folder, self.memo = root, in_git, bundle_folder, memo
        self._hashes: dict[tuple[str, str], str | None] = {}
        self._matches: dict[str, list[str]] = {}
        self._folders_asked: set[str] = set()
        self.answers: dict[str, Any] = {}  # what git has said, for modules that ask it often
        self._remotes: str | None = None

    @cached_property
    def head(self) -> str:
        return (git(self.root, "rev-parse", "-q", "--verify", "HEAD") or "") if self.in_git else ""

    @cached_property
    def files(self) -> list[str]:
        """Tracked and untracked files, sorted. Some may have been deleted since."""
        if self.in_git:
            paths = git_paths(self.root, "ls-files", *TRACKED_AND_UNTRACKED)
            if self.is_file(".gitmodules"):
                paths += git_paths(self.root, "ls-files", "--recurse-submodules")
        else:
            paths = self.walk(".")
        return sorted(set(filter(self.is_listed, paths)))

    def remotes(self) -> str:
        """What `git remote -v` prints, in lower case. Git is asked once."""
        if self._remotes is None:
            self._remotes = (git(self.root, "remote", "-v") or "").lower()
        return self._remotes

    def ask(self, command: str, *arguments: str) -> list[str]:
        """`git_paths`, asked once."""
        key = " ".join([command, *arguments])
        if key not in self.answers:
            self.answers[key] = git_paths(self.root, command, *arguments) if self.in_git else []
        fields: list[str] = self.answers[key]
        return fields

    @cached_property
    def left_out(self) -> list[str]:
        """What git has but did not check out: by a sparse checkout, or an empty submodule."""
        entries = (entry.split("\t", 1) for entry in self.ask("ls-files", "-t", "--stage"))
        return [
            path
            for status, path in entries
            if status[0] == "S"
            or (" 160000 " in status and not os.path.exists(os.path.join(self.root, path, ".git")))
        ]

    def is_code(self, path: str) -> bool:
        return not path.startswith(self.bundle_folder + "/")

    def is_listed(self, path: str) -> bool:
        """Our installed scripts are left out, or an upgrade would flag every `**/*.py`."""
        return self.is_code(path) and ".agents/scripts/okf" not in path

    def walk(self, folder: str) -> list[str]:
        paths = []
        for parent, folders, names in os.walk(os.path.join(self.root, folder)):
            folders[:] = [name for name in folders if may_hold_code(name)]
            paths += [relative_path(os.path.join(parent, name), self.root) for name in names]
        return paths

    def matching(self, ref: Ref, likely: Iterable[str] = ()) -> list[str]:
        """Git is not asked if the disk holds just the `likely` files, which git listed earlier."""
        if ref.pattern not in self._matches:
            self._matches[ref.pattern] = self._find(ref, likely)
        return self._matches[ref.pattern]

    def has(self, ref: Ref) -> bool:
        """Whether any file, or for `file.py#name` that definition, answers to `ref`."""
        return any(self.hash(path, ref.symbol) for path in self.matching(ref))

    def _find(self, ref: Ref, likely: Iterable[str]) -> list[str]:
        if ref.pattern.split("/")[0] == ".." or not ref.pattern.isprintable():
            return []
        if self.is_file(ref.pattern):
            return [ref.pattern]
        if "files" not in vars(self):
            known = sorted(filter(ref.matches, likely))
            if known and known == self._on_disk(ref):
                return known
        candidates = self._below(ref.fixed_folder)
        return [path for path in candidates if ref.matches(path) and self.is_file(path)]

    def _below(self, folder: str) -> list[str]:
        """Listing a large repository takes long, so git is asked about a few folders singly."""
        if folder == ".":
            return self.files
        self._folders_asked.add(folder)
        is_early = "files" not in vars(self) and len(self._folders_asked) <= _MOST_FOLDERS_ASKED
        if is_early and self.in_git and not self.is_file(".gitmodules"):
            listed = self.ask("ls-files", *TRACKED_AND_UNTRACKED, "--", folder)
            paths = sorted(set(filter(self.is_listed, listed)))
        else:
            paths = self.files
        # "0" follows "/", so this is the run of paths below the folder.
        start, end = (bisect_left(paths, folder + sign) for sign in "/0")
        return paths[start:end]

    def _on_disk(self, ref: Ref) -> list[str] | None:
        """Every file that `ref` matches, ignored or not. None if git would be quicker."""
        paths: list[str] = []
        for count, (parent, folders, names) in enumerate(
            os.walk(os.path.join(self.root, ref.fixed_folder))
        ):
            if count + len(paths) + len(names) > _MOST_WALKED:
                return None
            folders[:] = [name for name in folders if name != "__pycache__"]
            prefix = f"{relative_path(parent, self.root)}/".removeprefix("./")
            paths += [prefix + name for name in names]
        return sorted(path for path in paths if ref.matches(path) and self.is_file(path))

    def is_file(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self.root, path))

    def ignored(self, paths: list[str]) -> set[str]:
        """Those of `paths`, or of the files below them, that git ignores."""
        # Once the listing is at hand, it spares a long write one git process per concept.
        listed = vars(self).get("files", [])
        paths = [p for p in paths if listed[(at := bisect_left(listed, p)) : at + 1] != [p]]
        if not (self.in_git and paths):
            return set()
        options = "--others", "--ignored", "--exclude-standard", "--"
        chunks = (paths[start : start + 200] for start in range(0, len(paths), 200))
        return {p for chunk in chunks for p in git_paths(self.root, "ls-files", *options, *chunk)}

    def read(self, path: str) -> bytes | None:
        """None for what is missing, unreadable or outside the repository."""
        real = os.path.realpath(os.path.join(self.root, path))
        if not (is_inside(real, self.root) and os.path.isfile(real)):
            return None
        try:
            with open(real, "rb") as file:
                return file.read()
        except OSError:
            return None

    def hash(self, path: str, symbol: str = "") -> str | None:
        if (path, symbol) not in self._hashes:
            self._hashes[path, symbol] = self._hash(path, symbol)
        return self._hashes[path, symbol]

    def _hash(self, path: str, symbol: str) -> str | None:
        try:
            status = os.stat(os.path.join(self.root, path))
        except OSError:
            return None
        key = f"hash {path!a} {symbol}"
        known = self.memo.get(key)
        if known and known[0] == fingerprint_of(status):
            return str(known[1]) if known[1] else None
        settled = is_settled(status)
        data = self.read(path)
        digest = None if data is None else content_hash(path, data, symbol)
        if settled:
            self.memo.put(key, [fingerprint_of(status), digest])
        return digest


def ref_spellings(root: str, ref: Ref) -> set[Ref]:
    """`ref` as written, and as it reads once the links on its way are followed."""
    if "\0" in ref.pattern:
        return {ref}
    real = os.path.realpath(os.path.join(root, ref.fixed_folder))
    rest = ref.pattern.removeprefix(ref.fixed_folder)
    followed = ref.fixed_folder != "." and is_inside(real, root)
    return {ref, Ref(relative_path(real, root) + rest, ref.symbol)} if followed else {ref}
