"""What `okf doctor` says about one part of an installation."""

from typing import Literal, NamedTuple


class Diagnosis(NamedTuple):
    part: str
    state: Literal["ok", "warn", "fail", "skip"]
    detail: str
    fix: str = ""
