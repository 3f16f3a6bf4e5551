"""The managed block: the part of an AGENTS.md that we write, between the Go tool's markers."""

import re
from typing import NamedTuple

from okf_memory.errors import Refusal
from okf_memory.format.text import BOM, newline_of

BEGIN = "<!-- BEGIN OKF AGENT MEMORY -->"
END = "<!-- END OKF AGENT MEMORY -->"

_MARKER = re.compile(r"<!--\s*(?P<word>BEGIN|END) OKF AGENT MEMORY\s*-->")
# The fence that opens a code block. More backticks on the line would make it a code span.
_OPENING_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")


class DamagedBlock(Refusal):
    """The markers are unpaired, reversed or repeated."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message, line=line)
        self.line = line


class BlockSpan(NamedTuple):
    """`text[start:end]` is the block with both its markers, without the last line end."""

    start: int
    end: int


class _Marker(NamedTuple):
    is_begin: bool
    line: int
    start: int
    end: int


def find_block(text: str) -> BlockSpan | None:
    """Where the managed block is, or None if there is none. May raise DamagedBlock."""
    markers = _find_markers(text)
    if not markers:
        return None
    begin = markers.pop(0)
    if not begin.is_begin:
        raise _unpaired(begin, "ends but never begins", f"Put {BEGIN} above its text")
    if not markers or markers[0].is_begin:
        raise _unpaired(begin, "begins but never ends", f"Put {END} below its text")
    end = markers.pop(0)
    if markers:
        line = markers[0].line
        raise DamagedBlock(
            f"The managed block has a further marker on line {line}. "
            "Keep one BEGIN marker and one END marker, and delete the others.",
            line,
        )
    return BlockSpan(begin.start, end.end)


def with_block(text: str, block: str) -> str:
    """`text` with `block`, which comes without markers, as its managed block."""
    span = find_block(text)
    if span:
        newline = newline_of(text[span.start :])
        return text[: span.start] + _between_markers(block, newline) + text[span.end :]
    newline = newline_of(text)
    marked = _between_markers(block, newline)
    if _is_empty(text):
        return text + marked + newline
    if text.endswith("\n"):
        return text + newline + marked + newline
    # A file without a last line end stays without one, so that removal can restore it.
    return text + newline * 2 + marked


def without_block(text: str) -> str:
    """`text` without its managed block and the blank line that `with_block` put before it."""
    span = find_block(text)
    if span is None:
        return text
    newline = newline_of(text[span.start :])
    before = text[: span.start]
    if span.end == len(text):
        return before.removesuffix(newline * 2)
    # What is left of the END marker's line goes with the block.
    _, _, after = text[span.end :].partition("\n")
    if _is_empty(before):
        return before + after.removeprefix(newline)
    # If text follows at once, the blank line stays, or two paragraphs would become one.
    next_line, _, _ = after.partition("\n")
    if before.endswith("\n" + newline) and not next_line.strip():
        before = before.removesuffix(newline)
    return before + after


def _between_markers(block: str, newline: str) -> str:
    lines = re.split(r"\r?\n", block.strip("\r\n"))
    # Formatters would add these blank lines.
    return newline.join([BEGIN, "", *lines, "", END])


def _is_empty(text: str) -> bool:
    return text in ("", BOM)


def _find_markers(text: str) -> list[_Marker]:
    """The markers on lines of their own. Those inside a closed code fence are only examples."""
    markers: list[_Marker] = []
    open_fence = ""
    count_before_fence = 0
    without_bom = text.removeprefix(BOM)
    offset = len(text) - len(without_bom)
    for number, line in enumerate(without_bom.split("\n"), 1):
        stripped = line.strip()
        if marker := _MARKER.fullmatch(stripped):
            is_begin = marker["word"] == "BEGIN"
            markers.append(_Marker(is_begin, number, offset, offset + len(line.rstrip())))
        elif open_fence:
            if _closes_fence(stripped, open_fence):
                open_fence = ""
                del markers[count_before_fence:]
        elif fence := _OPENING_FENCE.match(stripped):
            open_fence = fence.group()
            count_before_fence = len(markers)
        offset += len(line) + 1
    return markers


def _closes_fence(line: str, fence: str) -> bool:
    """Whether `line` is only the fence's character, at least as many times as in `fence`."""
    return line.startswith(fence) and not line.strip(fence[0])


def _unpaired(marker: _Marker, problem: str, fix: str) -> DamagedBlock:
    message = f"The managed block {problem} (line {marker.line}). {fix}, or delete that marker."
    return DamagedBlock(message, marker.line)
