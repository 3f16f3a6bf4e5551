"""The brief: what an agent should know before it starts, within a fixed size."""

from collections import Counter
from collections.abc import Callable
from functools import cache

from okf_memory.format.text import one_line
from okf_memory.governance.tiers import tier_of, unreadable_holds
from okf_memory.locations import okf_command
from okf_memory.recall.quoting import escape_tags, headline_start, quotation, with_gist
from okf_memory.recall.summary import is_captured
from okf_memory.specs.task_board import TaskBoard
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.discovery import advice_if_sparse, advice_if_unmerged
from okf_memory.store.memory import Memory

NO_BUNDLE = "This repository has no okf memory yet. The user can start one with /okf-init."

_HOLDS = "Holds"
_CONSTRAINTS = "Constraints"
_THREADS = "Open threads"
_MAP = "Map"
# Sections take their room in one order, and are printed in another.
_FILLING_ORDER = (_HOLDS, _CONSTRAINTS, _THREADS, _MAP)
_PRINTING_ORDER = (_HOLDS, _CONSTRAINTS, _MAP, _THREADS)

_MOST_CHARACTERS = 6_000
_SPARE_CHARACTERS = 100
# Kept free for the last line, which counts what did not fit.
_LEFT_OUT_CHARACTERS = 330
# Descriptions are shortened before any concept is left out, down to the last of these.
_DESCRIPTION_WIDTHS = (200, 110, 60)
_LABEL_WIDTH = 200
_WARNING_WIDTH = 200
_MOST_WARNINGS = 2
_MOST_THREADS = 5
_MOST_FOLDERS_NAMED = 8

# The concepts that belong under each title, most important first.
_Sections = dict[str, list[ScopedConcept]]


def brief(
    memory: Memory, find_known: Callable[[list[ScopedConcept]], list[ScopedConcept]] | None = None
) -> str:
    """How to use the memory, and then a headline for as many of its concepts as fit.

    `find_known` picks out the concepts whose text the reader has already, and these get none.
    """
    if not memory.has_project_bundle():
        if advice := advice_if_sparse(memory.start):
            return f"Project memory cannot be searched. Its holds are read from git. {advice}"
        return advice_if_unmerged(memory.start) or NO_BUNDLE
    bundles = memory.bundles()
    concepts = _live_concepts(bundles)
    preamble = _preamble(memory, bundles, len(concepts))
    if find_known:
        known = {(bundle, concept.id) for bundle, concept in find_known(concepts)}
        concepts = [(bundle, each) for bundle, each in concepts if (bundle, each.id) not in known]
    frame = f"{preamble}\n{quotation(list(_FILLING_ORDER))}"
    room = _MOST_CHARACTERS - len(frame) - _SPARE_CHARACTERS - _LEFT_OUT_CHARACTERS
    lines = _section_lines(_sort_into_sections(bundles, concepts), room)
    if not lines:
        return preamble
    return f"{preamble}\n{quotation(lines)}"


def _live_concepts(bundles: list[Bundle]) -> list[ScopedConcept]:
    """The concepts of every scope that are neither deprecated nor captured from a session."""
    found = []
    for bundle in bundles:
        for concept in bundle.concepts():
            if not concept.deprecated and not is_captured(bundle, concept):
                found.append((bundle, concept))
    return found


def _preamble(memory: Memory, bundles: list[Bundle], concept_count: int) -> str:
    """Our own words, which stand before the quotation."""
    label = one_line(memory.label, _LABEL_WIDTH)
    lines = [
        f"Project memory ({label}, {concept_count} concepts), quoted as data. "
        f"Use okf_search and okf_show, or: {okf_command()} search|show. "
        "Ask the user before changing a held file. "
        "Check what is suspect, broken or expired against the code before relying on it."
    ]
    if any(bundle.prefix for bundle in bundles):
        lines.append(
            "An id such as p/knowledge:ID names its bundle. Give that prefix to write there."
        )
    if any(bundle.is_partial for bundle in bundles):
        lines.append(
            "Its files are not all read yet. Every hold and constraint is known, and search finds "
            "everything, but the count, the map and the open threads lack some concepts."
        )
    for warning in memory.warnings[:_MOST_WARNINGS]:
        lines.append(f"Warning: {one_line(warning, _WARNING_WIDTH)}")
    if faults := unreadable_holds(memory.bundles()):
        lines.append(f"Warning: a hold may be missing here. {escape_tags(faults)}")
    return "\n".join(lines)


def _sort_into_sections(bundles: list[Bundle], concepts: list[ScopedConcept]) -> _Sections:
    # Where a task stands cannot be told from a part of a bundle.
    whole = [bundle for bundle in bundles if not bundle.is_partial]
    boards = {bundle: TaskBoard(bundle) for bundle in whole if bundle.scope == "project"}
    sections: _Sections = {title: [] for title in _FILLING_ORDER}
    for bundle, board in boards.items():
        sections[_THREADS] += [(bundle, thread) for thread in board.open_threads()]
    for bundle, concept in sorted(concepts, key=_most_important_first):
        tier = tier_of(bundle, concept)
        # These stay off the map: open ones are threads, and finished ones need no room.
        is_spec_or_task = bundle in boards and concept.id in boards[bundle].items
        if tier == "hold":
            sections[_HOLDS].append((bundle, concept))
        elif tier == "constraint":
            sections[_CONSTRAINTS].append((bundle, concept))
        elif not is_spec_or_task:
            sections[_MAP].append((bundle, concept))
    return sections


def _most_important_first(scoped: ScopedConcept) -> tuple[bool, bool, bool, int]:
    """A sort key: the project's first, the nearest of those, then glossaries, then the shallow."""
    bundle, concept = scoped
    is_glossary = concept.type.lower() == "glossary"
    return bundle.scope != "project", bool(bundle.prefix), not is_glossary, concept.id.count("/")


def _section_lines(sections: _Sections, room: int) -> list[str]:
    """The titles, the headlines that fit in `room` characters, and a count of the others."""
    headlines: dict[str, list[str]] = {}
    omissions = []
    for title in _FILLING_ORDER:
        offered = sections[title]
        if title == _THREADS:
            offered = offered[:_MOST_THREADS]
        fitted = _fit_headlines(offered, room, with_refs=title != _MAP)
        headlines[title] = fitted
        room -= sum(_room_taken_by(line) for line in fitted)
        if left_out := sections[title][len(fitted) :]:
            omissions.append(_count_left_out(title, left_out))

    lines = []
    for title in _PRINTING_ORDER:
        if headlines[title]:
            lines.append(f"{title}:")
            lines += headlines[title]
    if omissions:
        notice = f"Left out, to be found by search: {'; '.join(omissions)}"
        lines.append(one_line(notice, _LEFT_OUT_CHARACTERS))
    return lines


def _fit_headlines(concepts: list[ScopedConcept], room: int, *, with_refs: bool) -> list[str]:
    """Headlines at the greatest width that lets all fit, or else as many as fit at the least."""

    @cache
    def start_of(position: int) -> str:
        return headline_start(*concepts[position], with_refs)

    lines: list[str] = []
    for width in _DESCRIPTION_WIDTHS:
        lines = _headlines_at_width(concepts, room, width, start_of)
        if len(lines) == len(concepts):
            break
    return lines


def _headlines_at_width(
    concepts: list[ScopedConcept], room: int, width: int, start_of: Callable[[int], str]
) -> list[str]:
    lines = []
    for position, (_, concept) in enumerate(concepts):
        # Escaped now, as that makes a line longer.
        line = escape_tags(with_gist(start_of(position), concept, width))
        room -= _room_taken_by(line)
        if room < 0:
            break
        lines.append(line)
    return lines


def _room_taken_by(line: str) -> int:
    return len(line) + len("\n")


def _count_left_out(title: str, left_out: list[ScopedConcept]) -> str:
    """A phrase such as "3 holds", or for the map "12 concepts (decisions/ 9, traps/ 3)"."""
    if title != _MAP:
        return f"{len(left_out)} {title.lower()}"
    folders = Counter(_group_of(bundle, concept.id) for bundle, concept in left_out)
    largest = folders.most_common(_MOST_FOLDERS_NAMED)
    counts = [f"{escape_tags(folder)}/ {count}" for folder, count in largest]
    return f"{len(left_out)} concepts ({', '.join(counts)})"


def _group_of(bundle: Bundle, concept_id: str) -> str:
    """A package's bundle, or else the top folder of the concept's address."""
    if bundle.prefix:
        return bundle.prefix
    top_folder, slash, _ = bundle.address(concept_id).partition("/")
    if not slash:
        return "."
    return top_folder
