"""The paths that the page shows for a concept: its refs, and what a reader must know of each."""

from typing import NamedTuple

from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, is_exclusion, parse_refs
from okf_memory.governance.rules_for_path import renamed_refs
from okf_memory.store.bundle import Bundle


class Place(NamedTuple):
    """The page's script gets it as an array, in this order."""

    ref: str
    note: str  # such as "no such path", or empty


def places_of(bundle: Bundle, concept: Concept) -> list[Place]:
    """The concept's refs, and then the paths to which a rule has followed its files."""
    parsed = parse_refs(concept.refs)
    places = []
    for text in concept.refs:
        note = ""
        if text in parsed and not is_exclusion(text):
            note = _note_on(bundle, parsed[text])
        places.append(Place(text, note))
    if concept.holds or concept.has_checks:
        for ref in sorted(renamed_refs(bundle, concept)):
            places.append(Place(ref.pattern, "after a rename"))
    return places


def _note_on(bundle: Bundle, ref: Ref) -> str:
    if package := ref.in_package(bundle.package).area:
        return f"in {package}"
    # A glob may be meant for files that are yet to be made, and other scopes serve any repository.
    if ref.is_glob or bundle.scope not in ("project", "local"):
        return ""
    if bundle.code.lacks(ref._replace(symbol="")):
        return "no such path"
    return ""
