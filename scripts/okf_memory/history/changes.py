"""`okf changes`: the concepts that changed in a period."""

import re
from datetime import datetime, timedelta
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept, as_text
from okf_memory.format.times import format_time, moment_from, now
from okf_memory.history.logged_events import (
    LogEvent,
    logged_events,
    moment_at,
    named_ids,
    newest_first,
)
from okf_memory.requests.reports import ChangesRequest
from okf_memory.store.memory import Memory

_MOST_CHANGES = 500
_OPS = {
    "": "update",
    "Creation": "create",
    "Deprecation": "deprecate",
    "Confirmation": "confirm",
    "Verification": "verify",
}


def changes(memory: Memory, request: ChangesRequest) -> dict[str, Any]:
    since, until, limit = request
    bundle, start = memory.project, moment_from(since, -1)
    end = _end_of(until, moment_from(until, -1)) if until else now()
    if until and end < start:
        raise Refusal(
            f"The period ends ({format_time(end)}) before it starts. Swap since and until."
        )

    def is_within(time: str) -> bool:
        return start <= _end_of(time, moment_at(time)) and moment_at(time) <= end

    concepts = {concept.id: concept for concept in bundle.concepts()}
    latest = {c.id: moment_at(c.written_at) for c in concepts.values() if is_within(c.written_at)}
    operations: dict[str, list[LogEvent]] = {}
    for event in reversed(newest_first(logged_events(bundle))):
        if event["concepts"] and is_within(event["at"]):
            subject = event["concepts"][0]
            operations.setdefault(subject, []).append(_operation(event))
            latest[subject] = moment_at(event["at"])
    latest_first = sorted(latest, key=latest.__getitem__, reverse=True)
    shown = [
        {
            "concept_id": known,
            **_state(concepts.get(known)),
            "operations": operations.get(known, []),
        }
        for known in latest_first[: max(1, min(limit, _MOST_CHANGES))]
    ]
    return {
        "since": format_time(start),
        "until": format_time(end),
        "total": len(latest),
        "changes": shown,
    }


def _end_of(time: str, moment: datetime) -> datetime:
    """A bare date stands for the whole day."""
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d", time.strip())
    return moment + timedelta(days=1, seconds=-1) if is_date else moment


def _operation(event: LogEvent) -> LogEvent:
    op, text = event["op"], event["text"]
    operation = {"op": _OPS.get(op, op.lower()), "at": event["at"]}
    if note := text.partition("`: " if op == "Note" else ". — ")[2]:
        operation["note"] = note
    if op in ("Relate", "Move") and (targets := named_ids("log.md", text)[1:]):
        operation["target"] = targets[0]
    return operation


def _state(concept: Concept | None) -> LogEvent:
    if concept is None:
        return {"title": "", "description": "", "deleted": True}
    return {
        "title": concept.title,
        "description": concept.description,
        "status": concept.status,
        "generated_at": concept.written_at,
        "generated_by": as_text(concept.generated.get("by")),
    }
