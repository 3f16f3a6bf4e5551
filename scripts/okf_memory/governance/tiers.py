"""The tier at which a concept governs code: hold, constraint or context."""

from okf_memory.format.concept import Concept, Tier
from okf_memory.format.text import first_few, one_line
from okf_memory.store.bundle import Bundle

_MOST_NAMED = 3
_FAULT_WIDTH = 250


def tier_of(bundle: Bundle, concept: Concept) -> Tier:
    """The tier that `concept` declares, except that a shared bundle's hold is only a constraint."""
    is_shared = bundle.scope.startswith("@")
    if is_shared and concept.governance == "hold":
        return "constraint"
    return concept.governance


def unreadable_holds(bundles: list[Bundle]) -> str:
    """Sentences on the files whose tier cannot be told, with the fix for each. Empty if none."""
    faults = []
    for bundle in bundles:
        if not bundle.scope.startswith("@"):
            faults += [one_line(fault, _FAULT_WIDTH) for fault in bundle.undecodable()]
    return first_few(faults, _MOST_NAMED, " ")
