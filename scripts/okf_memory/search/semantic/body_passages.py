"""The passages into which a body is cut, so that a model can read one at a time."""

import re

from okf_memory.format.text import one_line
from okf_memory.search.snippets import WIDTH

# Up to 700 characters: to the end of the text, or else of a paragraph, or else of a word.
_PASSAGE = r"(?s)\S(?:.{0,699}\Z|.{299,699}(?=\n)|.{0,699}(?=\s)|.{699})"
_BLANK_LINE = r"\n\s*\n"
_MOST_PASSAGES = 24


def passages_of(body: str) -> list[str]:
    """The first passages of a body. An empty body has one, which is empty."""
    paragraphs = re.split(_BLANK_LINE, body.strip())
    lines = [" ".join(paragraph.split()) for paragraph in paragraphs]
    passages = re.findall(_PASSAGE, "\n".join(lines))
    return passages[:_MOST_PASSAGES] or [""]


def passage_opening(body: str, number: int) -> str:
    """The start of one passage, as a snippet. The first passage is number 0."""
    passages = passages_of(body)
    if number >= len(passages):
        return ""
    if number == 0:
        return one_line(passages[0], WIDTH)
    return one_line(f"…{passages[number]}", WIDTH)
