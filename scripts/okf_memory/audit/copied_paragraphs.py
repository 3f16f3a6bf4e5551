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
from okf_memory.store.memo import Memo

_SHORTEST_PARAGRAPH_CHARACTERS = 120
_OPENING_CHARACTERS = 70
_KEY_BYTES = 7
_MEMO_KEY = "copied paragraphs"
_BLANK_LINE = r"(\n[^\S\n]*+(?=\n))"
# A heading, or a line that opens with a link, such as "1. [Title](page.md)".
_NOT_PROSE = re.compile(r"\n(?:#|[^\w\n]*(?:\d+[^\w\n]+)?\[).*")
_WHITESPACE = string.whitespace.encode()

_Copy = tuple[int, int, str]  # a paragraph's line in each of two files, and its opening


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


def copied_paragraph_findings(keys: dict[ConceptText, list[int]], memo: Memo) -> Iterator[Finding]:
    """Findings on paragraphs that are in exactly two concepts. One in more is a template."""
    texts_by_key: defaultdict[int, list[ConceptText]] = defaultdict(list)
    for text, own_keys in keys.items():
        for key in dict.fromkeys(own_keys):
            texts_by_key[key].append(text)
    paragraphs_of = cache(_long_paragraphs)
    # Finding a paragraph again takes a parse, so that is remembered until either concept changes.
    known = memo.get(_MEMO_KEY) or {}
    copies: dict[str, _Copy | None] = {}
    for key, texts in texts_by_key.items():
        if len(texts) != 2:
            continue
        one, other = (text.concept for text in texts)
        name = f"{key} {one.hash} {other.hash}"
        if name in known:
            copies[name] = known[name]
        else:
            copies[name] = _copy_of(*(paragraphs_of(t)[keys[t].index(key)] for t in texts))
        if copy := copies[name]:
            yield _finding(one.path, other.path, copy)
    memo.put(_MEMO_KEY, copies)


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


def _copy_of(one: _Paragraph, other: _Paragraph) -> _Copy | None:
    """None if the paragraph is long only for its spaces."""
    words = " ".join(one.prose.split())
    if len(words) < _SHORTEST_PARAGRAPH_CHARACTERS:
        return None
    opening = words[:_OPENING_CHARACTERS]
    return one.text.line_at(one.offset), other.text.line_at(other.offset), opening


def _finding(path: str, other_path: str, copy: _Copy) -> Finding:
    line, other_line, opening = copy
    message = f'repeats {other_path}:{other_line}: "{opening}…"'
    fix = "keep it in one, and link to that"
    return Finding(rules.DUPLICATE, message, path, line, fix, subject=other_path)
