"""Which branch is checked out, and which is the repository's default branch."""

from typing import NamedTuple

from okf_memory.git.run import git

_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
_COMMITS_READ_FOR_AUTHORS = 1000


class Branches(NamedTuple):
    current: str  # empty when HEAD is detached, as during a rebase
    default: str  # empty when it cannot be told
    default_refs: list[str]  # the default branch here and on each remote
    has_remote: bool


def read_branches(root: str, default: str | None = None) -> Branches:
    """The branches of the repository at `root`. The default branch is guessed unless given."""
    targets = _read_ref_targets(root)
    name_by_ref = {ref: _branch_name(ref) for ref in targets if not ref.endswith("/HEAD")}
    names = set(name_by_ref.values())
    current = _branch_name(git(root, "symbolic-ref", "-q", "HEAD") or "")
    has_remote = bool(git(root, "remote"))
    if not default:
        default = _default_of_remote(targets) or _guess_default(root, names, current, has_remote)
    default_refs = [ref for ref, name in name_by_ref.items() if name == default]
    return Branches(current, default, default_refs, has_remote)


def has_single_author(root: str) -> bool:
    """Whether the recent commits, if there are any, all come from one email address."""
    addresses = git(root, "log", "-n", str(_COMMITS_READ_FOR_AUTHORS), "--format=%aE") or ""
    return len(set(addresses.lower().split())) <= 1


def _read_ref_targets(root: str) -> dict[str, str]:
    """Each local and remote branch's ref, with the ref that it points to, or "" for a plain one.

    For example, "refs/remotes/origin/HEAD" may point to "refs/remotes/origin/main".
    """
    line_format = "--format=%(refname) %(symref)"
    listing = git(root, "for-each-ref", line_format, "refs/heads", "refs/remotes")
    if not listing:
        return {}
    targets = {}
    for line in listing.split("\n"):
        ref, _, target = line.partition(" ")
        targets[ref] = target
    return targets


def _default_of_remote(targets: dict[str, str]) -> str:
    """The branch that a remote's HEAD points to, trying origin first. Empty if there is none."""
    origin_target = targets.get("refs/remotes/origin/HEAD", "")
    for target in [origin_target, *targets.values()]:
        if target:
            return _branch_name(target)
    return ""


def _guess_default(root: str, names: set[str], current: str, has_remote: bool) -> str:
    """The likeliest default among the branches called `names`. Empty when it cannot be told."""
    for name in _USUAL_DEFAULTS:
        if name in names:
            return name
    configured = git(root, "config", "init.defaultBranch")
    if configured and configured in names:
        return configured
    # A lone branch with a remote proves nothing, as this may be a clone of just that branch.
    if names <= {current} and not has_remote:
        return current
    return ""


def _branch_name(ref: str) -> str:
    """`fix/a`, for both `refs/heads/fix/a` and `refs/remotes/origin/fix/a`."""
    leading_parts = 2
    if ref.startswith("refs/remotes/"):
        leading_parts = 3
    return ref.split("/", leading_parts)[-1]
