"""The repository's files as a guest may see them: without git's own, and those that it ignores."""

import os
import posixpath
from collections.abc import Collection
from functools import cached_property, lru_cache
from io import BufferedReader

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.git.run import git_paths
from okf_memory.locations import cache_folder, data_folder, is_inside, relative_path


class GuestTree(CodeTree):
    """A hidden file counts as missing, as it would be in a clone. So does a link to one."""

    def is_file(self, path: str) -> bool:
        return super().is_file(path) and self._is_visible(path)

    def open(self, path: str) -> BufferedReader | None:
        if not self.is_file(path):
            return None
        return super().open(path)

    def hash(self, path: str, symbol: str = "", recorded: Collection[str] = ()) -> str | None:
        if not self.is_file(path):
            return None
        return super().hash(path, symbol, recorded)

    def names_in(self, folder: str) -> list[str]:
        prefix = posixpath.join(folder, "")
        below = [path.removeprefix(prefix) for path in self.files if path.startswith(prefix)]
        return list({path.partition("/")[0] for path in below})

    def _is_visible(self, path: str) -> bool:
        real_path = os.path.realpath(os.path.join(self.root, path))
        from_root = relative_path(real_path, self.root)
        if self.in_git and from_root in tracked_files(self.root, self.index_mark):
            return True
        for folder in (data_folder(), cache_folder()):
            if is_inside(real_path, os.path.realpath(folder)):
                return False
        if self.in_git:
            return from_root in self._untracked_files
        # Nothing says what is private here, so hidden names are taken to be.
        return not any(name.startswith(".") for name in from_root.split("/"))

    @cached_property
    def _untracked_files(self) -> set[str]:
        return set(self.untracked())


@lru_cache(maxsize=1)
def tracked_files(root: str, index_mark: int) -> frozenset[str]:
    """Git is asked again only when its index has changed."""
    return frozenset(git_paths(root, "ls-files", "--cached", "--recurse-submodules"))
