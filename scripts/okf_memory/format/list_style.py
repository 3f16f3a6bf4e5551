"""How an index or a log lays out its lists, so that new lines look like those around them."""

import re
from itertools import pairwise
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.frontmatter_block import body_of
from okf_memory.format.inline_marks import as_formatted
from okf_memory.format.list_items import BULLET, split_into_items
from okf_memory.format.text import line_or_empty, lines_of, newline_of
from okf_memory.format.wrapping import fitting_widths, wrap_item

_SAMPLE_CHARACTERS = 16_000  # the top of a long file shows its style well enough


class ListStyle(NamedTuple):
    """The defaults are the style of a bundle that only we have written to."""

    bullet: str = "* "
    newline: str = "\n"
    has_gap: bool = False  # a blank line follows a heading
    is_loose: bool = False  # a blank line parts the items
    width: int | None = None  # at which a formatter wraps the lines

    @property
    def is_formatted(self) -> bool:
        """Whether the lists look as Prettier, dprint and mdformat leave them."""
        return self.has_gap and self.bullet.startswith("-")

    @property
    def below_heading(self) -> str:
        """What stands between a heading's line and a list."""
        return self.newline if self.has_gap else ""

    @property
    def between_items(self) -> str:
        return self.newline if self.is_loose else ""

    def spell(self, text: str) -> str:
        """New Markdown for a line, with its emphasis as the file would have it."""
        if self.is_formatted:
            return as_formatted(text)
        return text

    def wrap(self, item: str) -> str:
        """A bullet and its text, on as many lines as the file would give it, with no line end."""
        if self.width is None:
            return item
        return self.newline.join(wrap_item(item, self.width))

    def listing(self, texts: list[str]) -> str:
        """The lines of a list with an item for each of `texts`."""
        items = [self.wrap(self.bullet + self.spell(text)) + self.newline for text in texts]
        return self.between_items.join(items)


OUR_STYLE = ListStyle()


def style_of(text: str, usual: ListStyle = OUR_STYLE) -> ListStyle:
    """The style of a file's lists. What the file does not show is taken from `usual`."""
    if not text:
        return usual
    newline = newline_of(text)
    sample = text[: text.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1]
    blocks = split_into_items(lines_of(without_code_blocks(body_of(sample))))
    bullets = {}  # by the number of the block
    for number, block in enumerate(blocks):
        if bullet := re.match(BULLET, block):
            bullets[number] = bullet[0]
    if not bullets:
        return usual._replace(newline=newline)
    first = min(bullets)
    style = ListStyle(
        bullet=bullets[first],
        newline=newline,
        has_gap=_has_gap_below_heading(blocks[: first + 1], usual),
        is_loose=_is_loose(blocks, list(bullets)),
    )
    if not style.is_formatted:
        return style
    return style._replace(width=_width_of([blocks[number] for number in bullets], usual))


def _has_gap_below_heading(blocks: list[str], usual: ListStyle) -> bool:
    """Whether a blank line follows the last heading in `blocks`."""
    for number in reversed(range(len(blocks))):
        if blocks[number].startswith("#"):
            return line_or_empty(blocks, number + 1).isspace()
    return usual.has_gap


def _is_loose(blocks: list[str], items: list[int]) -> bool:
    """Whether there are neighbouring items, and a blank line parts every two of them."""
    has_blank_line = False
    for item, next_item in pairwise(items):
        if next_item == item + 1:
            return False
        if next_item == item + 2 and blocks[item + 1].isspace():
            has_blank_line = True
    return has_blank_line


def _width_of(items: list[str], usual: ListStyle) -> int | None:
    """The width at which a formatter has wrapped these items, if one has."""
    is_wrapped = any("\n" in item.rstrip() for item in items)
    if not is_wrapped and usual.width is None:
        return None
    widths = fitting_widths(items)
    if usual.width in widths:
        return usual.width
    if is_wrapped and widths:
        return widths[0]
    return None
