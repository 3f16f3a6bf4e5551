"""The differences between two texts, in hunks that are small enough to rank and to show whole."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

_CONTEXT_LINES = 2
# A change of more lines than this is cut into hunks of a few lines from each side.
_MOST_CHANGED_LINES = 16
_LINES_IN_PIECE = 3
_WIDTH = 200
# A longer line, as in minified code, is compared piece by piece. A piece ends where the text says,
# if it can, so that one edit does not shift all the later ones.
_PIECE = r".{0,120}?(?:[;}]+|[.!?] |$)|.{1,120}?,|.{1,120}\b|.{1,120}"
# difflib can take quadratic time, so it gets no more pairs of lines than this at once.
_MOST_PAIRS = 250_000
_MOST_LINES_TO_HEADING = 200


class Line(NamedTuple):
    number: int  # the pieces of a long line share one
    text: str


class Row(NamedTuple):
    sign: str  # "-", "+", or " " for a line that stays
    line: Line


class Hunk(NamedTuple):
    old_start: int
    new_start: int
    heading: str  # the line that it is nested under, such as a function's first
    rows: list[Row]


def lines_of(text: str, first_number: int = 1) -> list[Line]:
    lines = []
    for number, line in enumerate(map(str.rstrip, text.splitlines()), start=first_number):
        if len(line) <= _WIDTH:
            lines.append(Line(number, line))
        else:
            lines += [Line(number, f"…{piece}…") for piece in re.findall(_PIECE, line) if piece]
    return lines


def hunks_between(old: list[Line], new: list[Line]) -> list[Hunk]:
    """A hunk for each change, in order. No line is in two of them."""
    changes = list(_changes([line.text for line in old], [line.text for line in new]))
    hunks = []
    shown_up_to = 0
    for position, (removed, added) in enumerate(changes):
        next_start = len(old)
        if position + 1 < len(changes):
            next_start = changes[position + 1][0].start
        before = old[max(removed.start - _CONTEXT_LINES, shown_up_to) : removed.start]
        shown_up_to = min(removed.stop + _CONTEXT_LINES, next_start)
        rows = [Row(" ", line) for line in before]
        rows += [Row("-", old[index]) for index in removed]
        rows += [Row("+", new[index]) for index in added]
        rows += [Row(" ", line) for line in old[removed.stop : shown_up_to]]
        if added:
            heading = _heading_of(new, added.start)
        else:
            heading = _heading_of(old, removed.start)
        old_start = _number_at(old, removed.start - len(before))
        hunks.append(Hunk(old_start, _number_at(new, added.start - len(before)), heading, rows))
    return hunks


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    """The places of the lines that each change removes and adds."""
    anchors = [(-1, -1), (len(old), len(new))]
    if len(old) * len(new) > _MOST_PAIRS:
        anchors[1:1] = _unique_lines_in_order(old, new)
    for (old_from, new_from), (old_to, new_to) in pairwise(anchors):
        removed, added = range(old_from + 1, old_to), range(new_from + 1, new_to)
        while removed and added and old[removed[0]] == new[added[0]]:
            removed, added = removed[1:], added[1:]
        while removed and added and old[removed[-1]] == new[added[-1]]:
            removed, added = removed[:-1], added[:-1]
        if not 0 < len(removed) * len(added) <= _MOST_PAIRS:
            yield from _in_pieces(removed, added)
            continue
        matcher = SequenceMatcher(None, [old[at] for at in removed], [new[at] for at in added])
        for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if kind != "equal":
                yield from _in_pieces(removed[old_start:old_end], added[new_start:new_end])


def _unique_lines_in_order(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The places of as many lines as can be that each text has once, and in the same order."""
    old_counts, new_counts = Counter(old), Counter(new)
    place_in_new = {text: place for place, text in enumerate(new) if new_counts[text] == 1}
    ends: list[tuple[int, int]] = []  # the last pair of the best run of each length
    previous: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for place, text in enumerate(old):
        if old_counts[text] == 1 and text in place_in_new:
            pair = (place, place_in_new[text])
            length = bisect_left(ends, pair[1], key=lambda end: end[1])
            previous[pair] = ends[max(length - 1, 0) : length]
            ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and previous[run[-1]]:
        run += previous[run[-1]]
    return run[::-1]


def _in_pieces(removed: range, added: range) -> Iterator[tuple[range, range]]:
    """A change whole, or if it is large, each few old lines with the new ones at the same depth."""
    count = 1
    if len(removed) + len(added) > _MOST_CHANGED_LINES:
        count = max(len(removed), len(added)) // _LINES_IN_PIECE
    if removed or added:
        for piece in range(count):
            yield _piece_of(removed, piece, count), _piece_of(added, piece, count)


def _piece_of(places: range, piece: int, count: int) -> range:
    return places[len(places) * piece // count : len(places) * (piece + 1) // count]


def _number_at(lines: list[Line], place: int) -> int:
    if not lines:
        return 0
    return lines[min(max(place, 0), len(lines) - 1)].number


def _heading_of(lines: list[Line], place: int) -> str:
    """The nearest line above `place` that is indented less, and opens a named thing."""
    depth = _indent_of(lines[place].text)
    for _, text in reversed(lines[max(place - _MOST_LINES_TO_HEADING, 0) : place]):
        if not depth:
            break
        if _indent_of(text) < depth and re.match(r"(?!…).*\w", text):
            if not re.match(r"\W*(if|else|elif|for|while|try|except|catch|with|case)\b", text):
                return text.strip()
            depth = _indent_of(text)
    return ""


def _indent_of(text: str) -> int:
    return len(text) - len(text.lstrip())
