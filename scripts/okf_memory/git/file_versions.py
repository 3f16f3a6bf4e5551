"""The versions of files that a repository's history holds."""

import os

from okf_memory.git.run import git_paths
from okf_memory.git.worktrees import common_folder

# For each file, under its latest path, its versions as `commit:path`, newest first.
FileVersions = dict[str, list[str]]

_SHORTEST_COMMIT_ID = 40
_RENAMED_OR_COPIED = ("R", "C")
_DELETED = "D"


def read_file_versions(root: str, folders: list[str]) -> FileVersions:
    """The versions of every file in `folders`, followed back through renames."""
    # Git prints a commit's id, then for each of its files a status and the path. A rename has
    # a status such as "R100", and two paths.
    fields = iter(git_paths(root, "log", "-M", "--name-status", "--format=%H", "--", *folders))
    versions: FileVersions = {}
    latest_paths: dict[str, str] = {}
    commit = ""
    for field in fields:
        if len(field.strip()) >= _SHORTEST_COMMIT_ID:
            commit = field.strip()
            continue
        status = field.strip()
        path_before = next(fields)
        path_after = path_before
        if status.startswith(_RENAMED_OR_COPIED):
            path_after = next(fields)
        latest_path = latest_paths.get(path_after, path_after)
        latest_paths[path_before] = latest_path
        if status != _DELETED:
            versions.setdefault(latest_path, []).append(f"{commit}:{path_after}")
    return versions


def read_shallow_edge(root: str) -> str:
    """The commits at which a shallow clone's history stops, one to a line. Empty in a full one."""
    shallow_file = os.path.join(common_folder(root), "shallow")
    if not os.path.isfile(shallow_file):
        return ""
    with open(shallow_file, encoding="ascii") as file:
        return file.read()
