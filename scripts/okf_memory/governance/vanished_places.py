"""Whether the file or folder that a hold names is gone, by the files that git tracks.

Build output or a stray note does not keep a folder alive. Each edit asks this, so one tracked file
of each place, its *witness*, is remembered until that file goes or git's index changes.
"""

import os
from collections.abc import Iterable

from okf_memory.disk.fingerprints import fingerprint_of
from okf_memory.format.refs import Ref, folders_above, parse_refs
from okf_memory.git.worktrees import git_folder
from okf_memory.store.bundle import Bundle

_MOST_PLACES_NAMED = 200  # A command line has a limited length.
_SPARSE_TAG = "S"  # how `git ls-files -t` marks a file outside a sparse checkout


def followable_refs(refs: Iterable[Ref]) -> list[Ref]:
    """The refs, without their braces, that lie in some file or folder which could be renamed."""
    followable = []
    for ref in refs:
        for alternative in ref.alternatives():
            place = alternative.fixed_folder
            if place != "." and not place.startswith(("..", "/")) and place.isprintable():
                followable.append(alternative)
    return followable


def has_vanished(bundle: Bundle, place: str) -> bool:
    """Whether no file that git tracks at `place` is on the disk."""
    try:
        index = fingerprint_of(os.stat(os.path.join(git_folder(bundle.root), "index")))
    except OSError:
        return False  # Git has tracked nothing yet, so nothing was renamed.
    memo = bundle.cache.memo
    remembered_index, witness = memo.get(f"witness {place}") or (None, "")
    if remembered_index == index and (not witness or _exists(bundle, witness)):
        return not witness
    # One run of git answers for every hold.
    witnesses = _find_witnesses(bundle, {place, *_held_places(bundle)})
    for each_place, each_witness in witnesses.items():
        memo.put(f"witness {each_place}", [index, each_witness])
    return not witnesses[place] or not _exists(bundle, witnesses[place])


def _held_places(bundle: Bundle) -> set[str]:
    places: set[str] = set()
    for binding in bundle.cache.bindings("hold"):
        refs = followable_refs(parse_refs(binding.refs).values())
        places.update(ref.fixed_folder for ref in refs)
    return places


def _find_witnesses(bundle: Bundle, places: set[str]) -> dict[str, str]:
    """A tracked file of each place, on the disk if any is. "" where git has none checked out."""
    named = []
    if len(places) <= _MOST_PLACES_NAMED:
        named = sorted(places)
    witnesses = dict.fromkeys(places, "")
    waiting = set(places)
    for entry in bundle.code.ask_git("ls-files", "-t", "--", *named):
        tag, _, file = entry.partition(" ")
        if tag == _SPARSE_TAG:
            continue
        for place in waiting.intersection([*folders_above(file), file]):
            witnesses[place] = file
            if _exists(bundle, file):
                waiting.remove(place)
        if not waiting:
            break
    return witnesses


def _exists(bundle: Bundle, file: str) -> bool:
    return os.path.lexists(os.path.join(bundle.root, file))
