"""Links and ontologies that depart from the bundle's vocabulary."""

from collections.abc import Iterator

from okf_memory.audit.findings import Finding
from okf_memory.disk.files import read_text
from okf_memory.format.concept import Concept
from okf_memory.format.frontmatter_block import body_of
from okf_memory.graph.ontology import FORMS, Statement, Vocabulary, key_of, statements_in
from okf_memory.graph.vocabulary import advice_on, ontologies, vocabulary_of
from okf_memory.store.bundle import Bundle


def vocabulary_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """Nothing, in a bundle that declares no vocabulary."""
    vocabulary = vocabulary_of(bundle)
    if not vocabulary.is_declared:
        return
    homes = ontologies(bundle)
    for concept in concepts:
        if concept in homes:
            yield from _statement_findings(bundle, concept, vocabulary)
        for link in () if concept.deprecated else concept.links:
            if link.relation and not vocabulary.declares(link.relation):
                message = f"the relation `{link.relation}` is not declared"
                fix = advice_on(link.relation, vocabulary, homes[0])
                place = concept.path, link.line
                yield Finding("undeclared-relation", *place, message, fix, link.relation)


def _statement_findings(
    bundle: Bundle, ontology: Concept, vocabulary: Vocabulary
) -> Iterator[Finding]:
    text = read_text(bundle.path, ontology.path)
    body = body_of(text)
    lines_before = text.count("\n") - body.count("\n")
    for statement in statements_in(body):
        for message, fix in _faults(statement, vocabulary):
            line = lines_before + statement.line
            yield Finding("bad-axiom", ontology.path, line, message, fix, statement.keyword)


def _faults(statement: Statement, vocabulary: Vocabulary) -> Iterator[tuple[str, str]]:
    keyword, names, _ = statement
    if keyword not in FORMS:
        yield f"`{keyword}` is not a keyword, so the line is ignored", f"use {', '.join(FORMS)}"
    elif not names:
        yield "the line cannot be read, so it is ignored", f"write `{FORMS[keyword]}`"
    elif keyword in ("relation", "type"):
        meaning = vocabulary.type if keyword == "type" else vocabulary.relation
        for name in names:
            if key_of(meaning(name)) != key_of(names[0]):
                yield f"`{name}` already stands for `{meaning(name)}`", "give it one meaning"
                break
