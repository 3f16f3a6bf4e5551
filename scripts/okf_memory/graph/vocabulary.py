"""A bundle's vocabulary, gathered from its Ontology concepts."""

from collections.abc import Callable, Mapping

from okf_memory.format.concept import Concept
from okf_memory.graph.ontology import Vocabulary, statements_in
from okf_memory.store.bundle import Bundle

# Concepts, with their bodies, that a write has changed but not yet landed. None is a removal.
Staged = Mapping[str, tuple[Concept, str] | None]


def of_type(
    bundle: Bundle, wanted: Callable[[str], bool], staged: Staged | None = None
) -> list[Concept]:
    """The concepts whose type, given in lower case, is `wanted`, in order of id."""
    staged = staged or {}
    found = [
        concept
        for name in filter(wanted, bundle.cache.types())
        for concept in bundle.cache.of_type(name)
        if concept.id not in staged
    ]
    found += [pair[0] for pair in staged.values() if pair and wanted(pair[0].type.casefold())]
    return sorted(found, key=lambda concept: concept.id)


def staged_body(bundle: Bundle, concept: Concept, staged: Staged | None) -> str:
    pair = (staged or {}).get(concept.id)
    return pair[1] if pair else bundle.body(concept.id)


def ontologies(bundle: Bundle, staged: Staged | None = None) -> list[Concept]:
    return [c for c in of_type(bundle, lambda name: name == "ontology", staged) if not c.deprecated]


def vocabulary_of(bundle: Bundle, staged: Staged | None = None) -> Vocabulary:
    bodies = [staged_body(bundle, concept, staged) for concept in ontologies(bundle, staged)]
    statements = [statement for body in bodies for statement in statements_in(body)]
    return Vocabulary(statements or None)


def advice_on(relation: str, vocabulary: Vocabulary, ontology: Concept) -> str:
    from difflib import get_close_matches

    near = get_close_matches(relation, vocabulary.relations, 1) or vocabulary.relations[:12]
    return f"use {', '.join(near)}, or add `relation: {relation}` to {ontology.path}"
