"""The managed block of an AGENTS.md, between the Go tool's markers."""

import re
from typing import NamedTuple

from okf_memory.errors import Refusal
from okf_memory.format.text import BOM, newline_of

BEGIN = "<!-- BEGIN OKF AGENT MEMORY -->"
END = "<!-- END OKF AGENT MEMORY -->"

_MARKER = re.compile(r"<!--\s*(BEGIN|END) OKF AGENT MEMORY\s*-->")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")


class Span(NamedTuple):
    """`text[start:end]` is the block with both its markers, without the last line end."""

    start: int
    end: int


class _Marker(NamedTuple):
    kind: str
    line: int
    start: int
    end: int


def find_block(text: str) -> Span | None:
    """Where the block is. Damaged markers raise a Refusal, with `line` among its details."""
    markers = _markers(text)
    if not markers:
        return None
    first, *rest = markers
    if first.kind == "END":
        raise _damaged(first, "ends but never begins", f"Put {BEGIN} above its text")
    if not rest or rest[0].kind == "BEGIN":
        raise _damaged(first, "begins but never ends", f"Put {END} below its text")
    if len(rest) > 1:
        raise Refusal(
            f"The managed block has a further marker on line {rest[1].line}. "
            "Keep one BEGIN marker and one END marker, and delete the others.",
            line=rest[1].line,
        )
    return Span(first.start, rest[0].end)


def with_block(text: str, block: str) -> str:
    """`text` with `block`, which comes without markers, as its managed block."""
    span = find_block(text)
    newline = newline_of(text[span.start :] if span else text)
    marked = newline.join([BEGIN, *re.split(r"\r?\n", block.strip("\r\n")), END])
    if span:
        return text[: span.start] + marked + text[span.end :]
    if text in ("", BOM):
        return text + marked + newline
    # A file without a last line end stays without one, so that removal can restore it.
    if text.endswith("\n"):
        return text + newline + marked + newline
    return text + newline * 2 + marked


def without_block(text: str) -> str:
    """`text` without its managed block and the blank line that `with_block` put before it."""
    span = find_block(text)
    if span is None:
        return text
    newline = newline_of(text[span.start :])
    before, after = text[: span.start], text[span.end :]
    if not after:
        return before.removesuffix(newline * 2)
    after = after.partition("\n")[2]
    if before in ("", BOM):
        return before + after.removeprefix(newline)
    parts_two_paragraphs = bool(after.partition("\n")[0].strip())
    if before.endswith("\n" + newline) and not parts_two_paragraphs:
        before = before.removesuffix(newline)
    return before + after


def _markers(text: str) -> list[_Marker]:
    """Markers on lines of their own. Those inside a closed code fence are only examples."""
    markers: list[_Marker] = []
    fence, markers_before_fence = "", 0
    position = 1 if text.startswith(BOM) else 0
    for number, line in enumerate(text[position:].split("\n"), 1):
        bare = line.strip()
        if marker := _MARKER.fullmatch(bare):
            markers.append(_Marker(marker[1], number, position, position + len(line.rstrip())))
        elif fence and bare.startswith(fence) and not bare.strip(fence[0]):
            fence = ""
            del markers[markers_before_fence:]
        elif not fence and (opening := _FENCE.match(bare)):
            fence, markers_before_fence = opening[0], len(markers)
        position += len(line) + 1
    return markers


def _damaged(marker: _Marker, problem: str, fix: str) -> Refusal:
    return Refusal(
        f"The managed block {problem} (line {marker.line}). {fix}, or delete that marker.",
        line=marker.line,
    )
