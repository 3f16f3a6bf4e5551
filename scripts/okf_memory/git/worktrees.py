"""Finding a worktree and its git folder, without running git."""

import os

from okf_memory.locations import nearest_folder_with


def worktree_root(start: str) -> str | None:
    """The root of the worktree that holds `start`, which need not exist yet."""
    return nearest_folder_with(start, ".git")


def common_folder(root: str) -> str:
    """The git folder that all worktrees of a repository share, found without running git."""
    folder = os.path.join(root, ".git")
    if os.path.isfile(folder):
        folder = os.path.join(root, _first_line(folder).removeprefix("gitdir: "))
    if os.path.isfile(pointer := os.path.join(folder, "commondir")):
        folder = os.path.join(folder, _first_line(pointer))
    return os.path.realpath(folder)


def is_linked_worktree(root: str) -> bool:
    """True for what `git worktree add` made; false for a clone or a submodule."""
    pointer = os.path.join(root, ".git")
    return os.path.isfile(pointer) and _first_line(pointer).split("/")[-2:-1] == ["worktrees"]


def _first_line(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.readline().strip())
