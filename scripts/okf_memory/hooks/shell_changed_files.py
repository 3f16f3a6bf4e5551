"""Which files of a worktree a shell command changed by its own doing.

What one of git's moves brings in does not count: see shell/git_steps.py.
"""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import content_hash
from okf_memory.errors import CannotRun
from okf_memory.format.refs import Ref
from okf_memory.git.run import git, git_bytes, git_paths, read_blobs, split_fields
from okf_memory.hooks.rule_finder import BundleRefs
from okf_memory.shell.reading import Reach

_STATUS = (
    "status --porcelain=v2 -z --branch --no-ahead-behind --no-renames -uall --ignore-submodules=all"
)
# By the first sign of an entry in that status, the number of fields before its path.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_REFLOG_DEPTH = "50"
_STASH_DEPTH = "10"

Hashes = dict[str, str | None]  # by path; None for a file that is not there


class WorktreeState(NamedTuple):
    head: str | None  # empty before the first commit, and None if git cannot say
    hashes: Hashes  # of the watched files that differ from HEAD; without git, of them all
    in_conflict: list[str]
    staged: list[str]  # the files that differ from HEAD, and are as the index has them
    stashes: list[str]  # newest first; looked up only for a command with a move


def observe_worktree(
    tree: CodeTree, is_watched: Callable[[str], bool], places: list[str], reach: Reach
) -> WorktreeState:
    """The worktree as it is now. `places` are files and folders to watch whatever git ignores."""
    status = None
    if tree.in_git:
        status = git_bytes(tree.root, *_STATUS.split())
    if status is None:
        paths = [*tree.walk("."), *places]
        for place in places:
            paths += tree.walk(place)
        return WorktreeState(None, _hashes_now(tree, filter(is_watched, paths)), [], [], [])

    head = ""
    paths = _files_of_ignored_places(tree, places)
    in_conflict = []
    staged = []
    for entry in split_fields(status):
        if entry.startswith("# branch.oid ") and not entry.endswith("(initial)"):
            head = entry.removeprefix("# branch.oid ")
        elif entry[0] in _FIELDS_BEFORE_PATH:
            *_, path = entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])
            paths.append(path)
            if entry[0] == "u":
                in_conflict.append(path)
            elif entry[0] == "1" and entry[3] == ".":
                staged.append(path)
    stashes = []
    if reach.moves:
        stashes = git_paths(tree.root, "log", "-g", "-n", _STASH_DEPTH, "--format=%H", "refs/stash")
    hashes = _hashes_now(tree, filter(is_watched, paths))
    return WorktreeState(head, hashes, in_conflict, staged, stashes)


def files_changed(
    tree: CodeTree, reach: Reach, before: WorktreeState, after: WorktreeState
) -> set[str]:
    """The files that differ after the command, without those that a move explains."""
    if before.head is not None and after.head is None:
        raise CannotRun(f"Git fails in {tree.root}, so what that command changed is not known.")
    if reach.moves and not reach.edits:
        return set()
    candidates = after.hashes.keys() | _files_committed(tree, reach, before, after)
    for path in before.hashes:
        # A file that a move put back as HEAD has it raises nothing.
        if not (reach.moves and tree.is_file(path)):
            candidates.add(path)

    clean_before = sorted(candidates - before.hashes.keys())
    hashes_before = before.hashes | _hashes_at(tree, before.head, clean_before)
    changed = {path for path in candidates if hashes_before.get(path) != tree.hash(path)}
    # Only a move makes a conflict, be it one inside a script.
    changed -= set(after.in_conflict) - set(before.in_conflict)
    if reach.moves and changed:
        changed -= _files_brought_by_git(tree, sorted(changed), reach, before, after)
    return changed


def held_places(refs: Iterable[Ref]) -> list[str]:
    """The file or leading folder of each ref, unless that is the root or lies outside it."""
    places = set()
    for ref in refs:
        top_folder, _, _ = ref.fixed_folder.partition("/")
        if ref.pattern.isprintable() and top_folder not in (".", ".."):
            places.add(ref.fixed_folder)
    return sorted(places)


def ignored_held_files(bundles: list[BundleRefs]) -> list[str]:
    """The real paths of the files in those held places that git ignores as a whole."""
    files = []
    for refs in bundles:
        tree = refs.bundle.code
        for path in _files_of_ignored_places(tree, held_places(refs.held)):
            files.append(os.path.join(tree.root, os.path.normpath(path)))
    return files


def _files_of_ignored_places(tree: CodeTree, places: list[str]) -> list[str]:
    """The files of those `places` that git ignores as a whole.

    The ignored files of a tracked folder are left out: they are build products, such as bytecode.
    """
    if not places:
        return []
    options = ["--others", "--ignored", "--directory", "--exclude-standard"]
    listed = tree.ask_git("ls-files", *options, "--", *places)
    ignored_prefixes = tuple(path.rstrip("/") + "/" for path in listed)
    ignored_places = [place for place in places if f"{place}/".startswith(ignored_prefixes)]
    return sorted(tree.ignored(ignored_places))


def _hashes_now(tree: CodeTree, paths: Iterable[str]) -> Hashes:
    return {path: tree.hash(path) for path in paths}


def _hashes_at(tree: CodeTree, revision: str | None, paths: list[str]) -> Hashes:
    """The hashes of those of `paths` that `revision` has."""
    if not revision:
        return {}
    blobs = read_blobs(tree.root, [f"{revision}:{path}" for path in paths])
    hashes = {}
    for path, blob in zip(paths, blobs, strict=True):
        if blob is not None:
            hashes[path] = content_hash(path, blob)
    return hashes


def _files_committed(
    tree: CodeTree, reach: Reach, before: WorktreeState, after: WorktreeState
) -> set[str]:
    """The files in the commits that the command made."""
    if not after.head or after.head == before.head:
        return set()
    reflog = git(tree.root, "reflog", "-n", _REFLOG_DEPTH, "--format=%H %gs")
    if not reflog and not reach.moves:  # it is turned off, so HEAD is taken to be a new commit
        reflog = f"{after.head} commit"
    entries = [line.partition(" ") for line in (reflog or "").splitlines()]
    earlier_heads = [commit for commit, _, _ in entries[1:]] + [before.head or ""]
    paths: set[str] = set()
    for (commit, _, action), earlier in zip(entries, earlier_heads, strict=False):
        if commit == before.head:
            break
        if action.startswith(("commit", "revert", "am")) and not action.startswith("commit (merge"):
            revisions = [revision for revision in (earlier, commit) if revision]
            options = ["-r", "--root", "--no-commit-id", "--name-only"]
            paths.update(git_paths(tree.root, "diff-tree", *options, *revisions))
    return paths


def _files_brought_by_git(
    tree: CodeTree, paths: list[str], reach: Reach, before: WorktreeState, after: WorktreeState
) -> set[str]:
    """Those of `paths` whose new state a move explains, in a command that does more than move."""
    brought = set(after.in_conflict)
    if not reach.stages:  # then it was a merge that staged them
        brought.update(after.staged)
    sources = ["MERGE_HEAD", *reach.revisions]
    for stash in before.stashes:
        sources += [stash, f"{stash}^3"]  # its third parent holds its untracked files
    for source in sources:
        for path, file_hash in _hashes_at(tree, source, paths).items():
            if file_hash == tree.hash(path):
                brought.add(path)
    for path in paths:
        went_into_stash = after.stashes != before.stashes and path not in after.hashes
        if went_into_stash and not tree.is_file(path):
            brought.add(path)
    return brought | _files_merged_with_own_changes(tree, paths, before, after)


def _files_merged_with_own_changes(
    tree: CodeTree, paths: list[str], before: WorktreeState, after: WorktreeState
) -> set[str]:
    """Files whose uncommitted changes were stashed, and then merged into a newer version."""
    merges = []
    if before.head and after.head and before.head != after.head:
        uncommitted = [path for path in paths if path in before.hashes and path in after.hashes]
        merges.append((before.head, uncommitted))
    for stash in set(before.stashes) - set(after.stashes):
        stashed = git_paths(tree.root, "diff", "--name-only", f"{stash}^", stash)
        merges.append((f"{stash}^", [path for path in paths if path in stashed]))
    merged: set[str] = set()
    for base, own in merges:
        old = _hashes_at(tree, base, own)
        new = _hashes_at(tree, after.head, own)
        merged.update(path for path in own if old.get(path) != new.get(path))
    return merged
