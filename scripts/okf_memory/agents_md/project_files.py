"""The files that an AGENTS.md may speak of."""

import os
import posixpath
from collections import defaultdict
from functools import cached_property

from okf_memory.codebase.path_kinds import GIT_AND_PACKAGE_FOLDERS
from okf_memory.disk.files import read_any_text
from okf_memory.git.ignore_rules import ignored_paths, present_files
from okf_memory.git.run import git, git_paths
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import relative_path

# With fewer commits, as in a new project or a shallow clone, history says little of what was there.
_FEWEST_COMMITS = 10
_MOST_COMMITS = 2_000


class ProjectFiles:
    """The files of the repository around an AGENTS.md. Paths are from the repository's root."""

    def __init__(self, folder: str) -> None:
        """`folder` holds the AGENTS.md. Outside git, it also serves as the root."""
        worktree = worktree_root(folder)
        if worktree:
            self.root = worktree
            self.files = present_files(worktree)
        else:
            self.root = folder
            self.files = _walk_files(folder)
        self.folder = relative_path(folder, self.root)
        self._paths_by_name = _group_by_name(self.files)

    def from_here(self, path: str) -> str:
        """The path from the root, for a path from the AGENTS.md's folder."""
        return posixpath.normpath(posixpath.join(self.folder, path))

    def exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self.root, path))

    def locate(self, path: str) -> str | None:
        """`path` as read from the AGENTS.md's folder or else from the root, if it is there."""
        for reading in (self.from_here(path), posixpath.normpath(path)):
            if self.exists(reading):
                return reading
        return None

    def ending_in(self, tail: str) -> list[str]:
        """The files and folders whose paths end in `tail`, as "src/api/a.py" does in "api/a.py".

        Authors often leave out the folders that they have just named.
        """
        namesakes = self._paths_by_name.get(posixpath.basename(tail), ())
        return sorted(path for path in namesakes if f"/{path}".endswith(f"/{tail}"))

    def may_be_absent(self, path: str) -> bool:
        """Whether a fresh clone would lack `path`: it is ignored, or lies in a submodule."""
        nearest = path
        while nearest and not self.exists(nearest):
            nearest = posixpath.dirname(nearest)
        # Git lists a submodule's folder as if it were a file.
        if nearest in self.files and os.path.isdir(os.path.join(self.root, nearest)):
            return True
        return bool(ignored_paths(self.root, [path, f"{path}/"], "--no-index"))

    def never_had(self, tail: str) -> bool:
        """Whether the history is long enough to tell, and no path in it ended in `tail`."""
        if self._past_paths_by_name is None:
            return False
        namesakes = self._past_paths_by_name.get(posixpath.basename(tail), ())
        return not any(f"/{path}".endswith(f"/{tail}") for path in namesakes)

    @cached_property
    def _past_paths_by_name(self) -> dict[str, set[str]] | None:
        latest = f"--max-count={_MOST_COMMITS}"
        if int(git(self.root, "rev-list", "--count", latest, "HEAD") or 0) < _FEWEST_COMMITS:
            return None
        paths = git_paths(self.root, "log", latest, "--format=", "--name-only", "--no-renames")
        return _group_by_name(set(paths))

    def read(self, path: str) -> str:
        return read_any_text(os.path.join(self.root, path))


def _walk_files(root: str) -> set[str]:
    files: set[str] = set()
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in GIT_AND_PACKAGE_FOLDERS]
        files.update(relative_path(os.path.join(folder, name), root) for name in names)
    return files


def _group_by_name(files: set[str]) -> dict[str, set[str]]:
    """The paths of the files and of all the folders above them, by their last part."""
    paths_by_name: defaultdict[str, set[str]] = defaultdict(set)
    for path in files:
        while path:
            namesakes = paths_by_name[posixpath.basename(path)]
            if path in namesakes:
                break  # The folders above it are there too.
            namesakes.add(path)
            path = posixpath.dirname(path)
    return paths_by_name
