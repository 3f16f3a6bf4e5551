"""Emphasis and escapes, which a formatter respells without changing what a line says.

Our bookkeeping knows a line by a digest of its spelling. So to recognise a line that has been
formatted, we try the spellings that it may have had.
"""

import re
from collections.abc import Iterator
from itertools import combinations

from okf_memory.format.text import add_backslashes, apply_edits, escape_markdown

CODE_SPAN = r"(?<![`\\])(?P<ticks>`++)[^`]++(?P=ticks)(?!`)"
# What a formatter leaves as it is: code, an escaped character, or a link's target.
_VERBATIM = rf"{CODE_SPAN}|\\.|\]\([^()\s]*+\)"
# The marks that Prettier makes of `*` and of `__`. An underscore inside a word is not one.
_FORMATTED_EMPHASIS = rf"{_VERBATIM}|(?P<mark>(?<!\w)_(?!_)|(?<!_)_(?!\w))"
_FORMATTED_STRONG = rf"{_VERBATIM}|(?P<mark>\*\*)"
# Emphasis around whole words, or else marks that could pair up, as in `a/*.py b/*.js`.
_MARKS = (
    rf"{_VERBATIM}|https?://\S++|(?<!\S)\*++(?!\S)"
    r"|(?<![^\s(])(?P<stars>\*\*?)(?P<words>\w[^*_`]*+)(?<=\w)(?P=stars)(?![^\s.,;:!?)])"
    r"|(?P<stray>\*++|(?<!\w)__++|__++(?!\w))"
)
# A backslash before punctuation, or the angle brackets that markdownlint puts around a URL.
_ESCAPE = rf"{CODE_SPAN}|\\(?P<escaped>[!-/:-@\[-`{{-~])|(?<!\\)<(?P<url>https?://[^\s<>]++)>"
_SIGNS_OF_MARKS = r"[*_\\<]"
_MARKS_AND_SPACES = r"[\s*_~\\<>]+"
_MOST_MARKS_TRIED = 6  # each one doubles the number of spellings


def as_formatted(text: str) -> str:
    """A line of Markdown in a spelling that formatters keep: `*so*` becomes `_so_`."""
    return re.sub(_MARKS, _respell_marks, text)


def _respell_marks(match: re.Match[str]) -> str:
    if match["stray"]:
        # Unescaped, Prettier would turn `__init__.py` into `**init**.py`.
        return add_backslashes(".", match["stray"])
    if match["stars"] == "*":
        return f"_{match['words']}_"
    return match[0]


def earlier_spellings(text: str) -> Iterator[str]:
    """`text`, and then what we may have written for a formatter to make `text` of it."""
    yield text
    if not re.search(_SIGNS_OF_MARKS, text):
        return
    for half_restored in _with_marks_swapped(text, _FORMATTED_STRONG, "__"):
        for spelling in _with_marks_swapped(half_restored, _FORMATTED_EMPHASIS, "*"):
            yield spelling
            unescaped = re.sub(_ESCAPE, _unescape, spelling)
            if unescaped != spelling:
                yield escape_markdown(unescaped)


def _with_marks_swapped(text: str, pattern: str, other_mark: str) -> Iterator[str]:
    """`text` with `other_mark` in place of none, some or all of the pairs of marks."""
    matches = re.finditer(pattern, text)
    swaps = [(*match.span(), other_mark) for match in matches if match["mark"]]
    tried = swaps[:_MOST_MARKS_TRIED]
    for count in range(0, len(tried) + 1, 2):
        for chosen in combinations(tried, count):
            yield apply_edits(text, list(chosen))
    if tried != swaps:
        yield apply_edits(text, swaps)


def _unescape(match: re.Match[str]) -> str:
    return match["escaped"] or match["url"] or match[0]


def without_marks(text: str) -> str:
    """`text` without the spaces and marks that a formatter may change, for comparing it."""
    return re.sub(_MARKS_AND_SPACES, "", text)
