"""From a file's bytes to a concept. Forgiving: a flaw becomes a Problem, never an exception."""

import hashlib
import re
from typing import Any, NamedTuple

from okf_memory import limits
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import Concept, Problem, as_list, as_text
from okf_memory.format.frontmatter_block import layout_of
from okf_memory.format.links import Link, Span, find_links, is_external, related_section
from okf_memory.format.salvage import salvage
from okf_memory.format.text import (
    BOM,
    LONE_RETURNS,
    NOT_UTF8,
    apply_edits,
    decode_utf8,
    has_lone_returns,
    line_number,
    short_hash,
)
from okf_memory.format.yaml_nodes import Node, YamlError, parse_yaml

PATH_FIELDS = ("superseded_by", "resource", "computation", "sources", "executor", "attester")
_HEAD_BYTES = 64 * 1024


def parse_concept(concept_id: str, data: bytes) -> tuple[Concept, str]:
    """The concept and its body."""
    text, problem = _decode(data)
    if layout := layout_of(text):
        head = _fenced(text[layout.yaml_start : layout.yaml_end])
        body = text[layout.body_start :]
    else:
        body = text.removeprefix(BOM)
        head = _unfenced(body[:_HEAD_BYTES])
    spans = find_links(body, line_number(text, len(text) - len(body)))
    links = [span.link for span in spans if not is_external(span.link.href)]
    concept = Concept(
        concept_id,
        hashlib.sha256(data).hexdigest(),
        head.fields,
        links + _field_links(head.fields),
        claims="",
        wording="",
        problem=problem or head.problem,
        cut_short=head.cut_short,
    )
    prose = _without_targets(body, spans)
    claims = _digest(concept.description, _without_links(_without_relations(prose)))
    wording = _digest(concept.text("title"), concept.governance, claims, prose)
    return concept._replace(claims=claims, wording=wording), body


class _Frontmatter(NamedTuple):
    fields: dict[str, Any]
    problem: Problem | None = None
    cut_short: Problem | None = None


def _fenced(source: str) -> _Frontmatter:
    try:
        root = _mapping(source)
    except YamlError as error:
        return _Frontmatter(salvage(source[:_HEAD_BYTES]), _yaml_problem(error))
    return _Frontmatter(root.value, None, _cut_short(source, root)) if root else _Frontmatter({})


def _unfenced(head: str) -> _Frontmatter:
    """Keys at the top of a file whose fences are missing or misplaced."""
    loose = re.match(r"(?s)\s*+(?:-{2,}+\s*+)?(\w++:.*?)(?:\n--|\n[ \t\r]*\n|\Z)", head)
    if not (loose and re.search(r"(?m)^(type|governance):", loose[1])):
        return _Frontmatter({})
    message = "frontmatter must open with --- on line 1 and close with ---"
    return _Frontmatter(salvage(loose[1]), Problem(1, message))


def _decode(data: bytes) -> tuple[str, Problem | None]:
    if len(data) > limits.CONCEPT_BYTES:
        message = f"it is over the limit of {limits.CONCEPT_BYTES:,} bytes; split it"
        return data[:_HEAD_BYTES].decode(errors="replace"), Problem(1, message)
    text, bad_line = decode_utf8(data)
    if has_lone_returns(data):
        return text.replace("\r", "\n"), Problem(1, LONE_RETURNS)
    return text, Problem(bad_line, NOT_UTF8) if bad_line else None


def _mapping(source: str) -> Node | None:
    root = parse_yaml(source)
    if root and not isinstance(root.value, dict):
        raise YamlError("it is not a list of `key: value` lines", 1)
    return root


def _yaml_problem(error: YamlError) -> Problem:
    fix = "put the value in double quotes, or mend the line"
    if error.kind == "repeated key":
        fix = "keep one"
    elif error.kind == "past a limit":
        fix = "simplify it"
    return Problem(error.line + 1, f"the frontmatter does not parse ({error}); {fix}")


def _cut_short(source: str, root: Node) -> Problem | None:
    for key, (_, value) in root.pairs().items():
        unquoted = key in ("title", "description") and not value.style
        if unquoted and re.match(r" #[^\s#]", source[value.end : value.end + 3]):
            message = f"the {key} ends at ' #', which starts a comment; put it in double quotes"
            return Problem(line_number(source, value.end) + 1, message)
    return None


def _field_links(fields: dict[str, Any]) -> list[Link]:
    links = []
    for key in PATH_FIELDS:
        for item in as_list(fields.get(key)):
            href = as_text(item.get("resource") if isinstance(item, dict) else item)
            if (href.endswith(".md") or key == "superseded_by") and not is_external(href):
                links.append(Link(href, key, "", 1))
    return links


def _without_targets(body: str, spans: list[Span]) -> str:
    """Repairing a link changes no claim, so digests leave out where local links point."""
    local = [(span.start, span.end, "") for span in spans if not is_external(span.link.href)]
    return apply_edits(body, local)


def _without_links(prose: str) -> str:
    """Making a word a link changes no claim either."""
    return re.sub(r"\[([^\[\]]*+)\]\([^()\n]*+\)", r"\1", prose) if "](" in prose else prose


def _without_relations(prose: str) -> str:
    if not related_section(prose) or not (span := related_section(without_code_blocks(prose))):
        return prose
    start, end = span
    others = re.sub(r"(?m)\A.*|^[-*+] .*\]\(.*", "", prose[start:end])
    return prose[:start] + others + prose[end:]


def _digest(*parts: str) -> str:
    return short_hash("\0".join(" ".join(part.split()) for part in parts))
