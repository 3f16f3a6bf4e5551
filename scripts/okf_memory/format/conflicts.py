"""Finding and resolving git's merge conflicts. One inside a code block is only an example."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.inline_marks import without_marks
from okf_memory.format.list_items import WRAPPED_LINE, item_text, split_into_items
from okf_memory.format.text import BOM, count_common_ends, line_end, line_start, lines_of

# A line of `=======`, or of `<<<<<<<`, `|||||||` or `>>>>>>>` and perhaps a label.
_MARKER = re.compile(
    r"^\ufeff?(?:(?P<sign>[<|>])(?P=sign){6}(?: [^\n]*)?|={7})\r?(?:\n|\Z)", re.MULTILINE
)

# Given our lines and their lines, it returns the lines that replace the conflict. A wrapped
# bullet counts as one line.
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


def _ours_then_theirs(ours: list[str], theirs: list[str]) -> list[str]:
    return without_twins(ours, theirs) + without_twins(theirs, ours)


def keep_both_sides(text: str, join: Join = _ours_then_theirs) -> str:
    """`text` with each conflict replaced by the lines of both sides, by default ours first."""
    pieces = []
    position = 0
    for found in _find_conflicts(text):
        conflict = _widen_to_whole_items(text, found, position)
        pieces.append(text[position : conflict.start])
        pieces += _join_sides(conflict, join)
        position = conflict.end
    return "".join(pieces) + text[position:]


def split_sides(text: str) -> tuple[str, str]:
    """`text` with each conflict settled our way, and with each settled their way."""
    ours = keep_both_sides(text, lambda our_lines, _: our_lines)
    theirs = keep_both_sides(text, lambda _, their_lines: their_lines)
    return ours, theirs


def _widen_to_whole_items(text: str, conflict: _Conflict, earliest: int) -> _Conflict:
    """The conflict with the lines of a wrapped bullet that git left outside, being common."""
    end = conflict.end
    while WRAPPED_LINE.match(text, end):
        end = line_end(text, end)
    after = text[conflict.end : end]
    sides = [conflict.ours + after, conflict.theirs + after]
    start = conflict.start
    starts_inside_item = any(WRAPPED_LINE.match(side) for side in sides)
    while starts_inside_item and start > earliest:
        start = line_start(text, start - 1)
        starts_inside_item = bool(WRAPPED_LINE.match(text, start))
    before = text[start : conflict.start]
    ours, theirs = sides
    return _Conflict(start, end, before + ours, before + theirs)


def _join_sides(conflict: _Conflict, join: Join) -> list[str]:
    ours = split_into_items(lines_of(conflict.ours))
    theirs = split_into_items(lines_of(conflict.theirs))
    # With the diff3 style, lines common to both sides open and close each of them.
    same_at_start, same_at_end = count_common_ends(ours, theirs)
    our_end = len(ours) - same_at_end
    their_end = len(theirs) - same_at_end
    joined = join(ours[same_at_start:our_end], theirs[same_at_start:their_end])
    return ours[:same_at_start] + joined + ours[our_end:]


def without_twins(side: list[str], other_side: list[str]) -> list[str]:
    """`side` without the `*` bullets that `other_side` has too, with a formatter's `-`."""
    formatted = {_bare_wording(item) for item in other_side if item.startswith("- ")}
    kept = []
    for item in side:
        has_twin = item.startswith("* ") and _bare_wording(item) in formatted
        if not has_twin:
            kept.append(item)
    return kept


def _bare_wording(item: str) -> str:
    return without_marks(item_text(item) or "")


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
