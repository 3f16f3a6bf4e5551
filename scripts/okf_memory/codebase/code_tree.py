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
from okf_memory.codebase.git_view import GitAnswers, GitView
from okf_memory.disk.fingerprints import fingerprint_of, is_settled
from okf_memory.format.refs import Ref
from okf_memory.locations import is_inside, relative_path

if TYPE_CHECKING:
    from okf_memory.git.file_versions import FileVersions

# Past this many files and folders, asking git is quicker than walking the disk.
_MOST_ENTRIES_WALKED = 200


class CodeTree(GitView):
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
        super().__init__(root, in_git, answers)
        self.bundle_folder = bundle_folder
        self.memo = memo
        # freshness/history_baselines.py reads this on first need, and keeps it here.
        self.bundle_versions: FileVersions | None = None
        self._matches_by_ref: dict[Ref, list[str]] = {}
        self._hashes: dict[str, str | None] = {}

    # Listing files

    @cached_property
    def files(self) -> list[str]:
        """The tracked and untracked files, sorted. Some may have been deleted since."""
        return list(filter(self.is_listed, self.listing_of(".").paths))

    def is_code(self, path: str) -> bool:
        """Whether `path` is outside the bundle."""
        return not path.startswith(self.bundle_folder + "/")

    def is_listed(self, path: str) -> bool:
        """Whether a folder or glob ref can match `path`.

        Our installed scripts are left out, or an upgrade would flag every `**/*.py`.
        """
        return self.is_code(path) and ".agents/scripts/okf" not in path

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
                listed = self.listing_of(ref.fixed_folder).matching(ref)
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
