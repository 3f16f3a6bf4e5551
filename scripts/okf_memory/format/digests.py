"""The two digests of a concept's text: of its claims, and of its wording.

Users' baselines and verifications store these, so a change to either needs a new format version.
"""

import re

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import Concept
from okf_memory.format.links import Span, is_external, related_section
from okf_memory.format.text import apply_edits, short_hash

_INLINE_LINK = r"\[(?P<text>[^\[\]]*+)\]\([^()\n]*+\)"
# The first line of a section, which is its heading, or a bullet that has a link.
_HEADING_OR_LINKED_BULLET = r"(?m)\A.*|^[-*+] .*\]\(.*"


def with_digests(concept: Concept, body: str, links: list[Span]) -> Concept:
    """`concept` with its `claims` and `wording` filled in. `links` are those in its body."""
    prose = _without_local_targets(body, links)
    statements = _without_link_marks(without_relations(prose))
    claims = _digest(concept.description, statements)
    wording = _digest(concept.text("title"), concept.governance, claims, prose)
    return concept._replace(claims=claims, wording=wording)


def _without_local_targets(body: str, links: list[Span]) -> str:
    """`body` with `[a](a.md)` cut to `[a]()`, since repairing a link changes no claim."""
    removals = [(span.start, span.end, "") for span in links if not is_external(span.link.href)]
    return apply_edits(body, removals)


def _without_link_marks(prose: str) -> str:
    """`prose` with `[a]()` cut to `a`, since making a word a link changes no claim either."""
    if "](" not in prose:
        return prose
    return re.sub(_INLINE_LINK, r"\g<text>", prose)


def without_relations(prose: str, lines: str = _HEADING_OR_LINKED_BULLET) -> str:
    """`prose` without what `relate` adds: the Related heading, and the links listed below it."""
    # Finding code blocks is slow, so first see whether there can be such a section at all.
    if related_section(prose) is None:
        return prose
    section = related_section(without_code_blocks(prose))
    if section is None:
        return prose
    start, end = section
    other_text = re.sub(lines, "", prose[start:end])
    return prose[:start] + other_text + prose[end:]


def _digest(*parts: str) -> str:
    """One digest of all the parts. Wrapping or indenting their text does not change it."""
    flattened = [" ".join(part.split()) for part in parts]
    return short_hash("\0".join(flattened))
