"""Linking one concept to another, with a line under the source's "Related Concepts" heading."""

import re

from okf_memory.errors import Refusal
from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.inline_marks import earlier_spellings
from okf_memory.format.links import candidate_ids, href_to, link_text, related_section
from okf_memory.format.list_items import item_text, split_into_items
from okf_memory.format.list_style import ListStyle
from okf_memory.format.text import escape_markdown, lines_of, newline_of
from okf_memory.graph.ontology import RELATION_NAME, Vocabulary
from okf_memory.graph.vocabulary import advice_on_undeclared_relation, ontologies, vocabulary_of
from okf_memory.requests.writes import RelateRequest
from okf_memory.write.bundle_style import bundle_style
from okf_memory.write.results import RelateResult, WrittenConcept, WrittenLink, describe_written
from okf_memory.write.transaction import Draft, Write


def relate(write: Write, request: RelateRequest) -> RelateResult:
    """Stage a link from the source to the target, unless the source says as much already."""
    old = write.open(request.source_id, request.expected_hash)
    source = old.concept
    target = write.link_target(source.id, request.target_id)
    if source.id == target.id:
        raise Refusal("A concept cannot be linked to itself. Name another target.")
    vocabulary = vocabulary_of(write.bundle, write.touched)
    relation = vocabulary.declared_relation(request.rel)
    if relation and not re.fullmatch(RELATION_NAME, relation):
        raise Refusal(f"{relation!r} is not a relation. Use a lower-case word such as depends_on.")
    description = escape_markdown(request.description)
    line = _link_line(source, target, relation, description)
    target_address = write.bundle.address(target.id)

    old_relations = _relations_between(source, target, vocabulary)
    has_same_line = _has_item(old.body, line)
    adds_nothing = relation in old_relations and not description
    if old_relations and (has_same_line or adds_nothing):
        return _result(describe_written(write, source), target_address, relation, changed=False)

    text = old.text.removesuffix(old.body) + _body_with_line(old, line, bundle_style(write.bundle))
    new = write.save(source.id, write.with_authorship(text, source), source)
    # The line has been added, so if it does not read as a link, it has landed in code.
    if len(_relations_between(new.concept, target, vocabulary)) == len(old_relations):
        raise Refusal(f"{source.path} ends inside a code block. Close the block first.")
    log_line = _log_line(source, target, relation, description)
    write.record("Relate", source.id, log_line, note=request.change_note)

    warnings = []
    if relation and vocabulary.is_declared and not vocabulary.declares(relation):
        first_ontology = ontologies(write.bundle, write.touched)[0]
        advice = advice_on_undeclared_relation(relation, vocabulary, first_ontology)
        warnings.append(f"The relation `{relation}` is not declared; {advice}.")
    written = describe_written(write, new.concept, warnings)
    return _result(written, target_address, relation, changed=True)


def _link_line(source: Concept, target: Concept, relation: str, description: str) -> str:
    """The list item for the source's body, such as "- `depends_on` [Queue](queue.md): Why."."""
    item = f"[{link_text(target.title)}]({href_to(source.id, target.path)})"
    if relation:
        item = f"`{relation}` {item}"
    elif not description:
        item = f"Related to {item}"
    if description:
        item += f": {description}"
    return f"- {item}"


def _log_line(source: Concept, target: Concept, relation: str, description: str) -> str:
    line = f"Linked `{source.path}` to `{target.path}`"
    if relation:
        line += f" as {relation}"
    if description:
        line += f" ({description})"
    return f"{line}."


def _relations_between(source: Concept, target: Concept, vocabulary: Vocabulary) -> list[str]:
    """The relation of each link from `source` to `target`."""
    links = [link for link in source.links if target.id in candidate_ids(source.id, link)]
    return [vocabulary.relation_of(link) for link in links]


def _has_item(body: str, line: str) -> bool:
    """Whether `body` has the list item `line`, though a formatter may have wrapped it since."""
    texts = [item_text(item) or "" for item in split_into_items(lines_of(body))]
    return any(line.removeprefix("- ") in earlier_spellings(text) for text in texts)


def _body_with_line(draft: Draft, line: str, style: ListStyle) -> str:
    """The body with `line` last in its Related Concepts section, which is added if need be."""
    body = draft.body
    newline = newline_of(draft.text)
    section = related_section(without_code(body))
    if section is None:
        if not draft.text.endswith("\n"):
            body += newline
        if not draft.text.endswith(newline * 2):
            body += newline
        gap = newline if style.is_formatted else ""
        return f"{body}# Related Concepts{newline}{gap}{line}{newline}"
    _, section_end = section
    last_text_end = len(body[:section_end].rstrip())
    line_feed = body.find("\n", last_text_end)
    if line_feed == -1:
        return f"{body}{newline}{line}{newline}"
    next_line = line_feed + 1
    return f"{body[:next_line]}{line}{newline}{body[next_line:]}"


def _result(written: WrittenConcept, target: str, relation: str, *, changed: bool) -> RelateResult:
    link: WrittenLink = {"source": written["concept_id"], "target": target}
    if relation:
        link["rel"] = relation
    return {"op": "relate", **written, **link, "changed": changed}
