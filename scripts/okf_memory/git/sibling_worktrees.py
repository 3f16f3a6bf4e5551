"""The worktrees of one repository, which `common`, its shared git folder, stands for."""

import os
from contextlib import suppress

from okf_memory.git.worktrees import common_folder, is_linked_worktree, worktree_root
from okf_memory.locations import is_inside


def enclosing_worktree(folder: str, common: str) -> str | None:
    """The nearest worktree around `folder` that points to `common`. Submodules are passed over."""
    root = worktree_root(folder)
    while root is not None:
        its_common = common_folder(root)
        if its_common == common:
            return root
        # A worktree that git has forgotten still points to where its own git folder was.
        if is_linked_worktree(root) and os.path.dirname(os.path.dirname(its_common)) == common:
            return root
        above = os.path.dirname(root)
        if above == root:
            return None
        root = worktree_root(above)
    return None


def is_registered(root: str, common: str) -> bool:
    """Whether the repository itself counts `root` as a worktree, as it does not a copy of one."""
    if is_inside(common, root) and os.path.isdir(os.path.join(root, ".git")):
        return True
    records = os.path.join(common, "worktrees")
    if not os.path.isdir(records):
        return False
    for name in os.listdir(records):
        record = os.path.join(records, name)
        with suppress(OSError), open(os.path.join(record, "gitdir"), "rb") as file:
            dot_git = os.path.join(record, os.fsdecode(file.readline().strip()))
            if os.path.samefile(os.path.dirname(dot_git), root):
                return True
    return False


def linked_server_mark(common: str) -> str:
    """A file that is there once our MCP server has started in a linked worktree."""
    return os.path.join(common, "okf-memory", "served-from-worktree")
