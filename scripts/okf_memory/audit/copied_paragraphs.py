"""Paragraphs that were copied from one concept to another."""

import hashlib
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.findings import Finding

_SHORTEST_PARAGRAPH_CHARACTERS = 120
_OPENING_CHARACTERS = 70
_KEY_BYTES = 7
_BLANK_LINE = r"(\n[^\S\n]*+(?=\n))"
# A heading, or a line that opens with a link, such as "1. [Title](page.md)".
_NOT_PROSE = re.compile(r"\n(?:#|[^\w\n]*(?:\d+[^\w\n]+)?\[).*")
_WHITESPACE = string.whitespace.encode()


class _Paragraph(NamedTuple):
    text: ConceptText
    offset: int  # in the body
    prose: str


def paragraph_keys(text: ConceptText) -> list[int]:
    """For each long paragraph, a digest of it without its spaces."""
    keys = []
    for paragraph in _long_paragraphs(text):
        unspaced = paragraph.prose.encode(errors="replace").translate(None, _WHITESPACE)
        keys.append(int.from_bytes(hashlib.sha256(unspaced).digest()[:_KEY_BYTES]))
    return keys


def copied_paragraph_findings(keys: dict[ConceptText, list[int]]) -> Iterator[Finding]:
    """Findings on paragraphs that are in exactly two concepts. One in more is a template."""
    texts_by_key: defaultdict[int, list[ConceptText]] = defaultdict(list)
    for text, own_keys in keys.items():
        for key in dict.fromkeys(own_keys):
            texts_by_key[key].append(text)
    paragraphs_of = cache(_long_paragraphs)
    for key, texts in texts_by_key.items():
        if len(texts) == 2:
            one, other = (paragraphs_of(text)[keys[text].index(key)] for text in texts)
            words = " ".join(one.prose.split())
            if len(words) >= _SHORTEST_PARAGRAPH_CHARACTERS:
                yield _finding(one, other, words[:_OPENING_CHARACTERS])


def _long_paragraphs(text: ConceptText) -> list[_Paragraph]:
    paragraphs = []
    offset = 0
    # Every piece starts with a line feed, so its offset here is that of its first line in the body.
    for piece in re.split(_BLANK_LINE, f"\n{text.prose}"):
        if len(piece) > _SHORTEST_PARAGRAPH_CHARACTERS:
            prose = _NOT_PROSE.sub("", piece)
            if len(prose) > _SHORTEST_PARAGRAPH_CHARACTERS:
                paragraphs.append(_Paragraph(text, offset, prose))
        offset += len(piece)
    return paragraphs


def _finding(one: _Paragraph, other: _Paragraph, opening: str) -> Finding:
    other_path = other.text.concept.path
    message = f'repeats {other_path}:{other.text.line_at(other.offset)}: "{opening}…"'
    fix = "keep it in one, and link to that"
    line = one.text.line_at(one.offset)
    return Finding(rules.DUPLICATE, message, one.text.concept.path, line, fix, subject=other_path)
