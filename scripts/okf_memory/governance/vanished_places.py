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


def vanished_among(bundle: Bundle, places: set[str]) -> set[str]:
    """The places at which no file that git tracks is on the disk.

    Only this repository's own bundles have any.
    """
    if not places or bundle.scope not in ("project", "local") or not bundle.in_git:
        return set()
    try:
        index = fingerprint_of(os.stat(os.path.join(git_folder(bundle.root), "index")))
    except OSError:
        return set()  # Git has tracked nothing yet, so nothing was renamed.
    witnesses = _remembered_witnesses(bundle, places, index)
    if witnesses is not None:
        return {place for place in places if not witnesses[place]}
    # One run of git answers for every hold, and every rule with checks.
    witnesses = _find_witnesses(bundle, places | held_places(bundle) | checked_places(bundle))
    for place, witness in witnesses.items():
        bundle.cache.memo.put(f"witness {place}", [index, witness])
    found = {place for place in places if witnesses[place] and _exists(bundle, witnesses[place])}
    return places - found


def _remembered_witnesses(bundle: Bundle, places: set[str], index: int) -> dict[str, str] | None:
    """The witness of each place, or None if one is unknown or has gone."""
    witnesses = {}
    with bundle.cache.reading():  # One lock is far quicker than one for each place.
        for place in places:
            remembered_index, witness = bundle.cache.memo.get(f"witness {place}") or (None, "")
            if remembered_index != index or (witness and not _exists(bundle, witness)):
                return None
            witnesses[place] = witness
    return witnesses


def held_places(bundle: Bundle) -> set[str]:
    """The files and folders that the bundle's holds name, and that could be renamed."""
    places: set[str] = set()
    for _, _, texts in bundle.cache.bindings("hold"):
        refs = followable_refs(parse_refs(texts).values())
        places.update(ref.fixed_folder for ref in refs)
    return places


def checked_places(bundle: Bundle) -> set[str]:
    """As `held_places`, for the rules with checks."""
    places: set[str] = set()
    for texts in bundle.cache.refs_of_checked():
        places.update(ref.fixed_folder for ref in followable_refs(parse_refs(texts).values()))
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
