"""Finding a worktree and its git folder, without running git."""

import os
import posixpath

from okf_memory.locations import nearest_folder_with


def worktree_root(start: str) -> str | None:
    """The root of the worktree that holds `start`, which need not exist yet."""
    return nearest_folder_with(start, ".git")


def git_folder(root: str) -> str:
    """The git folder of the worktree at `root`, which has its HEAD and its index."""
    return os.path.join(root, _git_folder_pointed_to(root) or ".git")


def sparse_patterns_file(root: str) -> str:
    return os.path.join(git_folder(root), "info", "sparse-checkout")


def may_be_sparse(root: str) -> bool:
    """Whether the worktree at `root` is a sparse checkout, or once was."""
    return os.path.exists(sparse_patterns_file(root))


def common_folder(root: str) -> str:
    """The git folder that all worktrees of the repository at `root` share."""
    folder = git_folder(root)
    # A linked worktree's own git folder names the shared one in this file.
    pointer = os.path.join(folder, "commondir")
    if os.path.isfile(pointer):
        folder = os.path.join(folder, _first_line(pointer))
    return os.path.realpath(folder)


def head_mark(root: str) -> str:
    """Text that changes with each commit or checkout. Empty outside git."""
    try:
        head = _first_line(os.path.join(git_folder(root), "HEAD"))
        # A branch has no file while it is packed, or is in a reftable.
        for name in (head.removeprefix("ref: "), "reftable/tables.list", "packed-refs"):
            file = os.path.join(common_folder(root), name)
            if os.path.isfile(file):
                return f"{head} {os.stat(file).st_mtime_ns} {_first_line(file)}"
    except OSError:
        return ""
    return head


def is_linked_worktree(root: str) -> bool:
    """Whether `git worktree add` made `root`. False for a clone or a submodule."""
    git_folder = _git_folder_pointed_to(root)  # such as /project/.git/worktrees/NAME
    if git_folder is None:
        return False
    return posixpath.basename(posixpath.dirname(git_folder)) == "worktrees"


def _git_folder_pointed_to(root: str) -> str | None:
    """The folder that `.git` names if it is a file, as in a linked worktree or a submodule."""
    pointer = os.path.join(root, ".git")
    if not os.path.isfile(pointer):
        return None
    return _first_line(pointer).removeprefix("gitdir: ")


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline().strip())
