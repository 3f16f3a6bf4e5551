"""Finding and resolving git's merge conflicts. One inside a code block is only an example."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.text import BOM, count_common_ends, lines_of

# A line of `=======`, or of `<<<<<<<`, `|||||||` or `>>>>>>>` and perhaps a label.
_MARKER = re.compile(
    r"^\ufeff?(?:(?P<sign>[<|>])(?P=sign){6}(?: [^\n]*)?|={7})\r?(?:\n|\Z)", re.MULTILINE
)

# Given our lines and their lines, it returns the lines that replace the conflict.
Join = Callable[[list[str], list[str]], list[str]]


class _Conflict(NamedTuple):
    start: int
    end: int
    ours: str
    theirs: str


def first_conflict(text: str) -> int | None:
    """The offset of the first conflict, or None if there is none."""
    for conflict in _find_conflicts(text):
        return conflict.start
    return None


def keep_both_sides(text: str, join: Join = operator.add) -> str:
    """`text` with each conflict replaced by the lines of both sides, by default ours first."""
    pieces = []
    position = 0
    for conflict in _find_conflicts(text):
        pieces.append(text[position : conflict.start])
        pieces += _join_sides(conflict, join)
        position = conflict.end
    return "".join(pieces) + text[position:]


def split_sides(text: str) -> tuple[str, str]:
    """`text` with each conflict settled our way, and with each settled their way."""
    ours = keep_both_sides(text, lambda our_lines, _: our_lines)
    theirs = keep_both_sides(text, lambda _, their_lines: their_lines)
    return ours, theirs


def _join_sides(conflict: _Conflict, join: Join) -> list[str]:
    ours = lines_of(conflict.ours)
    theirs = lines_of(conflict.theirs)
    # With the diff3 style, lines common to both sides open and close each of them.
    same_at_start, same_at_end = count_common_ends(ours, theirs)
    our_end = len(ours) - same_at_end
    their_end = len(theirs) - same_at_end
    joined = join(ours[same_at_start:our_end], theirs[same_at_start:their_end])
    return ours[:same_at_start] + joined + ours[our_end:]


def _find_conflicts(text: str) -> Iterator[_Conflict]:
    if ">>>>>>>" not in text:
        return
    prose = without_code_blocks(text)
    # The markers so far of the conflict that is open, by their sign.
    markers: dict[str, re.Match[str]] = {}
    for marker in _MARKER.finditer(text):
        sign = marker["sign"] or "="
        if sign == "<":
            markers = {}
            is_in_code_block = prose[marker.start()] == " "
            if not is_in_code_block:
                markers[sign] = marker
        elif sign == ">" and "=" in markers:
            yield _read_conflict(text, markers, closing=marker)
            markers = {}
        elif markers and "=" not in markers:
            markers.setdefault(sign, marker)


def _read_conflict(
    text: str, markers: dict[str, re.Match[str]], closing: re.Match[str]
) -> _Conflict:
    opening = markers["<"]
    middle = markers["="]
    # With the diff3 style, our side ends at `|||||||`, where the common ancestor's text starts.
    after_ours = markers.get("|", middle)
    start = opening.start()
    if opening[0].startswith(BOM):
        start += len(BOM)
    return _Conflict(
        start=start,
        end=closing.end(),
        ours=text[opening.end() : after_ours.start()],
        theirs=text[middle.end() : closing.start()],
    )
