"""The latest merges in a branch's history, and the latest rebases of that branch in this clone."""

import os
import re
from itertools import pairwise
from typing import NamedTuple

from okf_memory.git.run import git
from okf_memory.git.worktrees import git_folder

_COMMITS_SEARCHED = "100"
_MOST_OF_A_KIND = 10
_REBASE_IN_REFLOG = r"finish.*: refs/heads/\S+ onto ([0-9a-f]+)$"


class Merge(NamedTuple):
    base: str
    ours: str
    theirs: str
    result: str


def recent_merges(root: str) -> list[Merge]:
    merges = []
    for result, ours, theirs in _merge_commits(root) + _rebases(root):
        base = git(root, "merge-base", ours, theirs)
        if base and base not in (ours, theirs):
            merges.append(Merge(base, ours, theirs, result))
    return merges


def has_pulled_since(root: str, time: float) -> bool:
    """Whether a pull, a merge or a rebase has begun since `time`."""
    try:
        return os.path.getmtime(f"{git_folder(root)}/ORIG_HEAD") > time
    except OSError:
        return False


def _merge_commits(root: str) -> list[list[str]]:
    """Each one, and its two parents."""
    listed = git(root, "rev-list", "--parents", "-n", _COMMITS_SEARCHED, "HEAD") or ""
    commits = [line.split() for line in listed.splitlines()]
    return [commit for commit in commits if len(commit) == 3][:_MOST_OF_A_KIND]


def _rebases(root: str) -> list[list[str]]:
    """For each, the branch after it, the branch before it, and the commit that it went onto."""
    reflog = git(root, "reflog", "-n", _COMMITS_SEARCHED, "--format=%H %gs", "@{0}", "--") or ""
    rebases = []
    for entry, earlier in pairwise(reflog.splitlines()):
        if onto := re.search(_REBASE_IN_REFLOG, entry):
            rebases.append([entry.split()[0], earlier.split()[0], onto[1]])
    return rebases[:_MOST_OF_A_KIND]
