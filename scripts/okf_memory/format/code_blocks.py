"""Blanking the code in Markdown, so that it is not read as prose.

Code is replaced with spaces, so an offset into the result is also an offset into the original.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from okf_memory.format.text import lines_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A fence, behind any list and quote marks, or an indent after a blank line.
_MAYBE_CODE_BLOCK = r"\n(?:[-*+>\d.) \t\r\ufeff]*+(?:```|~~~)|[ \t\r]*\n(?: {4}| *\t))"
# Behind any list and quote marks: a fence, an indent, or HTML, inside which a fence is none.
_LINE_IN_DOUBT = r"\n[-*+>\d.) ]*?(?:```|~~~| {4}|\t|<)"
# A blank line, if the next line starts at the margin.
_PASSAGE_GAP = r"\n[ \t]*\n(?=[^ \t\n])"
# A fence at the margin, its lines, and a closing fence that is at least as long.
_FENCED_AT_MARGIN = (
    r"\n(?P<fence>`{3,}+(?!.*`)|~{3,}+).*+"
    r"(?:\n.*+)*?\n {0,3}(?P=fence)(?:(?<=`)`*|(?<=~)~*)[ \t]*(?=\n|\Z)"
)
# A paragraph whose lines start with a letter or an indent, and any indented code after it.
_PARAGRAPH_AND_INDENTED = (
    r"\n[^\W\d_].*+(?>\n(?:[^\W\d_]| {4,}+\S).*+)*+"
    r"(?:(?>\n *+(?=\n))++(?P<code>(?>(?>\n *+(?=\n))*+\n {4,}+\S.*+)++))?[ \n]*"
)
# A run of backticks, or the line feed before a blank line, a bullet, a heading or a table row.
_BACKTICKS_OR_PARAGRAPH_END = r"`+|\n(?=[ \t\r]*+[\n*#+|-])"
# The first backtick of a run, or a whole HTML comment. A backslash cancels either.
_BACKTICK_OR_COMMENT = r"(?<![`\\])`|(?<!\\)<!--(?>(?!<!--|-->)[\s\S])*+-->"


def without_code_blocks(text: str) -> str:
    """`text` with its fenced and indented code blocks blanked."""
    # The parser is slow, and most text has nothing that could be a block.
    if not re.search(_MAYBE_CODE_BLOCK, f"\n\n{text}"):
        return text
    pieces = []
    copied_to = 0
    # To the parser a lone CR would end a line, and its line numbers would not be ours.
    for start, end in _find_blocks("\n" + text.replace("\r", " ")):
        pieces += [text[copied_to:start], _blank(text[start:end])]
        copied_to = end
    return "".join(pieces) + text[copied_to:]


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


def _find_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each code block, in what follows the line feed that opens `text`.

    The two commonest forms are matched here, and the parser gets only the passages in doubt.
    """
    position = 0
    while sign := re.compile(_LINE_IN_DOUBT).search(text, position):
        if fenced := re.compile(_FENCED_AT_MARGIN).match(text, sign.start()):
            position = fenced.end()
            yield fenced.start(), position - 1
            continue
        start, position = _passage_around(text, sign.start(), position)
        if simple := re.compile(_PARAGRAPH_AND_INDENTED).fullmatch(text, start, position):
            if simple["code"]:
                yield simple.start("code"), simple.end("code") - 1
            continue
        blocks, is_closed = _parse_blocks(text[start + 1 : position])
        if not is_closed:
            position = len(text)
            blocks, _ = _parse_blocks(text[start + 1 :])
        for block_start, block_end in blocks:
            yield start + block_start, start + block_end


def _passage_around(text: str, offset: int, earliest: int) -> tuple[int, int]:
    """The line feeds before and after the passage at `offset`, which no list or quote crosses."""
    start = earliest
    for gap in re.compile(_PASSAGE_GAP).finditer(text, earliest):
        line_feed = gap.end() - 1
        if line_feed > offset:
            return start, line_feed
        start = line_feed
    return start, len(text)


def _parse_blocks(passage: str) -> tuple[list[tuple[int, int]], bool]:
    """The start and end of each code block, and whether all fences and HTML end in the passage."""
    offsets = list(accumulate(map(len, lines_of(passage)), initial=0))
    last_line = len(offsets) - 1
    # What is left open swallows this last paragraph.
    tokens = _block_parser().parse(f"{passage}\n\nend")
    blocks = []
    for token in tokens:
        if token.type in ("fence", "code_block") and token.map:
            first, end = token.map
            blocks.append((offsets[first], offsets[min(end, last_line)]))
    return blocks, tokens[-1].type == "paragraph_close"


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
    return "\n".join([" " * len(line) for line in text.split("\n")])
