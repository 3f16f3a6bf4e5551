"""A lint finding, with the Go tool's keys."""

from typing import NamedTuple

ERROR = "error"
WARNING = "warning"


class Finding(NamedTuple):
    rule_id: str
    severity: str
    line: int
    message: str
    snippet: str = ""
