"""Paragraphs that were copied from one concept to another."""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.findings import Finding

_SHORTEST_PARAGRAPH_CHARACTERS = 120
_OPENING_CHARACTERS = 70
_BLANK_LINE = r"(\n[^\S\n]*+(?=\n))"
# A heading, or a line that opens with a link, such as "1. [Title](page.md)".
_NOT_PROSE = re.compile(r"\n(?:#|[^\w\n]*(?:\d+[^\w\n]+)?\[).*")
_WHITESPACE = string.whitespace.encode()


class _Paragraph(NamedTuple):
    text: ConceptText
    offset: int  # in the body
    prose: str


def copied_paragraph_findings(texts: list[ConceptText]) -> Iterator[Finding]:
    """Findings on paragraphs that are in exactly two concepts. One in more is a template."""
    # By the hash of a paragraph without its spaces, its first copy in each concept.
    copies_by_hash: dict[int, list[_Paragraph]] = {}
    for text in texts:
        for paragraph in _long_paragraphs(text):
            unspaced = paragraph.prose.encode(errors="replace").translate(None, _WHITESPACE)
            copies = copies_by_hash.setdefault(hash(unspaced), [])
            if not copies or copies[-1].text is not text:
                copies.append(paragraph)
    for copies in copies_by_hash.values():
        if len(copies) == 2:
            one, other = copies
            words = " ".join(one.prose.split())
            if len(words) >= _SHORTEST_PARAGRAPH_CHARACTERS:
                yield _finding(one, other, words[:_OPENING_CHARACTERS])


def _long_paragraphs(text: ConceptText) -> Iterator[_Paragraph]:
    offset = 0
    # Every piece starts with a line feed, so its offset here is that of its first line in the body.
    for piece in re.split(_BLANK_LINE, f"\n{text.prose}"):
        if len(piece) > _SHORTEST_PARAGRAPH_CHARACTERS:
            prose = _NOT_PROSE.sub("", piece)
            if len(prose) > _SHORTEST_PARAGRAPH_CHARACTERS:
                yield _Paragraph(text, offset, prose)
        offset += len(piece)


def _finding(one: _Paragraph, other: _Paragraph, opening: str) -> Finding:
    other_path = other.text.concept.path
    message = f'repeats {other_path}:{other.text.line_at(other.offset)}: "{opening}…"'
    fix = "keep it in one, and link to that"
    line = one.text.line_at(one.offset)
    return Finding(rules.DUPLICATE, message, one.text.concept.path, line, fix, subject=other_path)
