"""Finding the concepts that govern a file or folder, by whichever name it is reached."""

import os
from functools import partial

from okf_memory.codebase.symlinks import ref_spellings
from okf_memory.disk.spelling import stored_path
from okf_memory.format.concept import TIERS, Concept
from okf_memory.format.refs import FOLDS_CASE, Ref, parse_refs, quick_test_for
from okf_memory.governance.tiers import tier_of
from okf_memory.governance.vanished_places import (
    checked_places,
    followable_refs,
    held_places,
    vanished_among,
)
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle


def repository_paths(root: str, start: str, path: str) -> list[str]:
    """The paths from `root` by which `path` is reached: as written, as stored, and through links.

    `path` may be relative to the folder `start`. The list is empty if it is outside the repository.
    """
    if "\0" in path:
        return []
    written = os.path.join(start, path)
    normalized = os.path.normpath(written)
    spellings = {normalized, os.path.realpath(written)}
    # A link part of the way may be what a ref names, or what leads into the repository.
    folder, rest = os.path.split(normalized)
    while folder != os.path.dirname(folder):
        if os.path.islink(folder):
            spellings.add(os.path.join(os.path.realpath(folder), rest))
        folder, name = os.path.split(folder)
        rest = os.path.join(name, rest)
    inside = [spelling for spelling in spellings if is_inside(spelling, root)]
    paths = {relative_path(spelling, root) for spelling in inside}
    # Where refs heed case, a disk may still ignore it, as a Windows drive does under WSL.
    if not FOLDS_CASE:
        paths |= {stored_path(root, path) for path in paths}
    return sorted(paths)


def concepts_governing(
    bundles: list[Bundle], paths: list[str], *, folder: bool = False
) -> list[tuple[Bundle, Concept]]:
    """The concepts with a ref that matches one of `paths`, each with its bundle. Holds come first.

    If the paths name a `folder`, the concepts bound to something inside it are included.
    """
    may_match = quick_test_for(paths)

    def matches(ref: Ref) -> bool:
        return any(ref.matches(path) or (folder and ref.may_match_in(path)) for path in paths)

    def applies(bundle: Bundle, texts: list[str]) -> bool:
        if not folder and not may_match(texts):
            return False
        for ref in parse_refs(texts).values():
            # Only a match needs the package, which takes a look at the disk.
            if matches(ref) and matches(ref.in_package(bundle.package)):
                return True
        return False

    governing = []
    for bundle in bundles:
        bound = bundle.concepts_with_ref(partial(applies, bundle))
        governing += [(bundle, concept) for concept in bound]
    for bundle in bundles:
        for rule in _holds_by_other_names(bundle, paths) + _checks_by_new_names(bundle, paths):
            if (bundle, rule) not in governing:
                governing.append((bundle, rule))
    return sorted(governing, key=tier_rank)


def refs_of_hold(root: str, bundle: Bundle, hold: Concept) -> set[Ref]:
    """A hold's refs in the repository at `root`: as written, through links, and after renames."""
    refs = set()
    for written in parse_refs(hold.refs).values():
        refs.update(ref_spellings(root, written.in_package(bundle.package)))
    return refs | renamed_refs(bundle, hold)


def renamed_refs(bundle: Bundle, hold: Concept) -> set[Ref]:
    """The further refs that a hold or a rule with checks has because its files were renamed."""
    refs = followable_refs(parse_refs(hold.refs).values())
    places = vanished_among(bundle, {ref.fixed_folder for ref in refs})
    vanished = [ref for ref in refs if ref.fixed_folder in places]
    if not vanished:
        return set()
    from okf_memory.governance.moved_holds import moved_in_worktree  # it runs git

    return moved_in_worktree(bundle, hold, vanished)


def _holds_by_other_names(bundle: Bundle, paths: list[str]) -> list[Concept]:
    """The holds whose ref is a link to one of `paths` or a folder above it, or was renamed so."""
    vanished = vanished_among(bundle, held_places(bundle))

    def leads_elsewhere(texts: list[str]) -> bool:
        refs = parse_refs(texts).values()
        if vanished and any(ref.fixed_folder in vanished for ref in followable_refs(refs)):
            return True
        return any(len(ref_spellings(bundle.root, ref)) > 1 for ref in refs)

    holds = []
    for hold in bundle.concepts_with_ref(leads_elsewhere, "hold"):
        refs = refs_of_hold(bundle.root, bundle, hold)
        if any(ref.matches(path) for ref in refs for path in paths):
            holds.append(hold)
    return holds


def _checks_by_new_names(bundle: Bundle, paths: list[str]) -> list[Concept]:
    """The rules with checks whose file or folder was renamed to one of `paths`, or above it."""
    if not vanished_among(bundle, checked_places(bundle)):
        return []
    rules = []
    for rule in bundle.cache.checked_concepts():
        if any(ref.matches(path) for ref in renamed_refs(bundle, rule) for path in paths):
            rules.append(rule)
    return rules


def tier_rank(bundle_and_concept: tuple[Bundle, Concept]) -> int:
    """A sort key that puts the strictest tier first."""
    bundle, concept = bundle_and_concept
    return TIERS.index(tier_of(bundle, concept))
