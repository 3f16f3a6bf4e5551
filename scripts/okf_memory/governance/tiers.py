"""The tier at which a concept governs code: hold, constraint or context."""

from okf_memory.format.concept import Concept, Tier
from okf_memory.store.bundle import Bundle


def tier_of(bundle: Bundle, concept: Concept) -> Tier:
    """The tier that `concept` declares, except that a shared bundle's hold is only a constraint."""
    is_shared = bundle.scope.startswith("@")
    if is_shared and concept.governance == "hold":
        return "constraint"
    return concept.governance
