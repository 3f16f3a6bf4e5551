"""Telling whether a client's own instruction file is a copy of AGENTS.md."""

import re

from okf_memory.agents_md.managed_block import BEGIN, END
from okf_memory.format.text import BOM

_LEAST_SHARE = 0.8  # of the lines of AGENTS.md; a copy often names its own client in a few


def is_copy(text: str, agents_text: str) -> bool:
    """Whether `text` has most of what `agents_text` says outside our block."""
    own_text = re.sub(f"(?s){BEGIN}.*?{END}", "", agents_text)
    lines = _prose_lines(own_text)
    return bool(lines) and len(lines & _prose_lines(text)) >= _LEAST_SHARE * len(lines)


def lines_missing_from(text: str, agents_text: str) -> set[str]:
    return _prose_lines(agents_text) - _prose_lines(text)


def _prose_lines(text: str) -> set[str]:
    """The lines that are neither blank nor headings, as a copy often has a title of its own."""
    lines = {" ".join(line.split()) for line in text.removeprefix(BOM).split("\n")}
    return {line for line in lines if line and not line.startswith("#")}
