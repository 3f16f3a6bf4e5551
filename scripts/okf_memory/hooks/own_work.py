"""Which of a shell command's changes the agent wrote. Checks and freshness both go by this.

The agent wrote what the command committed, stashed or left uncommitted, less what was uncommitted
before it. Whatever else a file gained came from git: by a pull, a checkout or a reset.
"""

from collections import Counter
from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.content_digest import committed_digest
from okf_memory.git.run import git, git_paths
from okf_memory.hooks.shell_changed_files import REFLOG, WorktreeState
from okf_memory.shell.reading import Reach

# The versions of a file that are no commit.
BEFORE_COMMAND = "before"
ON_DISK = "disk"
_REFLOG_DEPTH = "50"
_REBASE_GOES_ON = "rebase (continue)"
# With a commit before it, the version of a file that holds the lines of all that commit's parents.
PARENTS = "^@"


class OwnCommit(NamedTuple):
    """A commit that the command made, or reset the worktree to."""

    earlier: str  # where HEAD stood until then
    id: str
    paths: list[str]  # the files that differ between the two
    is_reset: bool = False
    is_resolution: bool = False  # it finishes a merge or rebase that had stopped before the command


class Work(NamedTuple):
    """What the agent wrote in one file."""

    root: str
    start: str  # the commit from before the command, if there was one
    digest: str | None  # of the version BEFORE_COMMAND; None if there was no file
    spans: list[tuple[str, str]]  # the versions at both ends of each piece of work, oldest first


def own_commits(
    tree: CodeTree, reach: Reach, before: WorktreeState, after: WorktreeState
) -> list[OwnCommit]:
    """The command's own commits and resets, oldest first."""
    has_moved = (after.head, after.last_move) != (before.head, before.last_move)
    if not (after.head and has_moved) or (reach.moves and not reach.edits):
        return []
    entries = (git(tree.root, *REFLOG, "-n", _REFLOG_DEPTH) or "").splitlines()
    if not entries and not reach.moves:  # it is turned off, so HEAD is taken to be a new commit
        entries = [f"{after.head} HEAD commit"]
    heads = [entry.partition(" ")[0] for entry in entries] + [before.head or ""]
    own_actions = ["commit", "revert", "am"]
    if reach.stages:  # as `git reset --hard` does; any other reset is a move
        own_actions.append("reset")
    # A command with a move may come back to the commit at which it began.
    count = heads.index(before.head or "")
    if before.last_move in entries:
        count = entries.index(before.last_move)
    commits = []
    for entry, commit, earlier in zip(entries[:count], heads, heads[1:], strict=False):
        *_, action = entry.split(" ", 2)
        is_merge = action.startswith("commit (merge")
        if (is_merge or action.startswith(_REBASE_GOES_ON)) and earlier == before.head:
            paths = [
                path for path in _files_between(tree, earlier, commit) if path in before.hashes
            ]
            commits.append(OwnCommit(earlier, commit, paths, is_resolution=True))
        if is_merge:
            commits.append(_beyond_parents(tree, commit, before))
        elif action.startswith(tuple(own_actions)):
            paths = _files_between(tree, earlier, commit)
            commits.append(OwnCommit(earlier, commit, paths, action.startswith("reset")))
    return commits[::-1]


def work_in(
    tree: CodeTree,
    changed: set[str],
    commits: list[OwnCommit],
    before: WorktreeState,
    after: WorktreeState,
) -> dict[str, Work]:
    """The work in the `changed` files, and in those that the command changed and then left."""
    spans: dict[str, list[tuple[str, str]]] = {}
    written = [commit for commit in commits if not commit.is_reset]
    for commit in written + _new_stashes(tree, before, after):
        for path in commit.paths:
            # The command may have gone on to another branch, or stashed its change.
            is_left = bool(before.last_move) and not _is_on_disk(tree, commit.id, path)
            if commit.is_resolution:
                if path in changed:
                    spans.setdefault(path, []).append((BEFORE_COMMAND, commit.id))
            elif path in changed or is_left:
                spans.setdefault(path, []).append((commit.earlier, commit.id))
    for path in changed:
        if path in after.hashes:
            spans.setdefault(path, []).append((after.head or "", ON_DISK))
        elif after.head == before.head and path in before.hashes:
            spans.setdefault(path, [])  # it is as committed again
    start = before.head or ""
    for path in spans.keys() & before.hashes.keys():
        if not any(earlier == BEFORE_COMMAND for earlier, _ in spans[path]):
            spans[path].insert(0, (BEFORE_COMMAND, start))
    return {path: Work(tree.root, start, before.hashes.get(path), spans[path]) for path in spans}


def _beyond_parents(tree: CodeTree, merge: str, before: WorktreeState) -> OwnCommit:
    """What a merge has that no parent has, in the files that were clean before the command."""
    paths = git_paths(tree.root, "diff-tree", "-r", "-c", "--no-commit-id", "--name-only", merge)
    written = []
    for path in sorted(set(paths) - before.hashes.keys()):
        merged, ours, theirs = (
            Counter((tree.blobs.read(f"{merge}^{side}:{path}") or b"").splitlines())
            for side in (0, 1, 2)
        )
        if merged - (ours | theirs):
            written.append(path)
    return OwnCommit(merge + PARENTS, merge, written)


def _new_stashes(tree: CodeTree, before: WorktreeState, after: WorktreeState) -> list[OwnCommit]:
    """The stashes that the command made. Only one that may also have written something counts."""
    if not before.last_move:
        return []
    found = []
    for stash in after.stashes:
        if stash in before.stashes:
            break
        found.append(OwnCommit(f"{stash}^", stash, _files_between(tree, f"{stash}^", stash)))
        if untracked := git(tree.root, "rev-parse", "-q", "--verify", f"{stash}^3"):
            found.append(OwnCommit("", untracked, _files_between(tree, "", untracked)))
    return found


def _files_between(tree: CodeTree, earlier: str, commit: str) -> list[str]:
    options = ["-r", "--root", "--no-commit-id", "--name-only"]
    return git_paths(tree.root, "diff-tree", *options, *filter(None, [earlier, commit]))


def _is_on_disk(tree: CodeTree, commit: str, path: str) -> bool:
    return committed_digest(tree.blobs, f"{commit}:{path}") == tree.hash(path)
