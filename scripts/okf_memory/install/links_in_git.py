"""Symbolic links where git or the system cannot make them, as on much of Windows."""

import os
import tempfile

from okf_memory.disk.files import make_symlink
from okf_memory.git.run import git

_LINK_MODE = "120000"


def can_make_links(root: str) -> bool:
    """Whether both this system and the repository's git settings allow symbolic links."""
    existing_folder = root
    while not os.path.isdir(existing_folder):  # `bootstrap` plans before it makes the folder
        existing_folder = os.path.dirname(existing_folder)
    if git(existing_folder, "config", "--type=bool", "core.symlinks") == "false":
        return False
    with tempfile.TemporaryDirectory() as folder:
        try:
            make_symlink("target", os.path.join(folder, "link"))
        except OSError:
            return False
    return True


def is_tracked_as_link(root: str, path: str) -> bool:
    """Whether git's index has `path` as a link, whatever is on disk."""
    index_entry = git(root, "ls-files", "--stage", "--", path) or ""
    return index_entry.startswith(_LINK_MODE)


def untrack_links_replaced_by_copies(root: str, updated_paths: list[str]) -> None:
    """Where links are checked out as text, git would commit a copy as a link to its content."""
    for path in updated_paths:
        is_copy = path.startswith(".claude/") and not os.path.islink(os.path.join(root, path))
        if is_copy and is_tracked_as_link(root, path):
            git(root, "update-index", "--force-remove", "--", path)
