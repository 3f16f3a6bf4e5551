"""Reading and writing timestamps, and reading durations such as `30d`."""

import re
from datetime import UTC, datetime, timedelta

from okf_memory.errors import Refusal

_DURATION = r"(?P<count>\d{1,5})(?P<unit>h|d|w|mo|m|y)"
# `m` is months, as in the Go tool, so `30m` is 900 days. There is no unit for minutes.
_HOURS_IN = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24, "mo": 30 * 24, "y": 365 * 24}
# A longer duration is cut to this, to stay within the years that a datetime can hold.
_MOST_HOURS = 1000 * _HOURS_IN["y"]


def now() -> datetime:
    return datetime.now(UTC)


def format_time(moment: datetime) -> str:
    """`moment` as a timestamp in UTC, such as `2026-09-28T21:36:14Z`."""
    timestamp = moment.astimezone(UTC).isoformat(timespec="seconds")
    return timestamp.replace("+00:00", "Z")


def parse_time(value: object) -> datetime | None:
    """The moment that an ISO 8601 date or time names, or None. Without a zone it is UTC."""
    try:
        moment = datetime.fromisoformat(str(value).strip().upper())
        if moment.tzinfo is None:
            return moment.replace(tzinfo=UTC)
        return moment.astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def parse_time_or_duration(text: str, direction: int) -> datetime:
    """The moment that a user means by a date, a time or a duration.

    A duration counts from now: ahead if `direction` is +1, and back if it is -1.
    """
    if duration := re.fullmatch(_DURATION, text.strip().lower()):
        hours = int(duration["count"]) * _HOURS_IN[duration["unit"]]
        return now() + direction * timedelta(hours=min(hours, _MOST_HOURS))
    if moment := parse_time(text):
        return moment
    raise Refusal(
        f"'{text}' is not a time. Give a date (2027-03-01), an RFC 3339 time, "
        "or a duration (48h, 30d, 2w, 6mo, 1y). 6m also means 6 months, not minutes."
    )
