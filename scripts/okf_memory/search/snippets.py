"""The stretch of a body that best shows why it matched the words of a query."""

import re

from okf_memory.format.text import one_line
from okf_memory.search.tokens import strip_accents

WIDTH = 200
_LEAD = 50  # how many characters before the matching word a snippet may start
_MOST_PLACES = 8  # at which a word is considered
# How much of the body is taken, since runs of white space shrink when it is put on one line.
_RAW_WIDTH = 3 * WIDTH
# All up to the last end of a sentence or paragraph, or start of a list item, heading or table row.
_TO_LAST_BREAK = r"(?s).*(?:[.!?]\s|。|\n\s*\n|\n(?=\s*[-*#|]))"
_LONGEST_WHOLE_TERM = 3  # A term this short keeps its last letter.
_ASCII_BYTES = bytes(range(128))


def snippet(body: str, terms: list[str]) -> str:
    """One line of `body` around the first of `terms` that it has, or "" if it has none.

    Give the most telling term first. Of its places, the one near most other terms is taken.
    """
    searched = _lower_without_accents(body)
    beginnings = [_word_beginning(term) for term in terms]
    place = _best_place(body, searched, beginnings)
    if place is None:
        return ""
    start, ellipsis = _opening_before(body, place)
    end = start + _RAW_WIDTH
    text = body[start:end]
    if "related" in searched[place:end]:
        text = _without_related_links(text, place - start)
    return ellipsis + one_line(text, WIDTH - len(ellipsis))


def _word_beginning(term: str) -> str:
    """How the words with this stem begin: "retr" for "retri", which is the stem of "retry"."""
    if len(term) > _LONGEST_WHOLE_TERM and term[-1] in "ie":
        return term[:-1]
    return term


def _best_place(body: str, searched: str, beginnings: list[str]) -> int | None:
    def count_terms_near(place: int) -> int:
        nearby = searched[max(place - _LEAD, 0) : place + WIDTH - _LEAD]
        return len([beginning for beginning in beginnings if beginning in nearby])

    for beginning in beginnings:
        if places := _places_of(body, searched, beginning):
            return max(places, key=count_terms_near)
    return None


def _places_of(body: str, searched: str, beginning: str) -> list[int]:
    """The first few places at which a word, or a part of a name, has this beginning."""
    places: list[int] = []
    place = searched.find(beginning)
    while place >= 0 and len(places) < _MOST_PLACES:
        is_inside_word = (
            beginning.isascii() and body[place - 1 : place].isalpha() and body[place].islower()
        )
        if not is_inside_word:
            places.append(place)
        place = searched.find(beginning, place + 1)
    return places


def _opening_before(body: str, place: int) -> tuple[int, str]:
    """Where a snippet around `place` starts, and an ellipsis if that is in mid-sentence."""
    earliest = max(place - _LEAD, 0)
    lead = body[earliest:place]
    if last_break := re.match(_TO_LAST_BREAK, lead):
        return earliest + last_break.end(), ""
    if earliest == 0:
        return 0, ""
    first_whole_word = lead.find(" ") + 1
    return earliest + first_whole_word, "…"


def _without_related_links(text: str, match_place: int) -> str:
    """`text` up to its section of related links, unless the match lies there."""
    from okf_memory.format.links import related_section  # few snippets come near one

    section = related_section(text)
    if section is None:
        return text
    section_start, _ = section
    if match_place < section_start:
        return text[:section_start]
    return text


def _lower_without_accents(text: str) -> str:
    """`text` as it is searched. Each character gives one, so that places are the same in both."""
    if text.isascii():
        return text.lower()
    # Dropping the ASCII first is far quicker than making a set of every character.
    non_ascii = text.encode().translate(None, _ASCII_BYTES).decode()
    for character in set(non_ascii):
        if not character.isalnum():
            continue
        plain = strip_accents(character).lower()[:1]
        if plain and plain != character:
            text = text.replace(character, plain)
    return text.lower()
