"""The concepts that bear on a file."""

import os

from okf_memory.codebase.symlinks import ref_spellings
from okf_memory.format.concept import TIERS, Concept
from okf_memory.format.refs import parse_ref
from okf_memory.governance.tiers import tier_of
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle


def repository_paths(root: str, start: str, path: str) -> list[str]:
    """The names from the root by which `path` is reached: as written, and through its links."""
    if "\0" in path:
        return []
    written = os.path.join(start, path)
    spellings = {os.path.normpath(written), os.path.realpath(written)}
    # A link part of the way may be what a ref names, or what leads into the repository.
    head, tail = os.path.split(os.path.normpath(written))
    while head != os.path.dirname(head):
        if os.path.islink(head):
            spellings.add(os.path.join(os.path.realpath(head), tail))
        head, tail = os.path.dirname(head), os.path.join(os.path.basename(head), tail)
    return sorted(
        relative_path(spelling, root) for spelling in spellings if is_inside(spelling, root)
    )


def concepts_governing(
    bundles: list[Bundle], paths: list[str], *, folder: bool = False
) -> list[tuple[Bundle, Concept]]:
    """Holds first. For a `folder`, also the concepts bound to something inside it."""

    def bears(text: str) -> bool:
        ref = parse_ref(text)
        return any(ref.matches(path) or (folder and ref.lies_in(path)) for path in paths)

    found = [(bundle, concept) for bundle in bundles for concept in bundle.bound_where(bears)]
    for bundle in bundles:
        found += [(bundle, c) for c in _through_links(bundle, paths) if (bundle, c) not in found]
    return sorted(found, key=lambda pair: TIERS.index(tier_of(*pair)))


def _through_links(bundle: Bundle, paths: list[str]) -> list[Concept]:
    """Holds whose ref is itself a link to one of `paths`, or to a folder above it."""

    def leads_there(text: str) -> bool:
        refs = ref_spellings(bundle.root, parse_ref(text))
        return any(ref.matches(path) for ref in refs for path in paths)

    return bundle.bound_where(leads_there, "hold")
