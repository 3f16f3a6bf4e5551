"""The managed block as the rules read it: its text, and the lines on which it stands."""

from typing import NamedTuple

from okf_memory.agents_md.managed_block import find_block


class BlockText(NamedTuple):
    text: str  # between the markers
    begin_line: int  # of the BEGIN marker
    end_line: int  # of the END marker

    def has_line(self, line: int) -> bool:
        return self.begin_line <= line <= self.end_line


def read_block(text: str) -> BlockText | None:
    """The managed block of a text whose lines end in LF, or None. May raise DamagedBlock."""
    span = find_block(text)
    if span is None:
        return None
    _begin_marker, *inner_lines, _end_marker = text[span.start : span.end].split("\n")
    begin_line = text.count("\n", 0, span.start) + 1
    end_line = begin_line + len(inner_lines) + 1
    return BlockText("\n".join(inner_lines), begin_line, end_line)
