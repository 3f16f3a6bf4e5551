"""The tier at which a concept governs code: hold, constraint or context."""

from okf_memory.format.concept import Concept, Tier
from okf_memory.store.bundle import Bundle


def tier_of(bundle: Bundle, concept: Concept) -> Tier:
    """A shared bundle cannot impose a hold."""
    is_shared = bundle.scope.startswith("@")
    return "constraint" if is_shared and concept.governance == "hold" else concept.governance
