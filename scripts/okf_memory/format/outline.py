"""The headings of a Markdown text, and the sentence that sums it up."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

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
# A heading under which "Skip tests." means the opposite, or is not the rule.
_NEGATING = (
    r"(?i)\b(?:never|not|no|non-goals?|\w+n['’]t|don['’]?t['’]?s?|avoid\w*"
    r"|anti[- ]?patterns?|forbid\w*|prohibi\w+|banned|disallowed|discouraged|unacceptable|bad"
    r"|wrong|incorrect|mistakes?|pitfalls?|smells|red flags|off[- ]limits|out of scope|rejected"
    r"|deprecated|ask first|nie(?:mals)?|nicht|verbot\w*|vermeiden|nooit|niet|jamais|pas|interdi\w+"
    r"|[ée]vit[ae]re?|nunca|não|proibid\w+|vietat\w|nigdy|никогда|нельзя|не|запре\w+)\b"
    r"|[❌🚫⛔✗✘]|禁止|不要|避免|严禁|いけない|しない|避け|アンチ|금지|하지 ?말"
)


class Heading(NamedTuple):
    level: int
    text: str
    start: int  # its first line, from 0
    end: int  # the line after its last


class _Outline(NamedTuple):
    headings: list[Heading]
    paragraphs: list[tuple[list[str], str]]  # each after the headings that it is under


def headings_of(text: str) -> list[Heading]:
    """The headings in `text`, but not those inside a quotation or a list."""
    return _parse_outline(text).headings


def without_markup(markdown: str) -> str:
    """`markdown` as one line, without links, tags and bold marks."""
    text = re.sub(_LINK, r"\1", markdown)
    return one_line(re.sub(_MARKUP, r"\1", text))


def summarise(text: str, headings_above: Sequence[str] = ()) -> str:
    """The first sentence of prose in `text`, joined to the next ones while it says too little.

    A heading such as "Never" is kept, be it in `text` or among the `headings_above` it.
    """
    opening = _opening_prose(text, headings_above)
    sentence_end = _SENTENCE_END.search(opening, _SHORTEST_SUMMARY)
    if sentence_end:
        return one_line(opening[: sentence_end.end()], _LONGEST_SUMMARY)
    return one_line(opening.rstrip(":"), _LONGEST_SUMMARY)


def _opening_prose(text: str, headings_above: Sequence[str]) -> str:
    """As many of the first paragraphs as a summary needs, joined into one line."""
    opening = ""
    negation = ""
    for trail, paragraph in _parse_outline(text).paragraphs:
        if re.match(_NOT_PROSE, paragraph):
            continue
        words = without_markup(paragraph)
        if not words:
            continue
        own_negation = _negation_in([*headings_above, *trail])
        if negation and own_negation != negation:
            break  # what follows would seem to be forbidden too
        if own_negation != negation:
            negation = own_negation
            words = f"{negation}: {words}"
        elif negation:
            opening = opening.removesuffix(".")  # so that the heading covers each item
        if opening.endswith((":", ".", "!", "?")):
            opening += " "
        elif opening:
            opening += "; "
        opening += words
        if len(opening) >= _SHORTEST_SUMMARY and not opening.endswith(":"):
            break
    return opening


def _negation_in(trail: list[str]) -> str:
    """The headings from the first such as "Never" on, or "" if there is none."""
    headings = list(dict.fromkeys(heading.rstrip(":：. ") for heading in trail))
    for position, heading in enumerate(headings):
        if re.search(_NEGATING, heading):
            return ": ".join(headings[position:])
    return ""


@lru_cache(maxsize=8)
def _parse_outline(text: str) -> _Outline:
    headings = []
    paragraphs = []
    above: list[Heading] = []
    label: list[str] = []
    text = re.sub(_ODD_SPACE_IN_HEADING, " ", text)
    # The token after an opening one holds the text.
    tokens = _BLOCK_PARSER.parse(text)
    for position, (token, following) in enumerate(pairwise(tokens)):
        if token.type == "heading_open" and token.level == 0 and token.map:
            level = int(token.tag.removeprefix("h"))
            start, end = token.map
            headings.append(Heading(level, without_markup(following.content), start, end))
            above = [heading for heading in above if heading.level < level] + headings[-1:]
            label = []
        elif token.type == "paragraph_open":
            if token.level == 0:
                label = []
            if _is_negating_label(tokens[position : position + 4]):
                label = [without_markup(following.content)]
            else:
                trail = [heading.text for heading in above] + label
                paragraphs.append((trail, following.content))
    return _Outline(headings, paragraphs)


def _is_negating_label(tokens: list[Token]) -> bool:
    """Whether a paragraph's three tokens and the next one are a line such as "Never" and a list."""
    if tokens[0].level > 0 or not tokens[-1].type.endswith("list_open"):
        return False
    line = tokens[1].content
    return not line.endswith((":", ".")) and bool(re.search(_NEGATING, line))
