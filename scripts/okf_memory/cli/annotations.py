"""What `okf guard` found, as the annotations that GitHub Actions shows beside the code."""

from collections.abc import Iterator

from okf_memory.format.text import one_line
from okf_memory.governance.guard_report import GuardReport, Place

_MOST_OF_A_RULE = 10  # GitHub shows no more for a step
_MESSAGE_CHARACTERS = 600
_ESCAPES = {ord(sign): f"%{ord(sign):02X}" for sign in "%\r\n"}
_ESCAPES_IN_PROPERTY = _ESCAPES | {ord(sign): f"%{ord(sign):02X}" for sign in ":,"}


def annotations_of(report: GuardReport) -> Iterator[str]:
    for violation in report["violations"]:
        level = "notice" if violation["approved"] else "error"
        for place in violation.get("places", [])[:_MOST_OF_A_RULE]:
            message = f"{place['what']}. The rule: {violation['reason']}"
            yield _annotation(level, place, violation["address"], message)
    for exception in report["new_exceptions"]:
        message = f"A new exception, which {exception['what']}"
        yield _annotation("warning", exception, exception["address"], message)


def inert_in_log(line: str) -> str:
    """The line without the older form of a command, which the runner finds anywhere in it."""
    return line.replace("##[", "## [")


def _annotation(level: str, place: Place, address: str, message: str) -> str:
    file = place["file"].translate(_ESCAPES_IN_PROPERTY)
    title = one_line(address).translate(_ESCAPES_IN_PROPERTY)
    text = one_line(message, _MESSAGE_CHARACTERS).translate(_ESCAPES)
    return inert_in_log(f"::{level} file={file},line={place['line'] or 1},title={title}::{text}")
