"""Markdown's headings and sections, and its lines as two copies are compared."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from okf_memory.format.text import one_line

LONG_SECTION_LINES = 60
DESCRIPTION_WIDTH = 160
TRAIL = " > "

_BLOCKS = MarkdownIt().enable("table").disable("inline")
_LOCAL_TARGET = r"(?<=\]\()(?!<?https?:)(?:[^()]|\([^()]*\))*|(?<=\]: )(?!<?https?:)\S+$"
_LABEL = r"(?i)[\W_]*(?:status|date|deciders|authors?|last updated)[\W_]*:|@\S+$|\[!|!\["


class Heading(NamedTuple):
    level: int
    text: str
    start: int  # its first line, from 0
    end: int


class Section(NamedTuple):
    trail: tuple[str, ...]  # its heading, after those it was split from
    text: str


@lru_cache(maxsize=8)
def _blocks(text: str) -> tuple[list[Heading], list[str]]:
    found, paragraphs = [], []
    tokens = _BLOCKS.parse(text)
    for token, following in pairwise(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            found.append(Heading(int(token.tag[1]), plain(following.content), *token.map))
        elif token.type == "paragraph_open":
            paragraphs.append(following.content)
    return found, paragraphs


def headings(text: str) -> list[Heading]:
    return _blocks(text)[0]


def plain(markdown: str) -> str:
    """One line, without links, tags and bold marks."""
    text = re.sub(r"!?\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])", r"\1", markdown)
    return one_line(re.sub(r"(`[^`]*`)|\*\*|</?[a-z][^<>]*>", lambda match: match[1] or "", text))


def summary(text: str) -> str:
    """The first sentence of prose, joined to the next ones while it says too little."""
    said = ""
    for paragraph in _blocks(text)[1]:
        if not re.match(_LABEL, paragraph) and (words := plain(paragraph)):
            if said:
                said += " " if said[-1] in ":.!?" else "; "
            said += words
            if len(said) >= 40 and not said.endswith(":"):
                break
    end = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?= )|[。！？]").search(said, 40)
    return one_line(said[: end.end()] if end else said.rstrip(":"), DESCRIPTION_WIDTH)


def sections(text: str, known: Collection[str]) -> list[Section]:
    """Cut at the top headings, and long sections at theirs. `known` trails keep an earlier cut."""
    lines, found = text.split("\n"), list[Section]()
    carried = ""
    for trail, start, end in _cut(headings(text), None, (), len(lines), known):
        carried += "\n".join(lines[start:end]) + "\n"
        # A heading with nothing under it goes with the next section.
        if any(not re.fullmatch(r"@\S+|[-=*_ ]+", line) for line in prose_lines(carried)):
            found.append(Section(trail, carried.strip("\n")))
            carried = ""
    if found and carried.strip():
        found[-1] = Section(found[-1].trail, f"{found[-1].text}\n\n{carried.rstrip()}")
    return found


def _cut(
    below: list[Heading],
    own: Heading | None,
    trail: tuple[str, ...],
    end: int,
    known: Collection[str],
    *,
    is_only: bool = False,
) -> Iterator[tuple[tuple[str, ...], int, int]]:
    start, key = own.start if own else 0, TRAIL.join(trail)
    is_top = own is None or own.level == 1
    was_cut = any(other.startswith(key + TRAIL) for other in known)
    if not (is_top or was_cut or (key not in known and end - start > LONG_SECTION_LINES)):
        below = []
    yield trail, start, below[0].start if below else end
    children: list[int] = []
    for number, heading in enumerate(below):
        if not children or heading.level <= below[children[-1]].level:
            children.append(number)
    # A file's only top heading is its title, and says nothing of a section.
    is_title = own is not None and own.level == 1 and is_only
    tops = sum(heading.level == 1 for heading in below)
    for first, last in zip(children, [*children[1:], len(below)], strict=False):
        child, child_end = below[first], below[last].start if last < len(below) else end
        child_trail = (*(() if is_title else trail), child.text)
        inner = below[first + 1 : last]
        yield from _cut(inner, child, child_trail, child_end, known, is_only=tops == 1)


def comparable(line: str) -> str:
    """A line without its spacing and its local link targets, which import and `move` rewrite."""
    return re.sub(_LOCAL_TARGET, "", " ".join(line.split()))


def prose_lines(text: str) -> list[str]:
    """Comparable lines, without blank ones and the headings that open or close the text."""
    skipped = {number for h in headings(text) for number in range(h.start, h.end)}
    lines = [(n, comparable(line)) for n, line in enumerate(text.split("\n")) if line.strip()]
    inner = [position for position, (n, _) in enumerate(lines) if n not in skipped]
    return [line for _, line in lines[inner[0] : inner[-1] + 1]] if inner else []
