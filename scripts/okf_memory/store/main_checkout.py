"""What to say in a linked worktree whose branch lacks a bundle that the main checkout has."""

import os

from okf_memory.git.run import git
from okf_memory.git.worktrees import common_folder
from okf_memory.locations import command_line, relative_path
from okf_memory.store.discovery import bundles_above


def advice_on_unmerged(folder: str, root: str) -> str:
    """Sentences on the nearest such bundle above `folder`, in the worktree `root`, if any."""
    main, name = os.path.split(common_folder(root))
    if name != ".git":  # a bare repository has no checkout
        return ""
    for bundle in bundles_above(os.path.join(main, relative_path(folder, root))):
        place = relative_path(bundle, main)
        if place.startswith("..") or os.path.isdir(os.path.join(root, place)):
            continue
        revision = git(main, "branch", "--show-current") or git(main, "rev-parse", "HEAD")
        return (
            f"The main checkout, {main}, has a bundle that this worktree's branch lacks: {place}/. "
            "A second one would conflict with it. Once it is committed there, get it with: "
            f"{command_line('git', 'merge', revision or 'BRANCH')}"
        )
    return ""
