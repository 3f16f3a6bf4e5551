"""Wrapping a list's item as Prettier does, and telling the width at which items were wrapped."""

import re
from itertools import pairwise

from okf_memory.format.inline_marks import CODE_SPAN
from okf_memory.format.text import display_width

# The widths that projects set, the most usual first.
_USUAL_WIDTHS = (80, 100, 120, 88, 90, 79, 72, 110, 140, 160, 70, 60)
_SHARE_OF_MISFITS = 0.2  # formatters differ a little, and some lines are newer than the last run
# Text up to the next space that is not in code or in a link.
_WORD = rf"(?:{CODE_SPAN}|\\\S|\[(?>[^\[\]\\]|\\.)*+\]\([^()\s]*+\)|\S)+"
# A word that would start a list, heading, quote, rule or code block at the start of a line.
_OPENS_BLOCK = r">|```|~~~|(?:[-*+=_]+|#{1,6}|\d+[.)])$"
# Chinese and Japanese. A line end beside one does not read as a space.
_UNSPACED_SCRIPT = r"[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f]"


def wrap_item(item: str, width: int) -> list[str]:
    """The lines of a bullet that is given on one, each filled as far as `width` allows."""
    text_start = len(item) - len(item.lstrip()[1:].lstrip())
    first, *others = _words_of(item[text_start:])
    lines = [item[:text_start] + first]
    for word in others:
        longer = f"{lines[-1]} {word}"
        if display_width(longer) <= width:
            lines[-1] = longer
        else:
            lines.append(" " * text_start + word)
    return lines


def fitting_widths(items: list[str]) -> list[int]:
    """The usual widths that best explain where the lines of these items end.

    Wrapping by hand is seldom regular enough, and then no width fits.
    """
    bounds = [_bounds_on_width(item) for item in items]
    misfits = {}
    for width in _USUAL_WIDTHS:
        misfits[width] = sum(not least <= width <= most for least, most in bounds)
    fewest = min(misfits.values())
    if fewest > len(items) * _SHARE_OF_MISFITS:
        return []
    return [width for width in _USUAL_WIDTHS if misfits[width] == fewest]


def _bounds_on_width(item: str) -> tuple[int, int]:
    """The least and the greatest width at which wrapping would give the item's lines."""
    lines = [line.rstrip() for line in item.rstrip().split("\n")]
    least = 0
    for line in lines:
        # A word that is too long for any line says nothing of the width.
        if len(_words_of(line[1:])) > 1:
            least = max(least, display_width(line))
    most = max(_USUAL_WIDTHS)
    for line, next_line in pairwise(lines):
        next_word = _words_of(next_line)[0]
        most = min(most, display_width(f"{line} {next_word}") - 1)
    return least, most


def _words_of(text: str) -> list[str]:
    """The pieces of `text` between which a line may end."""
    words: list[str] = []
    for match in re.finditer(_WORD, text):
        if words and not _may_break_between(words[-1], match[0]):
            words[-1] += f" {match[0]}"
        else:
            words.append(match[0])
    return words


def _may_break_between(word: str, next_word: str) -> bool:
    if re.match(_OPENS_BLOCK, next_word):
        return False
    neighbours = word[-1] + next_word[0]
    return neighbours.isascii() or not re.search(_UNSPACED_SCRIPT, neighbours)
