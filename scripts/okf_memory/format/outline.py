"""The headings of a Markdown text, and the sentence that sums it up."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from okf_memory.format.text import one_line

_SHORTEST_SUMMARY = 40
_LONGEST_SUMMARY = 160

_BLOCK_PARSER = MarkdownIt().enable("table").disable("inline")
# [text](target), [text][label] or ![text](target). The group is the text.
_LINK = r"!?\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])"
# A bold mark or an HTML tag. The group is a code span, in which neither is markup.
_MARKUP = r"(`[^`]*`)|\*\*|</?[a-z][^<>]*>"
# How a paragraph that is not prose starts: "Status: accepted", "@AGENTS.md", a badge, an image.
_NOT_PROSE = r"(?i)[\W_]*(?:status|date|deciders|authors?|last updated)[\W_]*:|@\S+$|\[!|!\["
# A no-break or wide space after a heading's marks, which Markdown would not take for a space.
_ODD_SPACE_IN_HEADING = r"(?<=#)[\xa0\u2007\u202f\u3000]"
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?= )|[。！？]")


class Heading(NamedTuple):
    level: int
    text: str
    start: int  # its first line, from 0
    end: int  # the line after its last


class _Outline(NamedTuple):
    headings: list[Heading]
    paragraphs: list[str]


def headings_of(text: str) -> list[Heading]:
    """The headings in `text`, but not those inside a quotation or a list."""
    return _parse_outline(text).headings


def without_markup(markdown: str) -> str:
    """`markdown` as one line, without links, tags and bold marks."""
    text = re.sub(_LINK, r"\1", markdown)
    return one_line(re.sub(_MARKUP, r"\1", text))


def summarise(text: str) -> str:
    """The first sentence of prose in `text`, joined to the next ones while it says too little."""
    opening = _opening_prose(text)
    sentence_end = _SENTENCE_END.search(opening, _SHORTEST_SUMMARY)
    if sentence_end:
        return one_line(opening[: sentence_end.end()], _LONGEST_SUMMARY)
    return one_line(opening.rstrip(":"), _LONGEST_SUMMARY)


def _opening_prose(text: str) -> str:
    """As many of the first paragraphs as a summary needs, joined into one line."""
    opening = ""
    for paragraph in _parse_outline(text).paragraphs:
        if re.match(_NOT_PROSE, paragraph):
            continue
        words = without_markup(paragraph)
        if not words:
            continue
        if opening.endswith((":", ".", "!", "?")):
            opening += " "
        elif opening:
            opening += "; "
        opening += words
        if len(opening) >= _SHORTEST_SUMMARY and not opening.endswith(":"):
            break
    return opening


@lru_cache(maxsize=8)
def _parse_outline(text: str) -> _Outline:
    headings = []
    paragraphs = []
    text = re.sub(_ODD_SPACE_IN_HEADING, " ", text)
    # The token after an opening one holds the text.
    for token, following in pairwise(_BLOCK_PARSER.parse(text)):
        if token.type == "heading_open" and token.level == 0 and token.map:
            level = int(token.tag.removeprefix("h"))
            start, end = token.map
            headings.append(Heading(level, without_markup(following.content), start, end))
        elif token.type == "paragraph_open":
            paragraphs.append(following.content)
    return _Outline(headings, paragraphs)
