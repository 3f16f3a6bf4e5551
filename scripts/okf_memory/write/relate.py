"""Linking one concept to another."""

import re

from okf_memory.errors import Refusal
from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.links import candidate_ids, href_to, link_text, related_section
from okf_memory.format.text import escape_markdown, newline_of
from okf_memory.graph.ontology import RELATION_NAME, Vocabulary
from okf_memory.graph.vocabulary import advice_on, ontologies, vocabulary_of
from okf_memory.requests.writes import RelateRequest
from okf_memory.write.results import WriteResult, result_for
from okf_memory.write.transaction import Draft, Write


def relate(write: Write, request: RelateRequest) -> WriteResult:
    source = write.open(request.source_id, request.expected_hash)
    before, target = source.concept, write.existing(request.target_id)
    if before.id == target.id:
        raise Refusal("A concept cannot be linked to itself. Name another target.")
    vocabulary = vocabulary_of(write.bundle, write.touched)
    relation = vocabulary.relation(request.rel)
    if relation and not re.fullmatch(RELATION_NAME, relation):
        raise Refusal(f"{relation!r} is not a relation. Use a lower-case word such as depends_on.")
    description = escape_markdown(request.description)
    link = f"[{link_text(target.title)}]({href_to(before.id, target.path)})"
    if relation:
        link = f"`{relation}` {link}"
    elif not description:
        link = f"Related to {link}"
    line = f"- {link}: {description}" if description else f"- {link}"
    ends = {"source": write.bundle.address(before.id), "target": write.bundle.address(target.id)}
    ends |= {"rel": relation} if relation else {}
    had = _relations(before, target, vocabulary)
    if had and (line in source.body.splitlines() or (relation in had and not description)):
        return {**result_for(write, before), **ends, "changed": False}
    text = source.text.removesuffix(source.body) if source.body else source.text
    text += _with_line(source, line, newline_of(source.text))
    new = write.save(before.id, write.with_authorship(text, before), before)
    if len(_relations(new.concept, target, vocabulary)) == len(had):
        raise Refusal(f"{before.path} ends inside a code block. Close the block first.")
    detail = (f" as {relation}" if relation else "") + (f" ({description})" if description else "")
    write.record(
        "Relate",
        before.id,
        f"Linked `{before.path}` to `{target.path}`{detail}.",
        note=request.change_note,
    )
    warnings = []
    if relation and vocabulary.is_declared and not vocabulary.declares(relation):
        advice = advice_on(relation, vocabulary, ontologies(write.bundle, write.touched)[0])
        warnings.append(f"The relation `{relation}` is not declared; {advice}.")
    return {**result_for(write, new.concept, warnings), **ends, "changed": True}


def _relations(source: Concept, target: Concept, vocabulary: Vocabulary) -> list[str]:
    """The relation of each link from `source` to `target`."""
    links = (link for link in source.links if target.id in candidate_ids(source.id, link))
    return [vocabulary.relation_of(link) for link in links]


def _with_line(source: Draft, line: str, newline: str) -> str:
    body = source.body
    section = related_section(without_code(body))
    if section is None:
        ending = "" if source.text.endswith("\n") else newline
        gap = "" if source.text.endswith(newline * 2) else newline
        return f"{body}{ending}{gap}# Related Concepts{newline}{line}{newline}"
    last = len(body[: section[1]].rstrip())
    end = body.find("\n", last) + 1
    if not end:
        return f"{body}{newline}{line}{newline}"
    return f"{body[:end]}{line}{newline}{body[end:]}"
