"""Timestamps and durations."""

import re
from datetime import UTC, datetime, timedelta

from okf_memory.errors import Refusal

_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "m": 30 * 24, "mo": 30 * 24, "y": 365 * 24}


def now() -> datetime:
    return datetime.now(UTC)


def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def parse_time(value: object) -> datetime | None:
    """An ISO 8601 date or time. One without a zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(str(value).strip().upper())
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def moment_from(text: str, direction: int) -> datetime:
    """A date, a time, or a duration counted from now: ahead for +1, back for -1."""
    if match := re.fullmatch(r"(\d{1,5})(h|d|w|mo|m|y)", text.strip().lower()):
        hours = min(int(match[1]) * _HOURS[match[2]], 1000 * _HOURS["y"])
        return now() + direction * timedelta(hours=hours)
    if moment := parse_time(text):
        return moment
    raise Refusal(
        f"'{text}' is not a time. Give a date (2027-03-01), an RFC 3339 time, "
        "or a duration (48h, 30d, 2w, 6mo, 1y)."
    )
