"""Which files a shell command changed by its own doing.

A "git move" here is a checkout, switch, pull, stash, merge, rebase or cherry-pick. It changes
files too, but brings in only what someone has already committed or stashed, so it does not count.
"""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import content_hash
from okf_memory.format.refs import Ref
from okf_memory.git.run import git, git_paths, read_blobs

_GIT_MOVE = r"git\s+(?:-[Cc]\s+\S+\s+)*(?:checkout|switch|pull|stash|merge|rebase|cherry-pick)\b"
# With no redirect or substitution. `git checkout REV -- FILE` is an edit like any other.
_PLAIN_GIT_MOVE = _GIT_MOVE + r"(?! \S+ -- )[^>`$]*$"
_READ_ONLY_STEP = r"(?:cd|echo|head|tail|git\s+(?:status|log|fetch|diff|branch))\b[^>]*$"
_STEP_SEPARATOR = r"&&|\|\|?|;|\n"
_REFLOG_DEPTH = "50"

Hashes = dict[str, str | None]  # by path; None for a file that is not there


class WorktreeState(NamedTuple):
    hashes: Hashes  # of the watched files that differ from HEAD
    reflog: list[str]  # lines of "COMMIT ACTION", newest first
    stash: str  # the commit at the top of the stash, if any

    @property
    def head(self) -> str:
        if not self.reflog:
            return ""
        commit, _, _ = self.reflog[0].partition(" ")
        return commit


def observe_worktree(
    tree: CodeTree, is_watched: Callable[[str], bool], held_refs: Iterable[Ref]
) -> WorktreeState:
    """The worktree as it is now. What `held_refs` name is watched even if git ignores it."""
    held_places = _places_in_repository(held_refs)
    if tree.in_git:
        paths = _uncommitted_files(tree) + _files_of_ignored_places(tree, held_places)
        reflog = git(tree.root, "reflog", "-n", _REFLOG_DEPTH, "--format=%H %gs") or tree.head
        reflog_lines = reflog.split("\n")
        stash = git(tree.root, "rev-parse", "-q", "--verify", "refs/stash") or ""
    else:
        paths = [*tree.walk("."), *tree.walk(tree.bundle_folder), *held_places]
        reflog_lines = []
        stash = ""
    hashes = {path: tree.hash(path) for path in paths if is_watched(path)}
    return WorktreeState(hashes, reflog_lines, stash)


def files_changed_by(
    tree: CodeTree, command: str, before: WorktreeState, after: WorktreeState
) -> set[str]:
    """The files that differ after the command, without those that a git move explains."""
    if _is_only_git_moves(command):
        return set()
    has_git_move = bool(re.search(_GIT_MOVE, command))
    candidates = after.hashes.keys() | _files_committed(tree, before, after)
    for path in before.hashes:
        # A file that a git move put back as HEAD has it raises nothing.
        if not (has_git_move and tree.is_file(path)):
            candidates.add(path)

    clean_before = sorted(candidates - before.hashes.keys())
    hashes_before = before.hashes | _hashes_at(tree, before.head, clean_before)
    changed = {path for path in candidates if hashes_before.get(path) != tree.hash(path)}
    if has_git_move:
        changed -= _files_brought_by_git(tree, sorted(changed), before, after)
    return changed


def _places_in_repository(refs: Iterable[Ref]) -> set[str]:
    """The file or leading folder of each ref, unless that is the root or lies outside it."""
    places = set()
    for ref in refs:
        top_folder, _, _ = ref.fixed_folder.partition("/")
        if ref.pattern.isprintable() and top_folder not in (".", ".."):
            places.add(ref.fixed_folder)
    return places


def _uncommitted_files(tree: CodeTree) -> list[str]:
    entries = git_paths(tree.root, "status", "--porcelain", "--no-renames", "-uall")
    # Each entry is two status letters, a space and the path.
    return [entry[3:] for entry in entries]


def _files_of_ignored_places(tree: CodeTree, places: set[str]) -> list[str]:
    """The files of those `places` that git ignores as a whole.

    The ignored files of a tracked folder are left out: they are build products, such as bytecode.
    """
    if not places:
        return []
    options = ["--others", "--ignored", "--directory", "--exclude-standard"]
    listed = git_paths(tree.root, "ls-files", *options, "--", *places)
    ignored_prefixes = tuple(path.rstrip("/") + "/" for path in listed)
    ignored_places = [place for place in places if f"{place}/".startswith(ignored_prefixes)]
    return sorted(tree.ignored(ignored_places))


def _hashes_at(tree: CodeTree, revision: str, paths: list[str]) -> Hashes:
    """The hashes of those of `paths` that `revision` has."""
    if not revision:
        return {}
    blobs = read_blobs(tree.root, [f"{revision}:{path}" for path in paths])
    hashes = {}
    for path, blob in zip(paths, blobs, strict=True):
        if blob is not None:
            hashes[path] = content_hash(path, blob)
    return hashes


def _is_only_git_moves(command: str) -> bool:
    """Whether the command has a git move, and otherwise only steps that change nothing."""
    has_git_move = False
    for step in re.split(_STEP_SEPARATOR, command.replace("2>&1", "")):
        step = step.strip()
        if re.match(_PLAIN_GIT_MOVE, step):
            has_git_move = True
        elif step and not re.match(_READ_ONLY_STEP, step):
            return False
    return has_git_move


def _files_committed(tree: CodeTree, before: WorktreeState, after: WorktreeState) -> set[str]:
    """The files in the commits that the command made."""
    paths: set[str] = set()
    for position in range(_count_new_lines(before.reflog, after.reflog)):
        commit, _, action = after.reflog[position].partition(" ")
        if not action.startswith(("commit", "revert")) or action.startswith("commit (merge)"):
            continue
        revisions = [commit]
        if position + 1 < len(after.reflog):
            previous_head, _, _ = after.reflog[position + 1].partition(" ")
            revisions = [previous_head, commit]
        options = ["-r", "--root", "--no-commit-id", "--name-only"]
        paths.update(git_paths(tree.root, "diff-tree", *options, *revisions))
    return paths


def _count_new_lines(old_reflog: list[str], new_reflog: list[str]) -> int:
    """How many lines were added at the top. Both are cut to the same depth at the bottom."""
    for count in range(len(new_reflog)):
        rest = new_reflog[count:]
        if rest == old_reflog[: len(rest)]:
            return count
    return len(new_reflog)


def _files_brought_by_git(
    tree: CodeTree, paths: list[str], before: WorktreeState, after: WorktreeState
) -> set[str]:
    """Files that are in conflict, are as a stash or a merge has them, or went into a stash."""
    brought = set(git_paths(tree.root, "diff", "--name-only", "--diff-filter=U"))
    sources = ["MERGE_HEAD"]
    if before.stash:
        # A stash's third parent holds its untracked files.
        sources += [before.stash, f"{before.stash}^3"]
    for source in sources:
        for path, file_hash in _hashes_at(tree, source, paths).items():
            if file_hash == tree.hash(path):
                brought.add(path)
    if after.stash != before.stash:
        for path in paths:
            if path not in after.hashes and not tree.is_file(path):
                brought.add(path)
    return brought
