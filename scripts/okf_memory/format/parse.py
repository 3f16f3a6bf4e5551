"""Parsing a file's bytes into a concept. A flaw becomes a Problem, never an exception."""

import hashlib
import re
from typing import NamedTuple

from okf_memory import limits
from okf_memory.format.concept import Concept, Frontmatter, Link, Problem, as_list, as_text
from okf_memory.format.conflicts import first_conflict, split_sides
from okf_memory.format.digests import with_digests
from okf_memory.format.frontmatter_block import layout_of
from okf_memory.format.links import find_links, is_external
from okf_memory.format.refs import is_exclusion
from okf_memory.format.salvage import salvage_fields
from okf_memory.format.slips import (
    read_as_meant,
    restore_backslashes,
    slips_in_refs,
    unquoted_exclusions,
)
from okf_memory.format.stray_frontmatter import find_stray_fields
from okf_memory.format.text import (
    BOM,
    LONE_RETURNS,
    MISNAMED,
    NOT_UTF8,
    decode_any,
    decode_utf8,
    has_lone_returns,
    line_number,
    line_or_empty,
)
from okf_memory.format.yaml_nodes import ErrorKind, Node, YamlError, parse_yaml

# The frontmatter keys whose paths count as links.
PATH_FIELDS = ("superseded_by", "resource", "computation", "sources", "executor", "attester")

# How much is read of a file that is too large, or of frontmatter that is broken.
SALVAGE_LENGTH = 64 * 1024
# The opening fence stands above the YAML, so the YAML's line 1 is the file's line 2.
_LINES_ABOVE_YAML = 1
_FIX_FOR: dict[ErrorKind, str] = {
    "syntax": "put the value in double quotes, or mend the line",
    "repeated key": "keep one",
    "past a limit": "simplify it",
}
_FIX_IN_CHECK: dict[ErrorKind, str] = {
    **_FIX_FOR,
    "syntax": "put each pattern and example in single quotes, and line up the keys of a check",
    "repeated key": "start each check with a dash",
}
_ODD_INDENT = r" *[\t\xa0]"
_LINE_OF_CHECK = r"^[ -].*\b(?:forbid\w*|require|change_with|example):|^x-okf-checks:.*\w"
# A control character that no text has, or what Git LFS leaves in place of a file.
_SIGN_OF_NO_TEXT = r"[\0-\x08]|\Aversion https://git-lfs"
# Markdown in any script has this much in spaces, line ends and marks.
_LEAST_ASCII_SHARE = 0.1
_BARE_EXCLUSION = r"(?m)(?:[\[,]|^ *-) *![\w.*/]"
# The ` #1` in `title: Fix for #12`. Someone who means a comment puts a space after the `#`.
_ACCIDENTAL_COMMENT = re.compile(r" #[^\s#]")


class _Head(NamedTuple):
    """What was read of a file's frontmatter, and what is wrong with it."""

    fields: Frontmatter
    problem: Problem | None = None
    cut_short: Problem | None = None
    slips: tuple[Problem, ...] = ()


def parse_file(path: str, data: bytes) -> tuple[Concept, str]:
    """As `parse_concept`, by the file's path. One such as `a.MD` counts only if it is a rule."""
    concept, body = parse_concept(path.removesuffix(".md"), data)
    if path.endswith(".md"):
        return concept, body
    misnamed = Problem(1, MISNAMED)
    concept = concept._replace(ending="", problem=concept.problem or misnamed)
    if concept.is_undecodable or (concept.governance != "context" and concept.refs):
        return concept, body
    left_out = concept._replace(fields={}, problem=None, slips=())
    if concept.type:
        return left_out._replace(slips=(misnamed,)), body
    return left_out, body


def parse_concept(concept_id: str, data: bytes) -> tuple[Concept, str]:
    """The concept in a file's bytes, and its body."""
    text, file_problem = decode_file(data)
    head, body = _read_head(text)
    if head.problem or not head.fields:
        head = _read_both_sides(text) or head
    is_undecodable = not head.fields and is_not_text(text[:SALVAGE_LENGTH], file_problem)
    if is_undecodable:
        file_problem = Problem(1, "it cannot be decoded; restore it, or save it as UTF-8 text")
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
        slips=head.slips,
        is_undecodable=is_undecodable,
    )
    return with_digests(concept, body, spans), body


def decode_file(data: bytes) -> tuple[str, Problem | None]:
    """The file's text as far as it can be read, and the problem if it cannot be read exactly."""
    if len(data) > limits.CONCEPT_BYTES:
        message = f"it is over the limit of {limits.CONCEPT_BYTES:,} bytes; split it"
        return decode_any(data[:SALVAGE_LENGTH]), Problem(1, message)
    text, bad_line = decode_utf8(data)
    problem = None
    # UTF-16 with no byte order mark can pass for UTF-8, but has a NUL in its first character.
    if bad_line or b"\0" in data[:2]:
        text = decode_any(data)
        problem = Problem(bad_line or 1, NOT_UTF8)
    if has_lone_returns(data):
        return text.replace("\r", "\n"), Problem(1, LONE_RETURNS)
    return text, problem


def is_not_text(text: str, file_problem: Problem | None) -> bool:
    """Whether the file is binary, encrypted or a stand-in, and not merely in a local encoding."""
    if re.search(_SIGN_OF_NO_TEXT, text):
        return True
    if file_problem is None or file_problem.message != NOT_UTF8:
        return False
    return len(text.encode("ascii", errors="ignore")) < len(text) * _LEAST_ASCII_SHARE


def _read_head(text: str) -> tuple[_Head, str]:
    """The frontmatter as it was meant, and the body."""
    if layout := layout_of(text):
        head = _read_fenced_head(text[layout.yaml_start : layout.yaml_end])
        body = text[layout.body_start :]
    else:
        body = text.removeprefix(BOM)
        head = _read_stray_head(body[:SALVAGE_LENGTH])
    fields, slips = read_as_meant(head.fields, text)
    slips += slips_in_refs(fields.get("code_refs"), _concept_with(fields).refs, text)
    return head._replace(fields=fields, slips=(*head.slips, *slips)), body


def _read_fenced_head(source: str) -> _Head:
    """Read the YAML between the fences, or salvage it if it does not parse."""
    try:
        root = _parse_fields(source)
    except YamlError as error:
        message = f"the frontmatter does not parse ({error}); {_fix_for(error, source)}"
        if re.search(_BARE_EXCLUSION, source):
            message += "; a ref that starts with ! needs quotes"
        problem = Problem(error.line + _LINES_ABOVE_YAML, message)
        return _Head(salvage_fields(source[:SALVAGE_LENGTH]), problem=problem)
    if root is None:
        return _Head({})
    if "\\" in source:
        restore_backslashes(source, root)
    slips = []
    for item in unquoted_exclusions(source, root):
        message = f"other YAML readers take {item.value} for a tag; put it in double quotes"
        slips.append(Problem(line_number(source, item.start) + _LINES_ABOVE_YAML, message))
    return _Head(root.value, cut_short=_find_text_cut_short(source, root), slips=tuple(slips))


def _fix_for(error: YamlError, source: str) -> str:
    line = line_or_empty(source.split("\n"), error.line - 1)
    if re.match(_ODD_INDENT, line):
        return "indent with plain spaces, not tabs or no-break spaces"
    # In a check, double quotes would make an escape of each backslash.
    if re.search(_LINE_OF_CHECK, line):
        return _FIX_IN_CHECK[error.kind]
    return _FIX_FOR[error.kind]


def _read_stray_head(text: str) -> _Head:
    """Salvage the keys at the top of a file whose fences are missing or misplaced."""
    fields = find_stray_fields(text)
    if not fields:
        return _Head({})
    return _Head(fields, Problem(1, "frontmatter must open with --- on line 1 and close with ---"))


def _read_both_sides(text: str) -> _Head | None:
    """The head of a hold with a merge conflict, in which what either side holds is held."""
    offset = first_conflict(text)
    if offset is None:
        return None
    sides = [_concept_with(_read_head(side)[0].fields) for side in split_sides(text)]
    holds = [side for side in sides if side.holds]
    if not holds or sides[0] == sides[1]:
        return None
    ours, theirs = (side.refs for side in sides)
    exclusions = [ref for ref in ours if is_exclusion(ref) and ref in theirs]
    refs = [ref for ref in ours + theirs if not is_exclusion(ref)]
    fields = {**holds[0].fields, "code_refs": list(dict.fromkeys(exclusions + refs))}
    problem = Problem(line_number(text, offset), "the frontmatter is in conflict; resolve it")
    return _Head(fields, problem)


def _concept_with(fields: Frontmatter) -> Concept:
    """A concept of these fields alone, to ask what they mean."""
    return Concept(id="", hash="", fields=fields, links=[], claims="", wording="")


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
