"""When a bundle's pending entries are folded.

A fold rewrites files that every branch shares. Git merges those, but GitHub does not, so a branch
that may become a pull request does not fold. docs/teams.md has the table.
"""

from enum import Enum

from okf_memory.errors import CannotRun
from okf_memory.git.branches import USUAL_DEFAULTS, Branches, is_only_author
from okf_memory.store.bundle import Bundle
from okf_memory.store.settings import SETTINGS, bundle_settings

_OTHER_LONG_LIVED = ("development", "dev", "next", "integration", "staging")


class Folding(Enum):
    ON_WRITE = "with each write"
    ON_INDEX = "when asked"
    NEVER = "not on this branch"


def folding_of(bundle: Bundle) -> Folding:
    """When this bundle folds, on the branch that is checked out now."""
    if bundle.scope != "project":
        return Folding.ON_WRITE
    fold_setting, default_branch = read_fold_settings(bundle)
    if not bundle.in_git:
        return Folding.ON_WRITE
    branches = Branches(bundle.root)
    default = default_branch or branches.guess_default()
    if not branches.name_by_ref:
        return Folding.ON_WRITE  # nothing has been committed
    if not default or branches.current != default:
        return _folding_off_default_branch(bundle, branches, default)
    if fold_setting == "on-write" or not branches.has_remote:
        return Folding.ON_WRITE
    if _folds_for_lone_author(bundle):
        return Folding.ON_WRITE
    if branches.having(bundle.folder, branches.refs_of(default)):
        return Folding.ON_INDEX
    return Folding.ON_WRITE


def _folds_for_lone_author(bundle: Bundle) -> bool:
    """Someone who works alone has no workflow to fold for them, so each write does.

    A newcomer to their project may be in a fork, whose default branch becomes a pull request.
    """
    settings = bundle_settings(bundle.path)
    if "fold" in settings or settings.get("fold_when_alone") is not True:
        return False
    return is_only_author(bundle.root)


def _folding_off_default_branch(bundle: Bundle, branches: Branches, default: str) -> Folding:
    """Until the bundle reaches the default branch, the branch that has it takes that one's part."""
    # Where the default branch cannot be seen, as in a one-branch clone, the bundle may be on it.
    if branches.having(bundle.folder, branches.refs_of(default) or ["HEAD"]):
        return Folding.NEVER
    holders = branches.having(bundle.folder, list(branches.name_by_ref))
    if holders <= {branches.current}:
        return Folding.ON_WRITE
    # It has spread, so a pull request may join two of these branches. Only its base may fold.
    long_lived = [name for name in (*USUAL_DEFAULTS, *_OTHER_LONG_LIVED) if name in holders]
    if long_lived[:1] == [branches.current]:
        return Folding.ON_WRITE
    return Folding.NEVER


def read_fold_settings(bundle: Bundle) -> tuple[str, str]:
    """The bundle's "fold" and "default_branch" settings. The second is "" if it is not set."""
    settings = bundle_settings(bundle.path)
    fold_setting = settings.get("fold", "on-index")
    if fold_setting not in ("on-write", "on-index"):
        raise CannotRun(f'"fold" in {SETTINGS} must be "on-write" or "on-index". Mend it.')
    default_branch = settings.get("default_branch", "")
    if not isinstance(default_branch, str):
        raise CannotRun(f'"default_branch" in {SETTINGS} must be a name in quotes. Mend it.')
    return fold_setting, default_branch
