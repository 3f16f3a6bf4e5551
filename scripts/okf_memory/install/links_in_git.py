"""Symbolic links where git or the system cannot make them, as on much of Windows."""

import os
import tempfile

from okf_memory.disk.files import make_symlink
from okf_memory.git.run import git
from okf_memory.locations import command_line

_LINK_MODE = "120000"


def can_make_links(root: str) -> bool:
    """Whether both this system and the repository's git settings allow symbolic links."""
    existing_folder = root
    while not os.path.isdir(existing_folder):  # `bootstrap` plans before it makes the folder
        existing_folder = os.path.dirname(existing_folder)
    if _has_links_as_text(existing_folder):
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


def untrack_links_replaced_by_copies(root: str, installed_paths: list[str]) -> list[str]:
    """Where links are checked out as text, git would commit a copy as a link to its content.

    It takes the mode from the index there, so nothing else can prevent that. Returns notes.
    """
    if not _has_links_as_text(root):
        return []
    copies = []
    for path in installed_paths:
        file = os.path.join(root, path)
        is_copy = path.startswith(".claude/") and os.path.isfile(file) and not os.path.islink(file)
        if is_copy and is_tracked_as_link(root, path):
            copies.append(path)
    if not copies:
        return []
    untrack = ["update-index", "--force-remove", "--", *copies]
    if git(root, *untrack) is None:
        command = command_line("git", "-C", root, *untrack)
        return [f"Git would commit the copies in .claude/ as links. First run: {command}"]
    return [f"{len(copies)} link(s) in .claude/ are now untracked copies. Add them to git."]


def _has_links_as_text(root: str) -> bool:
    return git(root, "config", "--type=bool", "core.symlinks") == "false"
