"""Parsing a file's bytes into a concept. A flaw becomes a Problem, never an exception."""

import hashlib
import re
from typing import NamedTuple

from okf_memory import limits
from okf_memory.format.concept import Concept, Frontmatter, Problem, as_list, as_text
from okf_memory.format.digests import with_digests
from okf_memory.format.frontmatter_block import layout_of
from okf_memory.format.links import Link, find_links, is_external
from okf_memory.format.salvage import salvage_fields
from okf_memory.format.text import (
    BOM,
    LONE_RETURNS,
    NOT_UTF8,
    decode_utf8,
    has_lone_returns,
    line_number,
)
from okf_memory.format.yaml_nodes import ErrorKind, Node, YamlError, parse_yaml

# The frontmatter keys whose paths count as links.
PATH_FIELDS = ("superseded_by", "resource", "computation", "sources", "executor", "attester")

# How much is read of a file that is too large, or of frontmatter that is broken.
_SALVAGE_LENGTH = 64 * 1024
# The opening fence stands above the YAML, so the YAML's line 1 is the file's line 2.
_LINES_ABOVE_YAML = 1
_FIX_FOR: dict[ErrorKind, str] = {
    "syntax": "put the value in double quotes, or mend the line",
    "repeated key": "keep one",
    "past a limit": "simplify it",
}
# `key: value` lines at the top, perhaps after dashes, and up to dashes or a blank line.
_UNFENCED_KEYS = r"(?s)\s*+(?:-{2,}+\s*+)?(?P<keys>\w++:.*?)(?:\n--|\n[ \t\r]*\n|\Z)"
_CONCEPT_KEY = r"(?m)^(type|governance):"
# The ` #1` in `title: Fix for #12`. Someone who means a comment puts a space after the `#`.
_ACCIDENTAL_COMMENT = re.compile(r" #[^\s#]")


class _Head(NamedTuple):
    """What was read of a file's frontmatter, and what is wrong with it."""

    fields: Frontmatter
    problem: Problem | None = None
    cut_short: Problem | None = None


def parse_concept(concept_id: str, data: bytes) -> tuple[Concept, str]:
    """The concept in a file's bytes, and its body."""
    text, file_problem = _decode(data)
    if layout := layout_of(text):
        head = _read_fenced_head(text[layout.yaml_start : layout.yaml_end])
        body = text[layout.body_start :]
    else:
        body = text.removeprefix(BOM)
        head = _read_unfenced_head(body[:_SALVAGE_LENGTH])
    body_start = len(text) - len(body)
    spans = find_links(body, first_line=line_number(text, body_start))
    body_links = [span.link for span in spans if not is_external(span.link.href)]
    concept = Concept(
        id=concept_id,
        hash=hashlib.sha256(data).hexdigest(),
        fields=head.fields,
        links=body_links + _find_field_links(head.fields),
        claims="",
        wording="",
        problem=file_problem or head.problem,
        cut_short=head.cut_short,
    )
    return with_digests(concept, body, spans), body


def _decode(data: bytes) -> tuple[str, Problem | None]:
    """The file's text as far as it can be read, and the problem if it cannot be read exactly."""
    if len(data) > limits.CONCEPT_BYTES:
        message = f"it is over the limit of {limits.CONCEPT_BYTES:,} bytes; split it"
        return data[:_SALVAGE_LENGTH].decode(errors="replace"), Problem(1, message)
    text, bad_line = decode_utf8(data)
    if has_lone_returns(data):
        return text.replace("\r", "\n"), Problem(1, LONE_RETURNS)
    if bad_line:
        return text, Problem(bad_line, NOT_UTF8)
    return text, None


def _read_fenced_head(source: str) -> _Head:
    """Read the YAML between the fences, or salvage it if it does not parse."""
    try:
        root = _parse_fields(source)
    except YamlError as error:
        message = f"the frontmatter does not parse ({error}); {_FIX_FOR[error.kind]}"
        problem = Problem(error.line + _LINES_ABOVE_YAML, message)
        return _Head(salvage_fields(source[:_SALVAGE_LENGTH]), problem=problem)
    if root is None:
        return _Head({})
    return _Head(root.value, cut_short=_find_text_cut_short(source, root))


def _read_unfenced_head(text: str) -> _Head:
    """Salvage the keys at the top of a file whose fences are missing or misplaced."""
    match = re.match(_UNFENCED_KEYS, text)
    if match is None or not re.search(_CONCEPT_KEY, match["keys"]):
        return _Head({})
    problem = Problem(1, "frontmatter must open with --- on line 1 and close with ---")
    return _Head(salvage_fields(match["keys"]), problem=problem)


def _parse_fields(source: str) -> Node | None:
    root = parse_yaml(source)
    if root and not isinstance(root.value, dict):
        raise YamlError("it is not a list of `key: value` lines", line=1)
    return root


def _find_text_cut_short(source: str, root: Node) -> Problem | None:
    """The problem with an unquoted title or description that lost its end to a comment."""
    for key, (_, value) in root.pairs().items():
        if key not in ("title", "description") or value.style:
            continue
        if _ACCIDENTAL_COMMENT.match(source, value.end):
            message = f"the {key} ends at ' #', which starts a comment; put it in double quotes"
            return Problem(line_number(source, value.end) + _LINES_ABOVE_YAML, message)
    return None


def _find_field_links(fields: Frontmatter) -> list[Link]:
    """The links to concepts that the frontmatter holds."""
    links = []
    for key in PATH_FIELDS:
        for item in as_list(fields.get(key)):
            href = _href_in(item)
            names_concept = href.endswith(".md") or key == "superseded_by"
            if names_concept and not is_external(href):
                links.append(Link(href, kind=key, relation="", line=1))
    return links


def _href_in(item: object) -> str:
    """The path in an item that is either `a.md` or `{ resource: a.md }`."""
    if isinstance(item, dict):
        return as_text(item.get("resource"))
    return as_text(item)
