"""Reading a bundle's concepts as they will be once a write has landed."""

from collections.abc import Callable, Mapping

from okf_memory.format.concept import Concept
from okf_memory.store.bundle import Bundle

# Each concept that a write has changed but not yet landed, with its body. None is a removal.
Staged = Mapping[str, tuple[Concept, str] | None]


def concepts_of_type(
    bundle: Bundle, is_wanted: Callable[[str], bool], staged: Staged
) -> list[Concept]:
    """The concepts whose type `is_wanted`, in order of id. The type is offered in lower case."""
    found = []
    for type_name in bundle.cache.types():
        if is_wanted(type_name):
            stored = bundle.cache.of_type(type_name)
            found += [concept for concept in stored if concept.id not in staged]
    for change in staged.values():
        if change is None:
            continue
        concept, _ = change
        if is_wanted(concept.type.casefold()):
            found.append(concept)
    return sorted(found, key=lambda concept: concept.id)


def staged_body(bundle: Bundle, concept: Concept, staged: Staged) -> str:
    """The body that the write gives the concept, or else the stored one."""
    change = staged.get(concept.id)
    if change is None:
        return bundle.body(concept.id)
    _, body = change
    return body
