"""When a bundle's pending entries are folded.

A fold rewrites files that every branch shares, so it waits for a place where it cannot cause a
merge conflict. docs/teams.md has the table.
"""

from enum import Enum

from okf_memory.errors import CannotRun
from okf_memory.git.branches import Branches, read_branches
from okf_memory.git.run import git
from okf_memory.store.bundle import Bundle
from okf_memory.store.settings import SETTINGS, bundle_settings


class Folding(Enum):
    ON_WRITE = "with each write"
    ON_INDEX = "when asked"
    NEVER = "not on this branch"


def folding_of(bundle: Bundle) -> Folding:
    """When this bundle folds, on the branch that is checked out now."""
    if bundle.scope != "project":
        return Folding.ON_WRITE
    fold_setting, default_branch = _read_fold_settings(bundle)
    if not bundle.in_git:
        return Folding.ON_WRITE
    branches = read_branches(bundle.root, default_branch)
    if not _default_branch_has_bundle(bundle, branches):
        return Folding.ON_WRITE
    if not branches.current or branches.current != branches.default:
        return Folding.NEVER
    if fold_setting == "on-write" or not branches.has_remote:
        return Folding.ON_WRITE
    return Folding.ON_INDEX


def _default_branch_has_bundle(bundle: Bundle, branches: Branches) -> bool:
    """Whether the bundle has been committed to the default branch, here or on a remote."""
    # Where the default branch cannot be seen, as in a one-branch clone, the bundle may be on it.
    revisions = branches.default_refs or ["HEAD"]
    return any(git(bundle.root, "ls-tree", revision, "--", bundle.folder) for revision in revisions)


def _read_fold_settings(bundle: Bundle) -> tuple[str, str]:
    """The bundle's "fold" and "default_branch" settings. The second is "" if it is not set."""
    settings = bundle_settings(bundle.path)
    fold_setting = settings.get("fold", "on-index")
    if fold_setting not in ("on-write", "on-index"):
        raise CannotRun(f'"fold" in {SETTINGS} must be "on-write" or "on-index". Mend it.')
    default_branch = settings.get("default_branch", "")
    if not isinstance(default_branch, str):
        raise CannotRun(f'"default_branch" in {SETTINGS} must be a name in quotes. Mend it.')
    return fold_setting, default_branch
