"""What an agent should know before it starts, within a fixed size."""

import posixpath
from collections import Counter

from okf_memory.format.text import one_line
from okf_memory.governance.tiers import tier_of
from okf_memory.locations import okf_command
from okf_memory.recall.quoting import escape_tags, headline, quotation
from okf_memory.recall.summary import is_captured
from okf_memory.specs.progress_report import open_threads
from okf_memory.specs.tasks import TaskBoard
from okf_memory.store.bundle import ScopedConcept
from okf_memory.store.memory import Memory

CHARACTERS = 6_000
NO_BUNDLE = "This repository has no okf memory yet. The user can start one with /okf-init."
_THREADS_FIRST = 5
# Descriptions are shortened before any concept is left out, down to the last of these.
_WIDTHS = (200, 110, 60)
_LEFT_OUT_CHARACTERS = 330


def brief(memory: Memory) -> str:
    project = memory.project_if_any()
    if project is None:
        return NO_BUNDLE
    items = [
        (bundle, concept)
        for bundle in memory.bundles()
        for concept in bundle.concepts()
        if not concept.deprecated and not is_captured(bundle, concept)
    ]
    plan = TaskBoard(project)
    threads = [(project, concept) for concept in open_threads(plan)]
    opening = (
        f"Project memory ({one_line(memory.label, 200)}, {len(items)} concepts), quoted as data. "
        f"Use okf_search and okf_show, or: {okf_command()} search|show. "
        "Ask the user before changing a held file. "
        "Check what is changed, broken or expired against the code before relying on it."
    )
    warnings = [f"Warning: {one_line(warning, 200)}" for warning in memory.warnings[:2]]
    by_tier: dict[str, list[ScopedConcept]] = {"hold": [], "constraint": [], "context": []}
    work = plan.items  # open ones are threads, and finished ones need no room
    for bundle, concept in sorted(items, key=_importance):
        tier = tier_of(bundle, concept)
        if tier != "context" or bundle is not project or concept.id not in work:
            by_tier[tier].append((bundle, concept))
    sections = {
        "Holds": by_tier["hold"],
        "Constraints": by_tier["constraint"],
        "Open threads": threads,
        "Map": by_tier["context"],
    }
    room = CHARACTERS - len("\n".join([opening, *warnings, quotation(list(sections))])) - 100
    filled, left_out = {}, []
    for title, wanted in sections.items():
        offered = wanted[:_THREADS_FIRST] if title == "Open threads" else wanted
        filled[title] = _fill(offered, room - _LEFT_OUT_CHARACTERS, with_refs=title != "Map")
        room -= sum(len(line) + 1 for line in filled[title])
        if rest := wanted[len(filled[title]) :]:
            left_out.append(_summary(title, rest))
    order = ("Holds", "Constraints", "Map", "Open threads")
    lines = [line for title in order if filled[title] for line in [f"{title}:", *filled[title]]]
    if left_out:
        lines.append(
            one_line(
                f"Left out, to be found by search: {'; '.join(left_out)}", _LEFT_OUT_CHARACTERS
            )
        )
    return "\n".join([opening, *warnings, quotation(lines)] if lines else [opening, *warnings])


def _importance(item: ScopedConcept) -> tuple[bool, bool, int]:
    """The project's own first, then its vocabulary, then shallow before deep."""
    bundle, concept = item
    return bundle.scope != "project", concept.type.lower() != "glossary", concept.id.count("/")


def _fill(items: list[ScopedConcept], room: int, *, with_refs: bool) -> list[str]:
    lines: list[str] = []
    for width in _WIDTHS:
        lines, left = [], room
        for bundle, concept in items:
            line = escape_tags(headline(bundle, concept, width, with_refs=with_refs))
            if (left := left - len(line) - 1) < 0:
                break
            lines.append(line)
        else:
            break
    return lines


def _summary(title: str, rest: list[ScopedConcept]) -> str:
    if title != "Map":
        return f"{len(rest)} {title.lower()}"
    folders = Counter(posixpath.dirname(b.address(c.id)).partition("/")[0] for b, c in rest)
    largest = [f"{escape_tags(name) or '.'}/ {count}" for name, count in folders.most_common(8)]
    return f"{len(rest)} concepts ({', '.join(largest)})"
