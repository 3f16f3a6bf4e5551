"""Which files of a worktree a shell command changed by its own doing.

What one of git's moves brings in does not count: see shell/git_steps.py.
"""

import os
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.content_digest import committed_digest
from okf_memory.codebase.marked_files import marked_files
from okf_memory.errors import CannotRun
from okf_memory.format.refs import FOLDS_CASE, Ref
from okf_memory.git.run import IN_LITTLE_MEMORY, git, git_bytes, git_paths, split_fields
from okf_memory.hooks.rule_finder import BundleRefs
from okf_memory.shell.reading import Reach

_STATUS = (
    "--no-literal-pathspecs status --porcelain=v2 -z --branch --no-ahead-behind --no-renames -uall "
    "--ignore-submodules=all"
)
# By the first sign of an entry in that status, the number of fields before its path.
_FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
_CONFLICT_MARKER = rb"(?m)^<{7}"
REFLOG = ("reflog", "--date=unix", "--format=%H %gd %gs")
_RECENT_HEADS = "10"
_STASH_DEPTH = "10"

Hashes = dict[str, str | None]  # by path; None for a file that is not there


class WorktreeState(NamedTuple):
    head: str | None  # empty before the first commit, and None if git cannot say
    hashes: Hashes  # of the watched files that differ from HEAD; without git, of them all
    in_conflict: list[str]
    staged: list[str]  # the files that differ from HEAD, and are as the index has them
    stashes: list[str]  # newest first; looked up only for a command with a move
    last_move: str = ""  # the reflog's newest entry, only for a command that both moves and edits


def observe_worktree(
    tree: CodeTree,
    is_watched: Callable[[str], bool],
    places: list[str],
    held: list[Ref],
    reach: Reach,
    within: list[str],
    also: list[str],
) -> WorktreeState:
    """The worktree as it is now, `within` some folders, and `also` some files outside them.

    `places` count whatever git ignores.
    """
    status = None
    if tree.in_git:
        status = _status(tree, within)
    if status is None:
        paths = [*tree.walk("."), *places]
        for place in places:
            paths += tree.walk(place)
        return WorktreeState(None, _hashes_now(tree, filter(is_watched, paths)), [], [], [])

    head = ""
    paths = _files_of_ignored_places(tree, places) + _files_hidden_from_status(tree, held)
    paths += also
    in_conflict = []
    staged = []
    for entry in split_fields(status):
        if entry.startswith("# branch.oid ") and not entry.endswith("(initial)"):
            head = entry.removeprefix("# branch.oid ")
        elif entry[0] in _FIELDS_BEFORE_PATH:
            path = _path_in(entry)
            paths.append(path)
            if entry[0] == "u":
                in_conflict.append(path)
            elif entry[0] == "1" and entry[3] == ".":
                staged.append(path)
    stashes = []
    if reach.moves:
        stashes = git_paths(tree.root, "log", "-g", "-n", _STASH_DEPTH, "--format=%H", "refs/stash")
    last_move = ""
    if reach.moves and reach.edits:
        last_move = git(tree.root, *REFLOG, "-n", "1") or "none"
    hashes = _hashes_now(tree, filter(is_watched, paths))
    return WorktreeState(head, hashes, in_conflict, staged, stashes, last_move)


def differing_files(tree: CodeTree, within: list[str]) -> list[str]:
    """The files `within` some folders that differ from HEAD."""
    entries = split_fields(_status(tree, within) or b"")
    return [_path_in(entry) for entry in entries if entry[0] in _FIELDS_BEFORE_PATH]


def files_changed(
    tree: CodeTree,
    reach: Reach,
    before: WorktreeState,
    after: WorktreeState,
    committed: dict[str, str],
) -> set[str]:
    """The files that differ after the command, without those that a move explains.

    `committed` has the files that its own commits and resets changed, each with the last of those.
    """
    if before.head is not None and after.head is None:
        raise CannotRun(f"Git fails in {tree.root}, so what that command changed is not known.")
    if reach.moves and not reach.edits:
        return set()
    candidates = before.hashes.keys() | after.hashes.keys() | committed.keys()
    clean_before = sorted(candidates - before.hashes.keys())
    hashes_before = before.hashes | _hashes_at(tree, before.head, clean_before)
    changed = {path for path in candidates if hashes_before.get(path) != tree.hash(path)}

    conflicts = changed.intersection(after.in_conflict)
    if not reach.moves:
        # Only a move makes a conflict, be it one inside a script.
        return changed - _untouched_conflicts(tree, conflicts.difference(before.in_conflict))
    changed -= _untouched_conflicts(tree, conflicts)
    made_clean = changed & (before.hashes.keys() - after.hashes.keys())
    if others := changed - made_clean:
        changed -= others & _files_brought_by_git(tree, sorted(others), reach, before, after)
    if made_clean:
        changed -= _files_put_away(tree, sorted(made_clean), before, after, committed)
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


def _status(tree: CodeTree, within: list[str]) -> bytes | None:
    return git_bytes(tree.root, *IN_LITTLE_MEMORY, *_STATUS.split(), *_pathspecs(within))


def _path_in(entry: str) -> str:
    *_, path = entry.split(" ", _FIELDS_BEFORE_PATH[entry[0]])
    return path


def _pathspecs(places: list[str]) -> list[str]:
    if places == ["."]:
        return []
    arguments = ["--"]
    for place in places:
        magic = ["top"]
        if not place.startswith("*"):
            magic.append("literal")
        if FOLDS_CASE:
            magic.append("icase")
        arguments.append(f":({','.join(magic)}){place}")
    return arguments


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


def _files_hidden_from_status(tree: CodeTree, held: list[Ref]) -> list[str]:
    """The files on disk, near the `held` refs, whose changes git has been told to overlook."""
    folders = held_places(held)
    if any(ref.fixed_folder == "." for ref in held):
        folders = ["."]
    return [path for path in marked_files(tree, folders) if tree.is_file(path)]


def _hashes_now(tree: CodeTree, paths: Iterable[str]) -> Hashes:
    return {path: tree.hash(path) for path in paths}


def _hashes_at(tree: CodeTree, revision: str | None, paths: list[str]) -> Hashes:
    """The hashes of those of `paths` that `revision` has."""
    if not revision:
        return {}
    hashes = {path: committed_digest(tree.blobs, f"{revision}:{path}") for path in paths}
    return {path: digest for path, digest in hashes.items() if digest}


def _files_put_away(
    tree: CodeTree,
    paths: list[str],
    before: WorktreeState,
    after: WorktreeState,
    committed: dict[str, str],
) -> set[str]:
    """Those of `paths`, which have become clean, whose old content is in a stash or a commit."""
    kept = set()
    if before.in_conflict:  # a merge was given up or carried on, with all that it had brought
        kept.update(set(paths) & {*before.in_conflict, *before.staged} - committed.keys())
    # A commit may have been made on a branch that the command then left.
    recent_heads = git_paths(tree.root, "log", "-g", "-n", _RECENT_HEADS, "--format=%H")
    for source in dict.fromkeys([*after.stashes, *recent_heads, *committed.values()]):
        # What the command committed last is its own doing, whatever else is kept.
        own = [path for path in paths if path not in kept and committed.get(path, source) == source]
        hashes = _hashes_at(tree, source, own)
        if source in after.stashes:
            hashes |= _hashes_at(tree, f"{source}^3", own)
        kept.update(path for path in own if hashes.get(path) == before.hashes[path])
    return kept


def _untouched_conflicts(tree: CodeTree, paths: set[str]) -> set[str]:
    """Those that still have their markers or, as a binary file has none, are as one side has it."""
    untouched: set[str] = set()
    for side in (":2", ":3"):
        hashes = _hashes_at(tree, side, sorted(paths))
        untouched.update(path for path in paths if hashes.get(path) == tree.hash(path))
    untouched.update(path for path in paths if re.search(_CONFLICT_MARKER, tree.read(path) or b""))
    return untouched


def _files_brought_by_git(
    tree: CodeTree, paths: list[str], reach: Reach, before: WorktreeState, after: WorktreeState
) -> set[str]:
    """Those of `paths` whose new state a move explains, in a command that does more than move."""
    brought = set()
    if not reach.stages:  # then it was a merge that staged them
        brought.update(after.staged)
    sources = ["MERGE_HEAD", *reach.revisions]
    if reach.unstashes:
        for stash in before.stashes:
            sources += [stash, f"{stash}^3"]  # its third parent holds its untracked files
    for source in sources:
        for path, file_hash in _hashes_at(tree, source, paths).items():
            if file_hash == tree.hash(path):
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
