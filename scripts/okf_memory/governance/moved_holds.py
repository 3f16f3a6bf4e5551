"""Following the folder or file of a hold, or of a rule with checks, to where it was renamed."""

import os
from collections import Counter
from contextlib import suppress

from okf_memory.disk.fingerprints import fingerprint_of
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, is_at_or_below
from okf_memory.git.run import git, git_paths
from okf_memory.git.worktrees import git_folder
from okf_memory.governance.vanished_places import followable_refs, vanished_among
from okf_memory.store.bundle import Bundle

# The new path of each file or folder that was renamed, by its old one, earliest rename first.
_Moves = list[tuple[str, str]]

_MOST_COMMITS_FOLLOWED = 20
_RENAMES = ("-M", "-l2000", "--name-status", "--diff-filter=R")


def moved_in_history(
    root: str, revision: str, refs_by_file: dict[str, set[Ref]]
) -> dict[str, set[Ref]]:
    """The further refs that renames up to `revision` give to each hold, by the hold's file."""
    followable = {file: followable_refs(refs) for file, refs in refs_by_file.items()}
    places = {ref.fixed_folder for refs in followable.values() for ref in refs}
    all_gone = _not_in(root, revision, places)
    moved = {}
    for hold_file, refs in followable.items():
        gone = all_gone.intersection(ref.fixed_folder for ref in refs)
        moved[hold_file] = _follow(refs, _committed_moves(root, revision, hold_file, gone))
    return moved


def moved_in_change(
    root: str, before: str, ends: list[str], emptied: set[str], refs: list[Ref]
) -> set[Ref]:
    """The further refs from a change that leaves no file at the places `emptied`.

    `ends` names the change to `git diff`, and `before` is the revision at its start.
    """
    fields = git_paths(root, "diff", *_RENAMES, *ends, "--")
    moves = []
    for place in sorted(emptied):
        moves += _as_whole_folder(root, before, place, _renames_from(place, fields))
    return _follow(refs, moves)


def moved_in_worktree(bundle: Bundle, hold: Concept, vanished: list[Ref]) -> set[Ref]:
    """The refs for where the files of `vanished` are now, whether or not that is committed."""
    places = sorted({ref.fixed_folder for ref in vanished})
    moves, checked_out = _recall_or_read_history(bundle, hold, places)
    for place in checked_out:
        if vanished_among(bundle, {place}):
            moves = moves + _uncommitted_moves(bundle, place)
    return _follow(vanished, moves)


def _follow(refs: list[Ref], moves: _Moves) -> set[Ref]:
    """The further refs that `moves` make of `refs`."""
    found = set(refs)
    for old, new in moves:
        for ref in list(found):
            if is_at_or_below(ref.fixed_folder, old):
                moved = tuple(_renamed(exclusion, old, new) for exclusion in ref.exclusions)
                found.add(_renamed(ref, old, new)._replace(exclusions=moved))
            elif ref.matches(old):
                found.add(Ref(new, ""))
    return found.difference(refs)


def _renamed(ref: Ref, old: str, new: str) -> Ref:
    if not is_at_or_below(ref.pattern, old):
        return ref
    return ref._replace(pattern=new + ref.pattern.removeprefix(old))


def _recall_or_read_history(
    bundle: Bundle, hold: Concept, places: list[str]
) -> tuple[_Moves, list[str]]:
    """The committed moves of `places`, and the places, old or new, that git has checked out.

    A ref may stay without files for good, so this is remembered until HEAD or the index changes.
    """
    root = bundle.root
    inputs = [places, _state_of_git(root)]
    memo_key = f"moves {hold.id}"
    if remembered := bundle.cache.memo.get(memo_key):
        remembered_inputs, moves, checked_out = remembered
        if remembered_inputs == inputs:
            return moves, checked_out
    if not bundle.code.head:
        return [], []
    gone = _not_in(root, "HEAD", set(places))
    moves = _committed_moves(root, "HEAD", os.path.join(bundle.path, hold.path), gone)
    known = {*places, *(new for _, new in moves)}
    checked_out = []
    for place in sorted(known - _not_in(root, "HEAD", known)):
        if not any(is_at_or_below(path, place) for path in bundle.code.not_checked_out):
            checked_out.append(place)
    bundle.cache.memo.put(memo_key, [inputs, moves, checked_out])
    return moves, checked_out


def _state_of_git(root: str) -> list[int]:
    fingerprints = []
    for name in ("HEAD", "logs/HEAD", "index"):
        with suppress(OSError):
            fingerprints.append(fingerprint_of(os.stat(os.path.join(git_folder(root), name))))
    return fingerprints


def _not_in(root: str, revision: str, places: set[str]) -> set[str]:
    """Those of `places` that are neither a file nor a folder in `revision`."""
    if not places:
        return set()
    listed = git_paths(root, "ls-tree", "-t", "--name-only", revision, "--", *places)
    return places.difference(listed)


def _committed_moves(root: str, revision: str, hold_file: str, gone: set[str]) -> _Moves:
    """How the `gone` places were renamed up to `revision`, through each name that they have had."""
    if not gone:
        return []
    commits = [revision]
    # A hold that was written after a rename means the old place, perhaps to keep it empty.
    options = ("-1", "--follow", "--diff-filter=A", "--format=%P")
    if parents := git(root, "log", *options, revision, "--", hold_file):
        commits += [f"^{parent}" for parent in parents.split()]
    moves: _Moves = []
    waiting = sorted(gone)
    for _ in range(_MOST_COMMITS_FOLLOWED):
        if not waiting:
            break
        found = _moves_at_removal(root, commits, waiting.pop(0))
        found = [move for move in found if move not in moves]
        moves += found
        waiting += sorted(_not_in(root, revision, {new for _, new in found}))
    return moves


def _moves_at_removal(root: str, commits: list[str], place: str) -> _Moves:
    """Where `place` went in the last of `commits` to touch it, which is the one that removed it."""
    commit = git(root, "log", "-1", "--format=%H", *commits, "--", place)
    if not commit:
        return []
    parent = f"{commit}^"
    renames = _renames_from(place, git_paths(root, "diff", *_RENAMES, parent, commit, "--"))
    return _as_whole_folder(root, parent, place, renames)


def _uncommitted_moves(bundle: Bundle, place: str) -> _Moves:
    """Where `place` went since HEAD: by git's renames, or else to files that git does not track."""
    renames = _renames_from(place, bundle.code.ask_git("diff", *_RENAMES, "HEAD", "--"))
    if not renames:
        from okf_memory.freshness.moved_files import find_untracked_moves  # large

        renames = find_untracked_moves(bundle.code, place)
    return _as_whole_folder(bundle.root, "HEAD", place, renames)


def _renames_from(place: str, fields: list[str]) -> dict[str, str]:
    """The renames out of `place` among git's `fields`, which are status, old path and new path."""
    pairs = zip(fields[1::3], fields[2::3], strict=True)
    return {old: new for old, new in pairs if is_at_or_below(old, place)}


def _as_whole_folder(root: str, before: str, place: str, renames: dict[str, str]) -> _Moves:
    """The `renames` of files, as one of the folder `place` where most of them went together.

    A folder that was there `before` has merely taken them in, and its own files are not held.
    """
    arrivals: Counter[str] = Counter()
    for old, new in renames.items():
        ending = old.removeprefix(place)
        if ending and new.endswith(ending):
            arrivals[new.removesuffix(ending)] += 1
    for folder, _ in arrivals.most_common(1):
        if _not_in(root, before, {folder}):
            strays = [move for move in renames.items() if not is_at_or_below(move[1], folder)]
            return [(place, folder), *strays]
    return list(renames.items())
