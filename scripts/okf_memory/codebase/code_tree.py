"""The files that refs match, as they are in the work tree now."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from io import BufferedReader
from itertools import islice
from typing import TYPE_CHECKING

from okf_memory import limits
from okf_memory.codebase.definitions import Memo, definition_hash
from okf_memory.codebase.path_kinds import may_hold_code
from okf_memory.disk.fingerprints import fingerprint_of, is_settled
from okf_memory.format.refs import Ref
from okf_memory.git.run import TRACKED_AND_UNTRACKED, find_git, git, git_bytes, split_fields
from okf_memory.git.worktrees import git_folder, may_be_sparse
from okf_memory.locations import is_inside, relative_path

if TYPE_CHECKING:
    from okf_memory.codebase.listing import Listing
    from okf_memory.git.file_versions import FileVersions

# Past this many files and folders, asking git is quicker than walking the disk.
_MOST_ENTRIES_WALKED = 200
# Past this many folders, one listing of the repository is quicker than one for each.
_MOST_FOLDERS_ASKED = 3
# A command line has a limited length.
_PATHS_PER_GIT_COMMAND = 200
# How `git ls-files -t --stage` marks a file outside a sparse checkout, and a submodule.
_SPARSE_TAG = "S"
_SUBMODULE_MODE = " 160000 "


class GitAnswers:
    """What git has said of one worktree during a request. All its bundles share this."""

    def __init__(self) -> None:
        self.by_question: dict[tuple[str, ...], list[str]] = {}
        self.listings: dict[str, Listing] = {}  # by folder; "." is the whole worktree
        self.head: str | None = None
        self.uncommitted: dict[str, str] | None = None
        self.has_listed = False  # so git works here


class CodeTree:
    """The files of a repository, by their paths from its root.

    A tree lives for one request, so it remembers what the disk and git have told it.
    """

    def __init__(
        self,
        root: str,
        in_git: bool,
        bundle_folder: str,
        memo: Memo,
        answers: dict[str, GitAnswers] | None = None,
    ) -> None:
        """Trees that are given the same `answers`, by root, ask git each question once."""
        if answers is None:
            answers = {}
        self._answers = answers.setdefault(root, GitAnswers())
        self.root = root
        self._in_worktree = in_git
        self.bundle_folder = bundle_folder
        self.memo = memo
        # freshness/history_baselines.py reads this on first need, and keeps it here.
        self.bundle_versions: FileVersions | None = None
        self.known_git_fault = ""  # what `git_fault` has found, if it was asked
        self._remotes: str | None = None
        self._matches_by_ref: dict[Ref, list[str]] = {}
        self._hashes: dict[str, str | None] = {}

    # What git says

    @cached_property
    def in_git(self) -> bool:
        """Whether git can be asked. Where it is not installed, the disk is walked instead."""
        return self._in_worktree and find_git() is not None

    @property
    def head(self) -> str:
        """The commit that is checked out. Empty outside git, and before the first commit."""
        if self._answers.head is None and self.in_git:
            self._answers.head = git(self.root, "rev-parse", "-q", "--verify", "HEAD") or ""
        return self._answers.head or ""

    @cached_property
    def git_fault(self) -> str:
        """Why git cannot list the files, so that what is there or ignored is unknown. Or ""."""
        if self._in_worktree and not self._answers.has_listed:
            from okf_memory.git.faults import git_fault  # seldom needed

            self.known_git_fault = git_fault(self.root)
        return self.known_git_fault

    def _list_with_git(self, command: str, *arguments: str) -> list[str]:
        output = git_bytes(self.root, command, "-z", *arguments)
        if output is not None and command == "ls-files":
            self._answers.has_listed = True
        return split_fields(output or b"")

    @cached_property
    def index_mark(self) -> int:
        """A number that changes whenever git's index does. 0 if there is none."""
        with suppress(OSError):
            return fingerprint_of(os.stat(os.path.join(git_folder(self.root), "index")))
        return 0

    def remotes(self) -> str:
        """What `git remote -v` prints, in lower case. Git is asked once."""
        if self._remotes is None:
            self._remotes = (git(self.root, "remote", "-v") or "").lower()
        return self._remotes

    def ask_git(self, command: str, *arguments: str) -> list[str]:
        """What `git_paths` gives, or nothing outside git. Each question is asked once."""
        if not self.in_git:
            return []
        question = (command, *arguments)
        if question not in self._answers.by_question:
            self._answers.by_question[question] = self._list_with_git(command, *arguments)
        return self._answers.by_question[question]

    @cached_property
    def not_checked_out(self) -> list[str]:
        """The files that a sparse checkout leaves out, and the submodules that are empty."""
        paths: list[str] = []
        if not (self.in_git and (may_be_sparse(self.root) or self._has_submodules())):
            return paths
        for entry in self.ask_git("ls-files", "-t", "--stage"):
            status, _, path = entry.partition("\t")
            is_empty_submodule = _SUBMODULE_MODE in status and not self._is_repository(path)
            if status.startswith(_SPARSE_TAG) or is_empty_submodule:
                paths.append(path)
        return paths

    @property
    def uncommitted(self) -> dict[str, str]:
        """The files that differ from HEAD, each with git's id for it there, or "" if it is new."""
        from okf_memory.git.blob_changes import uncommitted_paths  # only broad refs need it

        if self._answers.uncommitted is None and self.in_git:
            self._answers.uncommitted = uncommitted_paths(self.root)
        return self._answers.uncommitted or {}

    @cached_property
    def files_in_submodules(self) -> list[str]:
        if not self._has_submodules():
            return []
        settings = self.ask_git("config", "-f", ".gitmodules", "--get-regexp", r"\.path$")
        folders = tuple(setting.partition("\n")[2] + "/" for setting in settings)
        paths = self.ask_git("ls-files", "--recurse-submodules")
        return [path for path in paths if path.startswith(folders)]

    def _is_repository(self, folder: str) -> bool:
        return os.path.exists(os.path.join(self.root, folder, ".git"))

    def ignored(self, paths: list[str]) -> set[str]:
        """Those of `paths`, or of the files below them, that git ignores."""
        if not self.in_git:
            return set()
        # A listed file is not ignored, which spares a long write one git process per concept.
        for listing in self._answers.listings.values():
            paths = [path for path in paths if path not in listing]
        command = ("ls-files", "--others", "--ignored", "--exclude-standard", "--")
        ignored: set[str] = set()
        for start in range(0, len(paths), _PATHS_PER_GIT_COMMAND):
            batch = paths[start : start + _PATHS_PER_GIT_COMMAND]
            ignored.update(self._list_with_git(*command, *batch))
        return ignored

    # Listing files

    @cached_property
    def files(self) -> list[str]:
        """The tracked and untracked files, sorted. Some may have been deleted since."""
        return list(filter(self.is_listed, self._listing_of(".").paths))

    def _listing_of(self, folder: str) -> "Listing":
        """A listing that has all of `folder`. In a large repository, a small one is far quicker."""
        from okf_memory.codebase.listing import Listing  # a ref to a file needs none

        listings = self._answers.listings
        is_worth_asking = "." not in listings and len(listings) < _MOST_FOLDERS_ASKED
        if folder not in listings and folder != ".":
            if not (is_worth_asking and self.in_git and not self._has_submodules()):
                return self._listing_of(".")
            paths = self._list_with_git("ls-files", *TRACKED_AND_UNTRACKED, "--", folder)
            listings[folder] = Listing(paths)
        elif folder not in listings:
            listings[folder] = Listing(self._list_everything())
        return listings[folder]

    def _list_everything(self) -> list[str]:
        if not self.in_git:
            return self.walk(".")
        paths = self._list_with_git("ls-files", *TRACKED_AND_UNTRACKED)
        if self._has_submodules():
            paths += self._list_with_git("ls-files", "--recurse-submodules")
        return paths

    def _has_submodules(self) -> bool:
        return self.is_file(".gitmodules")

    def is_code(self, path: str) -> bool:
        """Whether `path` is outside the bundle."""
        return not path.startswith(self.bundle_folder + "/")

    def is_listed(self, path: str) -> bool:
        """Whether a folder or glob ref can match `path`.

        Our installed scripts are left out, or an upgrade would flag every `**/*.py`.
        """
        return self.is_code(path) and ".agents/scripts/okf" not in path

    def walk(self, folder: str) -> list[str]:
        """The files on disk below `folder`, without hidden folders and installed packages."""
        paths = []
        for parent, folders, names in os.walk(os.path.join(self.root, folder)):
            folders[:] = [name for name in folders if may_hold_code(name)]
            paths += [relative_path(os.path.join(parent, name), self.root) for name in names]
        return paths

    # Matching refs

    def has(self, ref: Ref) -> bool:
        """Whether `ref` matches any file or, for `file.py#name`, that definition."""
        if ref.symbol:
            return any(self.hash(path, ref.symbol) for path in self.each_match(ref))
        if self.is_file(ref.pattern):
            return any(map(self.hash, self.each_match(ref)))
        return bool(self.some_match(ref))

    def some_match(self, ref: Ref) -> list[str]:
        """One file that `ref` matches, or none. It is remembered until git's index changes."""
        memo_key = f"match {ref!a}"
        mark = self.index_mark
        remembered_mark, path = self.memo.get(memo_key) or (None, "")
        if remembered_mark == mark and self.is_file(path) and not self.is_file(ref.pattern):
            return [path]
        found = list(islice(self.each_match(ref), 1))
        if found and found != [ref.pattern]:
            self.memo.put(memo_key, [mark, found[0]])
        return found

    def lacks(self, ref: Ref) -> bool:
        """Whether `ref` is known to match nothing, here or in a full checkout."""
        return not (self.has(ref) or self.leaves_out(ref) or self.git_fault)

    def leaves_out(self, ref: Ref) -> bool:
        """Whether `ref` names files that are not checked out."""
        for path in self.not_checked_out:
            if ref.points_at_or_into(path) and not self.is_file(path):
                return True
        return False

    def matching(self, ref: Ref) -> list[str]:
        """The files that `ref` matches, sorted."""
        return list(self.each_match(ref))

    def each_match(self, ref: Ref, likely: Iterable[str] = ()) -> Iterator[str]:
        """The files that `ref` matches, sorted, for a caller that may need only the first.

        `likely` names files that git listed earlier, such as a baseline's. If the disk holds just
        those, git is not asked again.
        """
        if ref not in self._matches_by_ref:
            few_matches = self._find_without_git(ref, likely)
            if few_matches is None:
                listed = self._listing_of(ref.fixed_folder).matching(ref)
                return filter(self.is_file, filter(self.is_listed, listed))
            self._matches_by_ref[ref] = few_matches
        return iter(self._matches_by_ref[ref])

    def _find_without_git(self, ref: Ref, likely: Iterable[str]) -> list[str] | None:
        leaves_repository = ref.pattern == ".." or ref.pattern.startswith("../")
        if leaves_repository or not ref.pattern.isprintable():
            return []
        if self.is_file(ref.pattern) and ref.matches(ref.pattern):
            return [ref.pattern]
        if "." not in self._answers.listings:
            expected = sorted(path for path in likely if ref.matches(path) and path[-1] != "/")
            if expected and expected == self._matches_on_disk(ref):
                return expected
        return None

    def _matches_on_disk(self, ref: Ref) -> list[str] | None:
        """Every file that `ref` matches, ignored or not. None if git would be quicker."""
        paths: list[str] = []
        walk = os.walk(os.path.join(self.root, ref.fixed_folder))
        for folders_walked, (parent, folders, names) in enumerate(walk):
            if folders_walked + len(paths) + len(names) > _MOST_ENTRIES_WALKED:
                return None
            folders[:] = [name for name in folders if name != "__pycache__"]
            prefix = f"{relative_path(parent, self.root)}/".removeprefix("./")
            paths += [prefix + name for name in names]
        return sorted(path for path in paths if ref.matches(path) and self.is_file(path))

    # Reading one file

    def is_file(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self.root, path))

    def open(self, path: str) -> BufferedReader | None:
        """A file to read and close. None if it is missing, unreadable or outside the repository."""
        real_path = os.path.realpath(os.path.join(self.root, path))
        if is_inside(real_path, self.root) and os.path.isfile(real_path):
            with suppress(OSError):
                return open(real_path, "rb")
        return None

    def read(self, path: str, largest: float = limits.SOURCE_BYTES) -> bytes | None:
        """A file's content. None if `open` gives none, or it is too large to be source code."""
        if file := self.open(path):
            with suppress(OSError), file:
                if os.fstat(file.fileno()).st_size <= largest:
                    return file.read()
        return None

    def hash(self, path: str, symbol: str = "", recorded: Collection[str] = ()) -> str | None:
        """The content hash of a file, or of one definition in it. None if it is not there.

        To compare a definition with a baseline, give the `recorded` hashes. If it is unchanged, the
        result is one of them.
        """
        if path not in self._hashes:
            self._hashes[path] = self._recall_or_compute_hash(path)
        file_hash = self._hashes[path]
        if not symbol or file_hash is None:
            return file_hash
        return definition_hash(
            self.memo,
            path,
            symbol,
            recorded,
            file_hash,
            lambda: self.read(path, largest=float("inf")),
        )

    def _recall_or_compute_hash(self, path: str) -> str | None:
        """The hash from the memo if the file's fingerprint is as it was, or else a new one."""
        try:
            status = os.stat(os.path.join(self.root, path))
        except OSError:
            return None
        fingerprint = fingerprint_of(status)
        memo_key = f"hash {path!a} "
        remembered: tuple[int, str | None] | None = self.memo.get(memo_key)
        if remembered:
            remembered_fingerprint, remembered_digest = remembered
            if remembered_fingerprint == fingerprint:
                return remembered_digest
        # This is asked before the read, so that a change during the read is not remembered.
        can_remember = is_settled(status)
        digest = self._compute_hash(path)
        if can_remember:
            self.memo.put(memo_key, [fingerprint, digest])
        return digest

    def _compute_hash(self, path: str) -> str | None:
        # Deferred, as a warm search hashes nothing.
        from okf_memory.codebase.content_digest import file_digest, pieces_of

        if file := self.open(path):
            with suppress(OSError), file:
                return file_digest(pieces_of(file))
        return None
