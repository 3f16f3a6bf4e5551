"""Findings on links and ontologies that depart from the bundle's vocabulary."""

from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.disk.files import read_text
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.frontmatter_block import body_of
from okf_memory.graph.ontology import FORMS, Statement, Vocabulary, comparable_name, statements_in
from okf_memory.graph.vocabulary import advice_on_undeclared_relation, ontologies, vocabulary_of
from okf_memory.store.bundle import Bundle


def vocabulary_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """Bad statements and undeclared relations. A bundle that declares no vocabulary has none."""
    vocabulary = vocabulary_of(bundle)
    if not vocabulary.is_declared:
        return
    ontology_concepts = ontologies(bundle)
    for concept in concepts:
        if concept in ontology_concepts:
            yield from _statement_findings(bundle, concept, vocabulary)
        if not concept.deprecated:
            yield from _relation_findings(concept, vocabulary, ontology_concepts[0])


def _relation_findings(
    concept: Concept, vocabulary: Vocabulary, ontology: Concept
) -> Iterator[Finding]:
    """Findings on the concept's undeclared relations. The fix is to declare them in `ontology`."""
    for link in concept.links:
        if link.relation and not vocabulary.declares(link.relation):
            yield Finding(
                rules.UNDECLARED_RELATION,
                f"the relation `{link.relation}` is not declared",
                concept.path,
                link.line,
                fix=advice_on_undeclared_relation(link.relation, vocabulary, ontology),
                subject=link.relation,
            )


def _statement_findings(
    bundle: Bundle, ontology: Concept, vocabulary: Vocabulary
) -> Iterator[Finding]:
    text = read_text(bundle.path, ontology.path)
    body = body_of(text)
    lines_before_body = text.count("\n") - body.count("\n")
    for statement in statements_in(body):
        if fault := _fault_of(statement, vocabulary):
            message, fix = fault
            line = lines_before_body + statement.line
            yield Finding(rules.BAD_AXIOM, message, ontology.path, line, fix, statement.keyword)


def _fault_of(statement: Statement, vocabulary: Vocabulary) -> tuple[str, str] | None:
    """What is wrong with a statement and how to fix it, or None if it is sound."""
    keyword = statement.keyword
    if keyword not in FORMS:
        return f"`{keyword}` is not a keyword, so the line is ignored", f"use {', '.join(FORMS)}"
    if not statement.names:
        return "the line cannot be read, so it is ignored", f"write `{FORMS[keyword]}`"
    if keyword == "type":
        meaning_of = vocabulary.declared_type
    elif keyword == "relation":
        meaning_of = vocabulary.declared_relation
    else:
        return None
    # In `relation: depends_on (requires)`, each name must stand for the first.
    declared = statement.names[0]
    for name in statement.names:
        meaning = meaning_of(name)
        if comparable_name(meaning) != comparable_name(declared):
            return f"`{name}` already stands for `{meaning}`", "give it one meaning"
    return None
