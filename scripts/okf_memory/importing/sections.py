"""Cutting a Markdown text into sections, each of which will become a concept.

A section's *trail* is its heading, after those of the sections that it was cut from. Written out,
it reads "Testing > Fixtures".
"""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from okf_memory.format.outline import Heading, headings_of
from okf_memory.importing.compared_lines import prose_lines

TRAIL_SEPARATOR = " > "

_LONG_SECTION_LINES = 60
# A line that says nothing itself: an include such as "@AGENTS.md", or a horizontal rule.
_FILLER_LINE = r"@\S+|[-=*_ ]+"


class Section(NamedTuple):
    trail: tuple[str, ...]
    text: str


class _Part(NamedTuple):
    """A heading with the lines under it, or the whole text."""

    trail: tuple[str, ...]
    level: int  # of its heading; 0 for the whole text
    start: int
    end: int  # the line after its last
    subheadings: list[Heading]  # at any depth
    is_title: bool = False  # whether its heading is the text's only one of level 1


def cut_into_sections(text: str, known_trails: Collection[str]) -> list[Section]:
    """The sections of `text`, which is cut at its top headings, and long sections at theirs.

    `known_trails` are those of an earlier import. Its cuts are kept, however the lengths change.
    """
    lines = text.split("\n")
    whole = _Part(trail=(), level=0, start=0, end=len(lines), subheadings=headings_of(text))
    sections = []
    # A heading with nothing under it is carried over to the next section.
    carried = ""
    for part in _cut(whole, known_trails):
        carried += "\n".join(lines[part.start : part.end]) + "\n"
        if _says_something(carried):
            sections.append(Section(part.trail, carried.strip("\n")))
            carried = ""
    if sections and carried.strip():
        last = sections.pop()
        sections.append(Section(last.trail, f"{last.text}\n\n{carried.rstrip()}"))
    return sections


def _says_something(text: str) -> bool:
    return any(not re.fullmatch(_FILLER_LINE, line) for line in prose_lines(text))


def _cut(part: _Part, known_trails: Collection[str]) -> Iterator[_Part]:
    """Either `part` whole, or its opening lines and then the pieces of each of its children."""
    if not part.subheadings or not _should_cut(part, known_trails):
        yield part
        return
    yield part._replace(end=part.subheadings[0].start, subheadings=[])
    for child in _children_of(part):
        yield from _cut(child, known_trails)


def _should_cut(part: _Part, known_trails: Collection[str]) -> bool:
    if part.level <= 1:
        return True
    trail = TRAIL_SEPARATOR.join(part.trail)
    was_cut = any(known.startswith(trail + TRAIL_SEPARATOR) for known in known_trails)
    if was_cut:
        return True
    was_kept_whole = trail in known_trails
    return not was_kept_whole and part.end - part.start > _LONG_SECTION_LINES


def _children_of(parent: _Part) -> Iterator[_Part]:
    """The parts directly under `parent`."""
    headings = parent.subheadings
    has_one_top_heading = sum(heading.level == 1 for heading in headings) == 1
    trail = parent.trail
    if parent.is_title:
        # A file's title says nothing of a section.
        trail = ()
    for position, next_position in pairwise([*_child_positions(headings), len(headings)]):
        heading = headings[position]
        end = parent.end
        if next_position < len(headings):
            end = headings[next_position].start
        yield _Part(
            trail=(*trail, heading.text),
            level=heading.level,
            start=heading.start,
            end=end,
            subheadings=headings[position + 1 : next_position],
            is_title=heading.level == 1 and has_one_top_heading,
        )


def _child_positions(headings: list[Heading]) -> list[int]:
    """The positions of the headings that are not under an earlier one in the list."""
    positions = []
    child_level = None
    for position, heading in enumerate(headings):
        if child_level is None or heading.level <= child_level:
            positions.append(position)
            child_level = heading.level
    return positions
