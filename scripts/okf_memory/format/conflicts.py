"""Git's conflict markers. Those shown inside a Markdown code block are only examples."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.text import BOM, common_length, lines_of

_MARKER = re.compile(r"^\ufeff?(?:([<|>])\1{6}(?: [^\n]*)?|={7})\r?(?:\n|\Z)", re.MULTILINE)

Join = Callable[[list[str], list[str]], list[str]]


class _Conflict(NamedTuple):
    start: int
    end: int
    ours: str
    theirs: str


def first_conflict(text: str) -> int | None:
    """The offset of the first conflict."""
    return next((conflict.start for conflict in _conflicts(text)), None)


def keep_both_sides(text: str, join: Join = lambda ours, theirs: ours + theirs) -> str:
    """Resolve each conflict by joining the lines of both sides."""
    pieces, position = [], 0
    for start, end, our_text, their_text in _conflicts(text):
        ours, theirs = lines_of(our_text), lines_of(their_text)
        # With the diff3 style, lines common to both sides open and close each of them.
        opening = common_length(ours, theirs)
        closing = common_length(ours[opening:][::-1], theirs[opening:][::-1])
        our_end, their_end = len(ours) - closing, len(theirs) - closing
        joined = join(ours[opening:our_end], theirs[opening:their_end])
        pieces += [text[position:start], *ours[:opening], *joined, *ours[our_end:]]
        position = end
    return "".join(pieces) + text[position:]


def _conflicts(text: str) -> Iterator[_Conflict]:
    if ">>>>>>>" not in text:
        return
    prose = without_code_blocks(text)
    seen: dict[str, re.Match[str]] = {}
    for marker in _MARKER.finditer(text):
        sign = marker[1] or "="
        if sign == "<":
            is_example = prose[marker.start()] == " "
            seen = {} if is_example else {sign: marker}
        elif sign == ">" and "=" in seen:
            opening, middle = seen["<"], seen["="]
            ours = text[opening.end() : seen.get("|", middle).start()]
            start = opening.start() + opening[0].startswith(BOM)
            yield _Conflict(start, marker.end(), ours, text[middle.end() : marker.start()])
            seen = {}
        elif seen and "=" not in seen:
            seen.setdefault(sign, marker)
