"""The branch against which work is reviewed, when nobody names one or names a stale one."""

from okf_memory.errors import CannotRun
from okf_memory.git.branches import Branches
from okf_memory.git.run import git, resolve_commit


def default_base(root: str, configured_branch: str) -> str:
    """The copy of the default branch, here or on a remote, that HEAD left last."""
    if resolve_commit(root, "HEAD") is None:
        return "HEAD"  # nothing has been committed
    branches = Branches(root)
    name = configured_branch or branches.guess_default()
    refs = branches.refs_of(name)
    # On the default branch itself, the work is whatever has not been pushed.
    if branches.current == name and len(refs) > 1:
        refs.remove(f"refs/heads/{name}")
    if not refs:
        raise CannotRun(
            "This clone has no default branch to compare with, as when it is shallow or has one "
            "branch only. Fetch that branch in full, or name a base (HEAD for uncommitted work)."
        )
    nearest = min(refs, key=lambda ref: _distance_to(root, ref))
    return git(root, "rev-parse", "--abbrev-ref", nearest) or nearest


def warnings_on_base(root: str, base: str | None) -> list[str]:
    """A warning if the named `base` is a branch that is behind its upstream."""
    if not base or base in ("HEAD", "@"):
        return []
    branch = base.removeprefix("refs/heads/")
    upstream = f"{branch}@{{upstream}}"
    if not git(root, "rev-list", "-1", "--end-of-options", f"{base}..{upstream}", "--"):
        return []
    name = git(root, "rev-parse", "--abbrev-ref", upstream)
    return [f"{base} is behind {name}, so newer rules were not applied. Use {name} as the base."]


def _distance_to(root: str, ref: str) -> tuple[int, int]:
    """A sort key. Of two copies with the same fork, the one that is further on has newer rules."""
    counts = git(root, "rev-list", "--count", "--left-right", f"{ref}...HEAD", "--") or "0 0"
    only_there, only_here = map(int, counts.split())
    return only_here, -only_there
