"""What a page was made from: the project's name, and the state of its code."""

import os

from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.git.run import git
from okf_memory.store.memory import Memory


def project_name(memory: Memory) -> str:
    """The repository's folder. Outside git, a bundle that has a name of its own goes by that."""
    for bundle in memory.bundles("project"):
        name = os.path.basename(bundle.path)
        if not bundle.in_git and name not in BUNDLE_NAMES:
            return name
    return os.path.basename(memory.root)


def revision_of(root: str) -> str:
    """For example "branch `main` at `4f1c2ab`, with uncommitted changes". Empty with no commit."""
    commit = git(root, "rev-parse", "--short", "HEAD")
    if not commit:
        return ""
    revision = f"commit `{commit}`"
    if branch := git(root, "branch", "--show-current"):
        revision = f"branch `{branch}` at `{commit}`"
    if git(root, "status", "--porcelain"):
        revision += ", with uncommitted changes"
    return revision
