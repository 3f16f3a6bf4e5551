"""A bundle's vocabulary, gathered from its Ontology concepts."""

from okf_memory.format.concept import Concept
from okf_memory.graph.ontology import Statement, Vocabulary, statements_in
from okf_memory.graph.staged_concepts import Staged, concepts_of_type, staged_body
from okf_memory.store.bundle import Bundle

_MOST_RELATIONS_SUGGESTED = 12


def ontologies(bundle: Bundle, staged: Staged | None = None) -> list[Concept]:
    """The bundle's Ontology concepts that are not deprecated, in order of id."""
    found = concepts_of_type(bundle, lambda type_name: type_name == "ontology", staged or {})
    return [concept for concept in found if not concept.deprecated]


def vocabulary_of(bundle: Bundle, staged: Staged | None = None) -> Vocabulary:
    """What the bundle's ontologies declare together, or the default if they state nothing."""
    staged = staged or {}
    statements: list[Statement] = []
    for ontology in ontologies(bundle, staged):
        statements += statements_in(staged_body(bundle, ontology, staged))
    if not statements:
        return Vocabulary()
    return Vocabulary(statements)


def advice_on_undeclared_relation(relation: str, vocabulary: Vocabulary, ontology: Concept) -> str:
    """What to do about an undeclared relation: use a declared one, or add it to `ontology`."""
    from difflib import get_close_matches  # slow to load, and hooks never need it

    suggested = get_close_matches(relation, vocabulary.relations, n=1)
    if not suggested:
        suggested = vocabulary.relations[:_MOST_RELATIONS_SUGGESTED]
    return f"use {', '.join(suggested)}, or add `relation: {relation}` to {ontology.path}"
