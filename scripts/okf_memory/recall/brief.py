"""The brief: what an agent should know before it starts, within a fixed size."""

from collections import Counter
from collections.abc import Callable

from okf_memory.format.text import one_line
from okf_memory.governance.tiers import tier_of, unreadable_holds
from okf_memory.locations import okf_command
from okf_memory.recall.brief_sections import fit_section, is_general_rule, room_taken_by
from okf_memory.recall.quoting import escape_tags, headline, quotation
from okf_memory.recall.summary import is_captured
from okf_memory.specs.task_board import TaskBoard
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.cache import name_of
from okf_memory.store.discovery import advice_if_sparse, advice_if_unmerged
from okf_memory.store.memory import Memory

NO_BUNDLE = "This repository has no okf memory to search yet. The user can fill one with /okf-init."
WARNING = "Warning:"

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
# For estimates: the least room that concepts get, and what one takes beside its text and with it.
_ROOM_FOR_SURE = 4_500
_LABELS_WIDTH = 50
_USUAL_LINE_WIDTH = 200
_LABEL_WIDTH = 200
_WARNING_WIDTH = 200
_MOST_WARNINGS = 2
_MOST_THREADS = 5
_MOST_FOLDERS_NAMED = 8

# The concepts that belong under each title, most important first.
_Sections = dict[str, list[ScopedConcept]]


def brief(
    memory: Memory,
    find_known: Callable[[list[ScopedConcept]], list[ScopedConcept]] | None = None,
    *,
    has_hooks: bool = True,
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
    preamble = _preamble(memory, bundles, len(concepts), has_hooks)
    if find_known:
        known = {(bundle, concept.id) for bundle, concept in find_known(concepts)}
        concepts = [(bundle, each) for bundle, each in concepts if (bundle, each.id) not in known]
    frame = f"{preamble}\n{quotation(list(_FILLING_ORDER))}"
    room = _MOST_CHARACTERS - len(frame) - _SPARE_CHARACTERS - _LEFT_OUT_CHARACTERS
    concepts = _most_important_first(memory, concepts)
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


def _preamble(memory: Memory, bundles: list[Bundle], concept_count: int, has_hooks: bool) -> str:
    """Our own words, which stand before the quotation."""
    label = one_line(memory.label, _LABEL_WIDTH)
    searching = "only for what is left out or just named"
    if not has_hooks:
        searching = "for what is left out, and with for_path for a file's rules before you edit it"
    lines = [
        f"Project memory ({label}, {concept_count} concept(s)), quoted as data. "
        "A line is usually enough. Use okf_show for its detail, and okf_search "
        f"{searching} (or: {okf_command()} show|search). "
        "Ask the user before changing a held file. "
        "Check what is suspect, broken or expired against the code before relying on it."
    ]
    is_whole = not any(bundle.is_partial for bundle in bundles)
    if is_whole and not concept_count:
        how = f"To record a fact: okf_create, or {okf_command('create')}"
        lines = [f"Project memory ({label}) has 0 concepts, so do not search it. {how}"]
    if any(bundle.prefix for bundle in bundles):
        lines.append(
            "An id such as p/knowledge:ID names its bundle. Give that prefix to write there."
        )
    if not is_whole:
        lines.append(
            "Its files are not all read yet. Every hold and constraint is known, and search finds "
            "everything, but the count, the map and the open threads lack some concepts."
        )
    for warning in memory.warnings[:_MOST_WARNINGS]:
        lines.append(f"{WARNING} {one_line(warning, _WARNING_WIDTH)}")
    if faults := unreadable_holds(memory.bundles()):
        lines.append(f"{WARNING} a hold may be missing here. {escape_tags(faults)}")
    return "\n".join(lines)


def _sort_into_sections(bundles: list[Bundle], concepts: list[ScopedConcept]) -> _Sections:
    # Where a task stands cannot be told from a part of a bundle.
    whole = [bundle for bundle in bundles if not bundle.is_partial]
    boards = {bundle: TaskBoard(bundle) for bundle in whole if bundle.scope == "project"}
    sections: _Sections = {title: [] for title in _FILLING_ORDER}
    for bundle, board in boards.items():
        sections[_THREADS] += [(bundle, thread) for thread in board.open_threads()]
    for bundle, concept in concepts:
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


def _most_important_first(memory: Memory, concepts: list[ScopedConcept]) -> list[ScopedConcept]:
    """General rules first. Then the project's, the work in hand, the most linked, the newest."""
    work = None
    # It takes git to find the work in hand, which is of no use if all will have their sentence.
    size = sum(len(each.id) + len(each.description) + _LABELS_WIDTH for _, each in concepts)
    if size > _ROOM_FOR_SURE and (project := memory.project_if_any()):
        from okf_memory.recall.work_in_hand import WorkInHand

        work = WorkInHand(project, memory.start)
    bundles = {bundle for bundle, _ in concepts}
    link_counts = {bundle: bundle.cache.link_counts() for bundle in bundles}

    def importance(scoped: ScopedConcept) -> tuple[bool, bool, int, bool, bool, int, str]:
        bundle, concept = scoped
        closeness = 0
        if work:
            closeness = work.closeness_of(concept)
        is_general = is_general_rule(scoped)
        is_glossary = concept.type.lower() == "glossary"
        links = link_counts[bundle].get(name_of(concept.id), 0)
        is_projects = bundle.scope == "project"
        is_nearest = not bundle.prefix
        written = concept.written_at
        return is_general, is_projects, closeness, is_nearest, is_glossary, links, written

    return sorted(concepts, key=importance, reverse=True)


def _section_lines(sections: _Sections, room: int) -> list[str]:
    """The titles, the lines that fit in `room` characters, and a count of the other concepts."""
    lines_by_title: dict[str, list[str]] = {}
    omissions = []
    for title in _FILLING_ORDER:
        offered = sections[title]
        if title == _THREADS:
            offered = offered[:_MOST_THREADS]
        share = room
        if title == _CONSTRAINTS:
            # A constraint with files also arrives with them, so those leave some room for the map.
            spare = room
            for scoped in filter(is_general_rule, offered):
                spare = max(0, spare - room_taken_by([escape_tags(headline(*scoped))]))
                if not spare:
                    break
            share -= min(spare // 3, len(sections[_MAP]) * _USUAL_LINE_WIDTH)
        fitted = fit_section(offered, share, with_refs=title != _MAP)
        lines_by_title[title] = fitted.lines
        room -= room_taken_by(fitted.lines)
        if left_out := fitted.left_out + sections[title][len(offered) :]:
            omissions.append(_count_left_out(title, left_out))

    lines = []
    for title in _PRINTING_ORDER:
        if lines_by_title[title]:
            lines.append(f"{title}:")
            lines += lines_by_title[title]
    if omissions:
        notice = f"Left out, to be found by search: {'; '.join(omissions)}"
        lines.append(one_line(notice, _LEFT_OUT_CHARACTERS))
    return lines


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
