"""The files that an AGENTS.md may speak of."""

import os
import posixpath
from collections import defaultdict

from okf_memory.disk.files import read_any_text
from okf_memory.git.ignore_rules import ignored_paths, present_files
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import relative_path


class ProjectFiles:
    def __init__(self, folder: str) -> None:
        """`folder` holds the AGENTS.md. Paths are relative to the repository around it."""
        worktree = worktree_root(folder)
        self.root = worktree or folder
        self.folder = relative_path(folder, self.root)
        self.files = present_files(self.root) if worktree else _walked(self.root)
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        for path in self.files:
            while path and path not in self._by_name[posixpath.basename(path)]:
                self._by_name[posixpath.basename(path)].add(path)
                path = posixpath.dirname(path)

    def from_here(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, path))

    def exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.root, path))

    def locate(self, path: str) -> str | None:
        """`path` as read from the AGENTS.md's folder or from the root, if it is there."""
        readings = (self.from_here(path), posixpath.normpath(path))
        return next(filter(self.exists, readings), None)

    def ending_in(self, tail: str) -> list[str]:
        """Files and folders at any depth. Authors leave out the folders they just named."""
        paths = self._by_name.get(posixpath.basename(tail), ())
        return sorted(path for path in paths if f"/{path}".endswith(f"/{tail}"))

    def may_be_absent(self, path: str) -> bool:
        """Whether a fresh clone would lack `path`: it is ignored, or lies in a submodule."""
        parent = path
        while parent and not self.exists(parent):
            parent = posixpath.dirname(parent)
        if parent in self.files and os.path.isdir(os.path.join(self.root, parent)):
            return True
        return bool(ignored_paths(self.root, [path, f"{path}/"], "--no-index"))

    def read(self, path: str) -> str:
        return read_any_text(os.path.join(self.root, path))


def _walked(root: str) -> set[str]:
    files: set[str] = set()
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in ("node_modules", ".venv", ".git")]
        files.update(relative_path(os.path.join(folder, name), root) for name in names)
    return files
