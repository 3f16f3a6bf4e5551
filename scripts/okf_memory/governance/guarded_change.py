"""The commit or pull request that `okf guard` judges, as git tells it."""

import os
from typing import NamedTuple

from okf_memory.errors import CannotRun
from okf_memory.git.run import git, git_bytes, resolve_commit, split_fields
from okf_memory.git.worktrees import worktree_root

# As a revision: `:0:path` is the staged version of a file.
_STAGING_AREA = ":0"


class GuardedChange(NamedTuple):
    root: str  # of the worktree
    holds_from: str  # the revision whose holds apply
    before: str  # the revisions at the two ends of the change
    after: str
    paths: list[str]  # the files that it adds, edits or removes, sorted


def read_change(start: str, base: str | None) -> GuardedChange:
    """The commits since `base`, or with no `base` what is staged, in the repository at `start`."""
    root = worktree_root(os.path.realpath(start))
    if root is None:
        raise CannotRun("guard needs a git repository. Run it inside one.")
    if git(root, "rev-parse", "--git-dir") is None:
        raise CannotRun("git cannot read this repository. Run git status to see why.")
    if base is None:
        return _read_staged_change(root)
    return _read_change_since(root, base)


def _read_staged_change(root: str) -> GuardedChange:
    """What is about to be committed."""
    paths = _differing_paths(root, "--cached")
    # What a merge brings in was guarded where it was committed.
    if merged_commit := git(root, "rev-parse", "-q", "--verify", "MERGE_HEAD"):
        paths &= _differing_paths(root, "--cached", merged_commit)
    return GuardedChange(
        root, holds_from="HEAD", before="HEAD", after=_STAGING_AREA, paths=sorted(paths)
    )


def _read_change_since(root: str, base: str) -> GuardedChange:
    """The commits since HEAD forked from `base`. The holds are those that `base` has now."""
    base_commit = resolve_commit(root, base)
    fork = None
    if base_commit:
        fork = git(root, "merge-base", base_commit, "HEAD")
    if not base_commit or not fork:
        raise CannotRun(
            f"'{base}' is not a revision that shares history with HEAD. Fetch it in full "
            "(in GitHub Actions, check out with fetch-depth: 0)."
        )
    paths = _differing_paths(root, fork, "HEAD")
    return GuardedChange(
        root, holds_from=base_commit, before=fork, after="HEAD", paths=sorted(paths)
    )


def _differing_paths(root: str, *ends: str) -> set[str]:
    """The paths that `git diff` lists between `ends`. A rename counts as both of its paths."""
    listing = git_bytes(root, "diff", "-z", "--name-only", "--no-renames", *ends, "--")
    if listing is None:
        raise CannotRun("git cannot list the change. Run git status to see why.")
    return set(split_fields(listing))
