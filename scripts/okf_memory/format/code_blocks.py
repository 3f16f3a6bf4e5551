"""Blanking the code in Markdown, with every offset unchanged, so that it is not read as prose."""

import re
from functools import cache
from typing import TYPE_CHECKING

from okf_memory.format.text import lines_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A fence, behind any list and quote marks, or an indent after a blank line.
_MAYBE_BLOCK = r"\n(?:[-*+>\d.) \t\r\ufeff]*+(?:```|~~~)|[ \t\r]*\n(?: {4}| *\t))"
_RUN_OR_BREAK = r"`+|\n(?=[ \t\r]*+[\n*#+|-])"
_OPENING = r"(?<![`\\])`|(?<!\\)<!--(?:(?!<!--|-->)[\s\S])*+-->"


def without_code_blocks(text: str) -> str:
    if not re.search(_MAYBE_BLOCK, f"\n\n{text}"):
        return text
    lines = lines_of(text)
    for token in _block_parser().parse(text.replace("\r", " ")):
        if token.type in ("fence", "code_block") and token.map:
            for number in range(token.map[0], min(token.map[1], len(lines))):
                lines[number] = _blank(lines[number])
    return "".join(lines)


def without_code(text: str) -> str:
    """Code blocks, code spans and comments are blanked."""
    text = without_code_blocks(text)
    span_ends, opening = _span_ends(text), re.compile(_OPENING)
    pieces, copied, position = [], 0, 0
    while match := opening.search(text, position):
        start, position = match.span()
        if match[0] != "`" or start in span_ends:
            position = span_ends.get(start, position)
            pieces += [text[copied:start], _blank(text[start:position])]
            copied = position
    return "".join(pieces) + text[copied:]


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Neither rule bears on where code is, and the second takes quadratic time.
    return MarkdownIt().disable(["inline", "reference"])


def _span_ends(text: str) -> dict[int, int]:
    """For each run of backticks, where the next as long in its paragraph ends."""
    ends: dict[int, int] = {}
    latest: dict[str, int] = {}
    for match in re.finditer(_RUN_OR_BREAK, text):
        run = match[0]
        if run == "\n":
            latest = {}
            continue
        if run in latest:
            ends[latest[run]] = match.end()
        latest[run] = match.start()
    return ends


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))
