"""The few concepts that an MCP App shows at once. templates/view/app/result.js reads these keys."""

from contextlib import suppress
from typing import TypedDict

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.times import format_time, now
from okf_memory.secrets.redaction import redact_data
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.memory import Memory
from okf_memory.viewer.origin import project_name
from okf_memory.viewer.page import redacted_entries
from okf_memory.viewer.page_data import PageEntry

_MOST_NEIGHBOURS = 40

_ByAddress = dict[str, ScopedConcept]


class Excerpt(TypedDict):
    name: str  # of the repository
    made: str  # a timestamp
    opened: str  # the address of the concept to show in full, or ""
    listed: list[str]  # those that were asked for, in that order
    left_out: int  # how many of the opened concept's neighbours, or of the list
    concepts: list[PageEntry]


def excerpt(memory: Memory, opened: str, listed: list[str]) -> Excerpt:
    """The concept at `opened`, or else those of `listed` that still exist, with neighbours."""
    if opened:
        bundle, concept = memory.concept(opened)
        opened = bundle.address(concept.id)  # it may have moved
        subjects = {opened: (bundle, concept)}
        neighbours, left_out = _neighbours_of(subjects)
    else:
        subjects = _those_that_exist(memory, listed[: limits.SEARCH_HITS])
        neighbours, _ = _neighbours_of(subjects)
        left_out = len(listed[limits.SEARCH_HITS :])

    by_bundle: dict[Bundle, list[Concept]] = {}
    for bundle, concept in [*subjects.values(), *neighbours]:
        by_bundle.setdefault(bundle, []).append(concept)
    entries, secrets = redacted_entries(by_bundle, opened)
    _drop_links_that_lead_out(entries)
    return {
        "name": redact_data(project_name(memory), known=secrets),
        "made": format_time(now()),
        "opened": redact_data(opened, known=secrets),
        "listed": redact_data(list(subjects), known=secrets),
        "left_out": left_out,
        "concepts": entries,
    }


def _those_that_exist(memory: Memory, addresses: list[str]) -> _ByAddress:
    found = {}
    for address in addresses:
        with suppress(Refusal):
            bundle, concept = memory.concept(address)
            found[bundle.address(concept.id)] = (bundle, concept)
    return found


def _neighbours_of(subjects: _ByAddress) -> tuple[list[ScopedConcept], int]:
    """The first concepts that are linked with the subjects, and how many more there are."""
    linked: dict[str, tuple[Bundle, str]] = {}
    for bundle, concept in subjects.values():
        ids = []
        if successor := bundle.successor(concept):
            ids.append(successor.id)
        ids += [target for target, _ in bundle.links_out(concept)]
        ids += [source for source, _ in bundle.links_in(concept.id)]
        for concept_id in ids:
            if bundle.address(concept_id) not in subjects:
                linked[bundle.address(concept_id)] = (bundle, concept_id)
    neighbours = []
    for bundle, concept_id in list(linked.values())[:_MOST_NEIGHBOURS]:
        if neighbour := bundle.get(concept_id):
            neighbours.append((bundle, neighbour))
    return neighbours, len(linked) - len(neighbours)


def _drop_links_that_lead_out(entries: list[PageEntry]) -> None:
    present = {entry["id"] for entry in entries}
    for entry in entries:
        entry["links"] = [link for link in entry["links"] if link[1] in present]
        entry["tasks"] = [task for task in entry["tasks"] if task in present]
