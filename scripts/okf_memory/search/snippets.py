"""The passage of a body that best shows why it matched."""

import re

from okf_memory.format.links import related_section
from okf_memory.format.text import one_line
from okf_memory.search.tokens import strip_accents

WIDTH = 200
_LEAD = 50
_MOST_PLACES = 8
_ASCII = bytes(range(128))
# Up to 700 characters: to the end of the text, or else of a paragraph, or else of a word.
_PASSAGE = r"(?s)\S(?:.{0,699}\Z|.{299,699}(?=\n)|.{0,699}(?=\s)|.{699})"
_MOST_PASSAGES = 24


def snippet(body: str, terms: list[str]) -> str:
    """The stretch with the most of `terms` around the first, which should be the most telling."""
    searched = body.lower() if body.isascii() else _folded_in_place(body)
    # A stem is its word's beginning, but for an ending such as the i of "retri" from "retry".
    stems = [term[:-1] if len(term) > 3 and term[-1] in "ie" else term for term in terms]
    places = next(filter(None, (_places(body, searched, stem) for stem in stems)), None)
    if not places:
        return ""

    def variety(place: int) -> int:
        return sum(map(searched[max(place - _LEAD, 0) : place + WIDTH - _LEAD].__contains__, stems))

    first = max(places, key=variety)
    start = max(first - _LEAD, 0)
    lead, mark = body[start:first], ""
    if sentence := re.match(r"(?s).*(?:[.!?]\s|。|\n\s*\n|\n(?=\s*[-*#|]))", lead):
        start += sentence.end()
    elif start:
        start, mark = start + lead.find(" ") + 1, "…"
    end = start + 3 * WIDTH
    text = body[start:end]
    if "related" in searched[first:end] and (links := related_section(text)):
        text = text[: links[0]] if first < start + links[0] else text
    return mark + one_line(text, WIDTH - len(mark))


def passages_of(body: str) -> list[str]:
    """The pieces in which a model reads a body."""
    paragraphs = (" ".join(text.split()) for text in re.split(r"\n\s*\n", body.strip()))
    return re.findall(_PASSAGE, "\n".join(paragraphs))[:_MOST_PASSAGES] or [""]


def passage(body: str, number: int) -> str:
    """The opening of one of those pieces."""
    text = "".join(passages_of(body)[number : number + 1])
    return one_line(f"…{text}" if number else text, WIDTH) if text else ""


def _places(body: str, searched: str, stem: str) -> list[int]:
    """Where words, or the parts of names, begin with `stem`."""
    places: list[int] = []
    place = searched.find(stem)
    while place >= 0 and len(places) < _MOST_PLACES:
        if not (stem.isascii() and body[place - 1 : place].isalpha() and body[place].islower()):
            places.append(place)
        place = searched.find(stem, place + 1)
    return places


def _folded_in_place(text: str) -> str:
    """Folded one character for one, so that offsets still hold."""
    others = text.encode().translate(None, _ASCII).decode()  # far quicker than a set of them all
    for character in filter(str.isalnum, set(others)):
        plain = (strip_accents(character).lower() or character)[0]
        if plain != character:
            text = text.replace(character, plain)
    return text.lower()
