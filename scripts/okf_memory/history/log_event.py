"""One thing that happened to a bundle, and how such events are ordered in time."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NotRequired, TypedDict

from okf_memory.format.times import format_time, parse_time

_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class LogEvent(TypedDict):
    at: str  # a timestamp, or just a date if the log gives no more
    op: str  # such as "Creation" or "Commit"; an entry written by hand may have none
    text: str
    concepts: list[str]  # those that it names, under their present ids
    actor: str  # empty if unknown
    source: str  # "pending", "git", or the path of a log
    score: NotRequired[float]  # how well it matches a query


def moment_at(timestamp: str) -> datetime:
    """The moment that a timestamp gives. One that cannot be read counts as long ago."""
    return parse_time(timestamp) or _LONG_AGO


def newest_first(events: Iterable[LogEvent]) -> list[LogEvent]:
    return sorted(events, key=lambda event: moment_at(event["at"]), reverse=True)


def entry_id_prefix(timestamp: str) -> str:
    """How the id of an entry made at that time begins, such as "20270301T120000".

    The ledger dates moves by entry id, so this is the form in which to compare a time with them.
    """
    return re.sub("[-:Z]", "", format_time(moment_at(timestamp)))
