"""The concepts that changed in a period, as the result of `okf changes`."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple, NotRequired, TypedDict

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept, as_text
from okf_memory.format.times import format_time, now, parse_time_or_duration
from okf_memory.history.log_event import LogEvent, moment_at, newest_first
from okf_memory.history.log_text import note_in, target_in
from okf_memory.history.logged_events import logged_events
from okf_memory.requests.reports import ChangesRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_in_area

_MOST_CHANGES = 500
_BARE_DATE = r"\d{4}-\d\d-\d\d"
# The result's word for each op of the log. Any other op is given in lower case.
_OPERATION_NAMES = {
    "": "update",
    "Creation": "create",
    "Deprecation": "deprecate",
    "Confirmation": "confirm",
    "Verification": "verify",
}


class Operation(TypedDict):
    op: str
    at: str
    note: NotRequired[str]
    target: NotRequired[str]  # the id that the concept was linked to or moved to


class Change(TypedDict):
    """A concept as it is now, and what was done to it in the period."""

    concept_id: str
    title: str
    description: str
    # A concept that still exists has the first three of these, and any other has `deleted`.
    status: NotRequired[str]
    generated_at: NotRequired[str]
    generated_by: NotRequired[str]
    deleted: NotRequired[bool]
    operations: list[Operation]  # oldest first


class ChangesReport(TypedDict):
    since: str
    until: str
    total: int  # including the changes that are past the limit
    changes: list[Change]  # latest first


class _Period(NamedTuple):
    start: datetime
    end: datetime

    def includes(self, timestamp: str) -> bool:
        """Whether the time is in the period. A bare date is if any part of its day is."""
        moment = moment_at(timestamp)
        return self.start <= _last_moment_of(timestamp, moment) and moment <= self.end


def changes(memory: Memory, request: ChangesRequest) -> ChangesReport:
    """The concepts that were written in the period, by their own frontmatter or by the log."""
    limit = min(request.limit, _MOST_CHANGES)  # a higher limit gives the most, as in a search
    limits.check_range("limit", limit, 1, _MOST_CHANGES)
    bundles = bundles_in_area(memory)
    period = _period_of(request)
    concepts: dict[str, Concept] = {}  # all three are by address
    changed_at: dict[str, datetime] = {}
    operations: dict[str, list[Operation]] = {}
    for bundle in bundles:
        for concept in bundle.concepts():
            address = bundle.address(concept.id)
            concepts[address] = concept
            if period.includes(concept.written_at):
                changed_at[address] = moment_at(concept.written_at)
        for event in reversed(newest_first(logged_events(bundle))):
            if event["concepts"] and period.includes(event["at"]):
                # An entry is about the first concept that it names.
                address = bundle.address(event["concepts"][0])
                operations.setdefault(address, []).append(_operation_of(bundle, event))
                changed_at[address] = moment_at(event["at"])

    latest_first = sorted(changed_at, key=lambda concept_id: changed_at[concept_id], reverse=True)
    listed = [
        _change_of(concept_id, concepts.get(concept_id), operations.get(concept_id, []))
        for concept_id in latest_first[:limit]
    ]
    return {
        "since": format_time(period.start),
        "until": format_time(period.end),
        "total": len(changed_at),
        "changes": listed,
    }


def _period_of(request: ChangesRequest) -> _Period:
    backwards = -1  # "7d" means seven days ago
    start = parse_time_or_duration(request.since, backwards)
    if not request.until:
        return _Period(start, now())
    end = _last_moment_of(request.until, parse_time_or_duration(request.until, backwards))
    if end < start:
        raise Refusal(
            f"The period ends ({format_time(end)}) before it starts. Swap since and until."
        )
    return _Period(start, end)


def _last_moment_of(time_text: str, first_moment: datetime) -> datetime:
    """The last second of the day if `time_text` is a bare date, and otherwise `first_moment`."""
    if re.fullmatch(_BARE_DATE, time_text.strip()):
        return first_moment + timedelta(days=1, seconds=-1)
    return first_moment


def _operation_of(bundle: Bundle, event: LogEvent) -> Operation:
    op = event["op"]
    operation: Operation = {"op": _OPERATION_NAMES.get(op, op.lower()), "at": event["at"]}
    if note := note_in(op, event["text"]):
        operation["note"] = note
    target = target_in(op, event["text"])
    if target is not None:
        operation["target"] = bundle.address(target)
    return operation


def _change_of(concept_id: str, concept: Concept | None, operations: list[Operation]) -> Change:
    if concept is None:
        return {
            "concept_id": concept_id,
            "title": "",
            "description": "",
            "deleted": True,
            "operations": operations,
        }
    return {
        "concept_id": concept_id,
        "title": concept.title,
        "description": concept.description,
        "status": concept.status,
        "generated_at": concept.written_at,
        "generated_by": as_text(concept.generated.get("by")),
        "operations": operations,
    }
