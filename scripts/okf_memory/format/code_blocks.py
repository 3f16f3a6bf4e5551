"""Blanking the code in Markdown, so that it is not read as prose.

Code is replaced with spaces, so an offset into the result is also an offset into the original.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

from okf_memory.format.text import lines_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A fence, behind any list and quote marks, or an indent after a blank line.
_MAYBE_CODE_BLOCK = r"\n(?:[-*+>\d.) \t\r\ufeff]*+(?:```|~~~)|[ \t\r]*\n(?: {4}| *\t))"
# A run of backticks, or the line feed before a blank line, a bullet, a heading or a table row.
_BACKTICKS_OR_PARAGRAPH_END = r"`+|\n(?=[ \t\r]*+[\n*#+|-])"
# The first backtick of a run, or a whole HTML comment. A backslash cancels either.
_BACKTICK_OR_COMMENT = r"(?<![`\\])`|(?<!\\)<!--(?:(?!<!--|-->)[\s\S])*+-->"


def without_code_blocks(text: str) -> str:
    """`text` with its fenced and indented code blocks blanked."""
    # The parser is slow, and most text has nothing that could be a block.
    if not re.search(_MAYBE_CODE_BLOCK, f"\n\n{text}"):
        return text
    lines = lines_of(text)
    # To the parser a lone CR would end a line, and its line numbers would not be ours.
    tokens = _block_parser().parse(text.replace("\r", " "))
    for token in tokens:
        if token.type in ("fence", "code_block") and token.map:
            first, end = token.map
            lines[first:end] = [_blank(line) for line in lines[first:end]]
    return "".join(lines)


def without_code(text: str) -> str:
    """`text` with its code blocks, code spans and HTML comments blanked."""
    text = without_code_blocks(text)
    span_ends = _find_code_span_ends(text)
    opening = re.compile(_BACKTICK_OR_COMMENT)
    pieces = []
    copied_to = 0
    position = 0
    while match := opening.search(text, position):
        start, position = match.span()
        if match[0] == "`":
            if start not in span_ends:
                continue  # nothing closes it, so it is only a backtick
            position = span_ends[start]
        pieces += [text[copied_to:start], _blank(text[start:position])]
        copied_to = position
    return "".join(pieces) + text[copied_to:]


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # deferred: slow to load, and most text does not need it

    # Neither rule bears on where code is, and the second takes quadratic time.
    return MarkdownIt().disable(["inline", "reference"])


def _find_code_span_ends(text: str) -> dict[int, int]:
    """Map each offset at which a code span could start to the offset at which it would end.

    A run of backticks is closed by the next run of the same length in its paragraph.
    """
    ends: dict[int, int] = {}
    latest_start: dict[str, int] = {}
    for match in re.finditer(_BACKTICKS_OR_PARAGRAPH_END, text):
        run = match[0]
        if run == "\n":
            latest_start = {}
            continue
        if run in latest_start:
            ends[latest_start[run]] = match.end()
        latest_start[run] = match.start()
    return ends


def _blank(text: str) -> str:
    """`text` with a space for every character but a line feed."""
    return "\n".join(" " * len(line) for line in text.split("\n"))
