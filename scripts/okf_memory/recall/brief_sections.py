"""Fitting a section of the brief: whole sentences for its first concepts, and names for others."""

import re
from typing import NamedTuple

from okf_memory.format.text import one_line
from okf_memory.recall.quoting import escape_tags, headline
from okf_memory.store.bundle import ScopedConcept

_NAMES_TITLE = "By name only:"
_SHARE_FOR_NAMES = 0.55  # of a section's room, at most
_NAME_WIDTH = 200
_TITLE_WIDTH = 60


class FittedSection(NamedTuple):
    lines: list[str]
    left_out: list[ScopedConcept]


def fit_section(concepts: list[ScopedConcept], room: int, *, with_refs: bool) -> FittedSection:
    """Lines of at most `room` characters for the concepts, which come most important first."""
    most_for_names = int(room * _SHARE_FOR_NAMES)
    lines: list[str] = []
    for position, scoped in enumerate(concepts):
        # Escaped now, as that makes a line longer.
        line = escape_tags(headline(*scoped, with_refs=with_refs))
        left = room - room_taken_by([line])
        may_yield = left < most_for_names and not (with_refs and is_general_rule(scoped))
        if may_yield and _names_of(concepts[position + 1 :], left).left_out:
            break
        if left < 0:
            break
        lines.append(line)
        room = left
    names = _names_of(concepts[len(lines) :], room)
    return FittedSection(lines + names.lines, names.left_out)


def is_general_rule(scoped: ScopedConcept) -> bool:
    """No hook brings a rule that names no file, so the brief is its only way to the agent."""
    _, concept = scoped
    return concept.governance != "context" and not concept.refs


def room_taken_by(lines: list[str]) -> int:
    return sum(len(line) + len("\n") for line in lines)


def _names_of(concepts: list[ScopedConcept], room: int) -> FittedSection:
    """As many as fit, in a line for each folder: "- traps/: slow-clock, dns (Lookups hang)"."""
    room -= room_taken_by([_NAMES_TITLE])
    line_by_folder: dict[str, str] = {}
    count = 0
    for bundle, concept in concepts:
        address = escape_tags(one_line(bundle.address(concept.id), _NAME_WIDTH))
        folder, slash, name = address.rpartition("/")
        if _title_says_more(concept.title, name):
            name += f" ({escape_tags(one_line(concept.title, _TITLE_WIDTH))})"
        if folder in line_by_folder:
            addition = f", {name}"
        elif slash:
            addition = f"\n- {folder}/: {name}"
        else:
            addition = f"\n- {name}"
        room -= len(addition)
        if room < 0:
            break
        line_by_folder[folder] = line_by_folder.get(folder, "") + addition
        count += 1
    if not count:
        return FittedSection([], concepts)
    lines = [line.removeprefix("\n") for line in line_by_folder.values()]
    return FittedSection([_NAMES_TITLE, *lines], concepts[count:])


def _title_says_more(title: str, name: str) -> bool:
    """A name of two words or more, such as `webhook-retries`, serves as its own title."""
    name_words = re.findall(r"[^\W\d_]{2,}", name.lower())
    return len(name_words) < 2 and title.lower() != name.lower()
