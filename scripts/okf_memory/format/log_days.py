"""Putting a log's days in order again after git has kept both sides of a merge.

Only lines in okf's own form are moved, and as few as will do: to git, a moved line is a new one,
which the next merge may repeat.
"""

import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.list_items import item_text, split_into_items
from okf_memory.format.list_style import style_of
from okf_memory.format.log_file import HEADER, with_listings
from okf_memory.format.text import lines_of, split_bom

_OUR_HEADING = r"##\s+(?P<day>\d{4}-\d\d-\d\d)\s*"
_OUR_LINE = r"\*\*\w+\*\* \\?\[(?P<at>(?P<day>\d{4}-\d\d-\d\d)T[\d:]+Z)"


class _OurLine(NamedTuple):
    at: str
    day: str
    block: int  # its place among the log's blocks
    heading: int  # that of the day's heading above it


def with_days_in_order(text: str) -> str:
    """The log with one title, and each of our lines under one heading for its day, newest first."""
    bom, log = split_bom(text)
    if without_code_blocks(log) != log:
        return text  # a line there may be an example
    blocks = split_into_items(lines_of(log))
    _drop_repeated_title(blocks)
    day_by_heading, our_lines = _read_blocks(blocks)
    disturbed_days = _disturbed_days(day_by_heading, our_lines)
    if not disturbed_days:
        _sort_within_days(blocks, our_lines)
        return bom + "".join(blocks)

    style = style_of(log)
    oldest = min(disturbed_days)
    moved = [line for line in our_lines if line.day >= oldest]
    items_by_day: dict[str, list[str]] = {}
    for line in sorted(moved, key=lambda line: line.at, reverse=True):
        items_by_day.setdefault(line.day, []).append(blocks[line.block].rstrip() + style.newline)
        blocks[line.block] = ""
    for heading, day in day_by_heading.items():
        if day >= oldest:
            _drop_if_empty(blocks, heading)
    listings = {day: style.between_items.join(items) for day, items in items_by_day.items()}
    rest = "".join(blocks).rstrip() + style.newline
    blocks = split_into_items(lines_of(with_listings(rest, listings, style)))
    _, our_lines = _read_blocks(blocks)
    _sort_within_days(blocks, our_lines)  # the older days
    return bom + "".join(blocks)


def _sort_within_days(blocks: list[str], our_lines: list[_OurLine]) -> None:
    """Let our lines under each heading swap places, newest first. Other lines keep theirs."""
    for _, group in groupby(our_lines, key=lambda line: line.heading):
        places = list(group)
        newest_first = sorted(places, key=lambda line: line.at, reverse=True)
        texts = [blocks[line.block].rstrip() for line in newest_first]
        for place, text in zip(places, texts, strict=True):
            old = blocks[place.block]
            blocks[place.block] = text + old[len(old.rstrip()) :]


def _drop_repeated_title(blocks: list[str]) -> None:
    titles = [number for number, block in enumerate(blocks) if block.strip() == HEADER.strip()]
    for number in titles[1:]:
        blocks[number] = ""


def _read_blocks(blocks: list[str]) -> tuple[dict[int, str], list[_OurLine]]:
    """The day of each heading in our form, by its place, and the lines in our form."""
    day_by_heading = {}
    our_lines = []
    heading = None
    for number, block in enumerate(blocks):
        if match := re.fullmatch(_OUR_HEADING, block):
            heading = number
            day_by_heading[number] = match["day"]
        elif block.startswith("#"):
            heading = None
        elif heading is not None and (match := re.match(_OUR_LINE, item_text(block) or "")):
            our_lines.append(_OurLine(match["at"], match["day"], number, heading))
    return day_by_heading, our_lines


def _disturbed_days(day_by_heading: dict[int, str], our_lines: list[_OurLine]) -> set[str]:
    """The days that have our lines under two headings, under another's, or above a later day."""
    days: set[str] = set()
    heading_counts = Counter(day_by_heading.values())
    previous_day = ""
    for line in our_lines:
        day_above = day_by_heading[line.heading]
        if day_above != line.day or heading_counts[line.day] > 1:
            days.update((line.day, day_above))
        if previous_day and previous_day < line.day:
            days.add(previous_day)
        previous_day = line.day
    return days


def _drop_if_empty(blocks: list[str], heading: int) -> None:
    """Take out a heading, with the blank lines below it, if nothing else is left there."""
    end = heading + 1
    while end < len(blocks) and not blocks[end].strip():
        end += 1
    if end == len(blocks) or blocks[end].startswith(("# ", "## ")):
        blocks[heading:end] = [""] * (end - heading)
