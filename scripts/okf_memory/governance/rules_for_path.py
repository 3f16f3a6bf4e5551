"""Finding the concepts that govern a file or folder, by whichever name it is reached."""

import os

from okf_memory.codebase.symlinks import ref_spellings
from okf_memory.format.concept import TIERS, Concept
from okf_memory.format.refs import parse_refs
from okf_memory.governance.tiers import tier_of
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle


def repository_paths(root: str, start: str, path: str) -> list[str]:
    """The paths from `root` by which `path` is reached: as written, and through its links.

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
    return sorted(relative_path(spelling, root) for spelling in inside)


def concepts_governing(
    bundles: list[Bundle], paths: list[str], *, folder: bool = False
) -> list[tuple[Bundle, Concept]]:
    """The concepts with a ref that matches one of `paths`, each with its bundle. Holds come first.

    If the paths name a `folder`, the concepts bound to something inside it are included.
    """

    def applies(texts: list[str]) -> bool:
        for ref in parse_refs(texts).values():
            if any(ref.matches(path) or (folder and ref.lies_in(path)) for path in paths):
                return True
        return False

    governing = []
    for bundle in bundles:
        governing += [(bundle, concept) for concept in bundle.concepts_with_ref(applies)]
    for bundle in bundles:
        for hold in _holds_through_links(bundle, paths):
            if (bundle, hold) not in governing:
                governing.append((bundle, hold))
    return sorted(governing, key=tier_rank)


def _holds_through_links(bundle: Bundle, paths: list[str]) -> list[Concept]:
    """The holds whose ref is itself a link to one of `paths`, or to a folder above it."""

    def leads_to_a_path(texts: list[str]) -> bool:
        for written in parse_refs(texts).values():
            for ref in ref_spellings(bundle.root, written):
                if any(ref.matches(path) for path in paths):
                    return True
        return False

    return bundle.concepts_with_ref(leads_to_a_path, "hold")


def tier_rank(bundle_and_concept: tuple[Bundle, Concept]) -> int:
    """A sort key that puts the strictest tier first."""
    bundle, concept = bundle_and_concept
    return TIERS.index(tier_of(bundle, concept))
