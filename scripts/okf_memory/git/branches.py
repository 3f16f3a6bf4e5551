"""Where the checkout stands among its branches."""

from typing import NamedTuple

from okf_memory.git.run import git


class Branches(NamedTuple):
    current: str  # empty when HEAD is detached, as during a rebase
    default: str
    default_refs: list[str]  # the default branch here and on each remote
    has_remote: bool


def read_branches(root: str, default: str | None = None) -> Branches:
    fields = "--format=%(refname) %(symref)"
    listing = git(root, "for-each-ref", fields, "refs/heads", "refs/remotes") or ""
    refs = dict(line.partition(" ")[::2] for line in listing.split("\n") if line)
    names = {ref: _branch_name(ref) for ref in refs if not ref.endswith("/HEAD")}
    current = _branch_name(git(root, "symbolic-ref", "-q", "HEAD") or "")
    remote_heads = [refs.get("refs/remotes/origin/HEAD", ""), *refs.values()]
    usual = [name for name in ("main", "master", "trunk", "develop") if name in names.values()]
    has_remote = bool(git(root, "remote"))
    guesses = [default, *map(_branch_name, remote_heads), *usual]
    default = next(filter(None, guesses), "") or _unusual_default(
        root, set(names.values()), current
    )
    return Branches(current, default, [r for r in names if names[r] == default], has_remote)


def _unusual_default(root: str, names: set[str], current: str) -> str:
    """Empty when it cannot be told. A lone branch with a remote may be a one-branch clone."""
    configured = git(root, "config", "init.defaultBranch")
    if configured in names:
        return configured or ""
    return current if names <= {current} and not git(root, "remote") else ""


def has_single_author(root: str) -> bool:
    return len(set((git(root, "log", "-n", "1000", "--format=%aE") or "").lower().split())) <= 1


def _branch_name(ref: str) -> str:
    return ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
