"""The files of a broad ref, dealt into a fixed number of groups that each have two sums.

The *content sum* adds up each file's path and content hash, and so takes reading the files. The
*id sum* adds up paths and git's ids, which git knows without reading. Equal id sums prove equal
content, but not the other way round, since line ends change an id.

Both are sums so that a changed file can be taken out and put in again without the others.
Baselines store them, and docs/format.md defines them.
"""

import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from zlib import crc32

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.content_digest import file_digest, pieces_of
from okf_memory.codebase.marked_files import marked_files
from okf_memory.codebase.ref_selection import select
from okf_memory.format.refs import Ref
from okf_memory.freshness.other_bundles import paths_in_other_bundles
from okf_memory.git.blob_changes import BlobChanges, changes_between, ids_on_disk
from okf_memory.git.worktrees import may_be_sparse

# With these, the baseline stays under 20 kB even when it has the latest changes of every group.
GROUPS = 32
SUM_BYTES = 5
MODULUS: int = 256**SUM_BYTES
_DIGEST = f"[0-9a-f]{{{4 * SUM_BYTES}}}"

# A group's id sum and content sum.
Sums = tuple[int, int]


def parse_digests(digests: set[str]) -> list[Sums]:
    sums = []
    for digest in sorted(digests):
        if re.fullmatch(_DIGEST, digest):  # or else the line is damaged
            sums.append(divmod(int(digest, 16), MODULUS))
    return sums


class FileGroups:
    """The groups of one ref."""

    def __init__(self, tree: CodeTree, ref: Ref) -> None:
        self._tree = tree
        self._ref = ref
        # Paths count from here, so that the sums still hold when the whole folder moves.
        self._folder = f"{ref.fixed_folder}/".removeprefix("./")

    def group_of(self, path: str) -> int:
        return crc32(self._name_of(path)) % GROUPS

    @cached_property
    def id_sums(self) -> list[int]:
        """Each group's id sum in the work tree."""
        sums = self._sums_after(self._id_sums_of_head(), self.uncommitted)
        unlisted = {path: ("", self._hash_on_disk(path)) for path in self._files_without_id()}
        return self._sums_after(sums, unlisted)

    @cached_property
    def uncommitted(self) -> BlobChanges:
        """How the ref's files in the work tree differ from HEAD."""
        folder = self._ref.fixed_folder
        marked = marked_files(self._tree, [folder])
        if marked and may_be_sparse(self._tree.root):  # which marks the files that it leaves out
            marked = {path: marked[path] for path in marked if self._tree.is_file(path)}
        head_ids = marked | self._tree.uncommitted(folder)
        paths = self._own(head_ids)
        ids = ids_on_disk(self._tree.root, paths)
        changes = {}
        for path in paths:
            new_id = ids.get(path) or self._hash_on_disk(path)
            if new_id != marked.get(path) or new_id != head_ids[path]:
                changes[path] = (head_ids[path], new_id)
        return changes

    def since(self, commit: str) -> tuple[list[int], BlobChanges] | None:
        """The id sums in `commit`, and the changes from there to the work tree, if git has it."""
        changes = self._changes_to_head(commit)
        if changes is None:
            return None
        for path, (head_id, new_id) in self.uncommitted.items():
            old_id, _ = changes.pop(path, (head_id, ""))
            changes[path] = (old_id, new_id)
        return self._sums_after(self.id_sums, changes, sign=-1), changes

    def content_sum(self, group: int) -> int:
        """A group's content sum in the work tree. Its files are read once for each id sum."""
        id_sum, total = self._tree.memo.get(self._memo_key(group)) or (None, 0)
        if id_sum != self.id_sums[group]:
            paths = self._paths_by_group[group]
            total = sum(self._term(path, self._hash_on_disk(path)) for path in paths) % MODULUS
            if not self._tree.leaves_out(self._ref):
                self.note_content_sum(group, total)
        return int(total)

    def note_content_sum(self, group: int, total: int) -> None:
        """Remember the content sum that goes with the group's id sum in the work tree."""
        sums = [self.id_sums[group], total]
        if self._tree.memo.get(self._memo_key(group)) != sums:
            self._tree.memo.put(self._memo_key(group), sums)

    def _memo_key(self, group: int) -> str:
        return f"content sum of group {self._ref!a} {group}"

    def _name_of(self, path: str) -> bytes:
        return path.removeprefix(self._folder).encode(errors="surrogateescape")

    def _term(self, path: str, digest: str) -> int:
        """What one file adds to a sum. A missing file has no digest, and adds nothing."""
        if not digest:
            return 0
        data = self._name_of(path) + b"\0" + digest.encode()
        return int.from_bytes(sha256(data).digest()[:SUM_BYTES])

    def _sums_after(self, sums: list[int], changes: BlobChanges, sign: int = 1) -> list[int]:
        """The id sums once `changes` are made or, with a sign of -1, taken back."""
        sums = list(sums)
        for path, (old_id, new_id) in changes.items():
            difference = self._term(path, new_id) - self._term(path, old_id)
            sums[self.group_of(path)] += sign * difference
        return [total % MODULUS for total in sums]

    def _id_sums_of_head(self) -> list[int]:
        """These follow from the sums of the last HEAD, if git still has that."""
        if not self._tree.head:
            return [0] * GROUPS
        memo_key = f"id sums of groups {self._ref!a}"
        commit, sums = self._tree.memo.get(memo_key) or ("", [0] * GROUPS)
        changes = self._changes_to_head(commit)
        if changes is None:
            sums = [0] * GROUPS
            changes = self._changes_to_head("")
        if changes is None:
            return sums  # git is failing, and the tree says so
        sums = self._sums_after(sums, changes)
        if commit != self._tree.head:
            self._tree.memo.put(memo_key, [self._tree.head, sums])
        return sums

    def _changes_to_head(self, commit: str) -> BlobChanges | None:
        changes = changes_between(self._tree.root, commit, self._tree.head)
        if changes is None:
            return None
        return {path: changes[path] for path in self._own(changes)}

    def _files_without_id(self) -> list[str]:
        """The files that this repository's commits do not list: in submodules, or outside git."""
        if not self._tree.in_git:
            return self._own(self._tree.files)
        return self._own(self._tree.files_in_submodules)

    @cached_property
    def _paths_by_group(self) -> list[list[str]]:
        groups: list[list[str]] = [[] for _ in range(GROUPS)]
        for path in self._own(self._tree.listing_of(self._ref.fixed_folder).paths):
            groups[self.group_of(path)].append(path)
        return groups

    def _own(self, paths: Iterable[str]) -> list[str]:
        """Those of `paths` that belong to the groups."""
        matched = [path for path in select(self._ref, paths) if self._tree.is_listed(path)]
        in_bundles = paths_in_other_bundles(self._tree.root, matched, [self._ref])
        return [path for path in matched if path not in in_bundles]

    def _hash_on_disk(self, path: str) -> str:
        """A file's content hash, or "" if it is missing. A link's content is its target's name."""
        place = os.path.join(self._tree.root, path)
        with suppress(OSError):
            mode = os.lstat(place).st_mode
            if stat.S_ISLNK(mode):
                return file_digest([os.fsencode(os.readlink(place))])
            if stat.S_ISREG(mode):
                with open(place, "rb") as file:
                    return file_digest(pieces_of(file))
        return ""
