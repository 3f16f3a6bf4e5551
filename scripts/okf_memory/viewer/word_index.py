"""The index of `okf search`, packed for the page. templates/view/ranking.js reads it."""

import html
import re
from collections import Counter, defaultdict
from typing import TypedDict

from okf_memory.format.text import STOP_WORDS
from okf_memory.search import bm25, ranking, spelling, tokens
from okf_memory.search.postings import WEIGHTS, Postings, counts_in
from okf_memory.secrets.redaction import REDACTED
from okf_memory.store.bundle import Bundle
from okf_memory.viewer.page_data import PageEntry

_NO_STEP = ord("@")  # the first character after the digits and "<"
_LONGEST_STEP = 50_000  # Further on lie code points that UTF-8 cannot hold.
_TAG = r"<[^>]*>"
# When a word also matches as a prefix or a typo, and what such a match is worth.
_FORGIVING = {
    "most_words": ranking.MOST_WORDS_FORGIVEN,
    "enough_exact": ranking.ENOUGH_EXACT,
    "shortest_prefix": spelling.SHORTEST_PREFIX,
    "most_completions": spelling.MOST_COMPLETIONS,
    "shortest_typo": spelling.SHORTEST_TYPO,
    "longest_typo": spelling.LONGEST_TYPO,
    "most_letters_cut": spelling.MOST_LETTERS_CUT,
    "fewest_letters_left": spelling.FEWEST_LETTERS_LEFT,
    "prefix_weight": bm25.PREFIX_WEIGHT,
    "typo_weight": bm25.TYPO_WEIGHT,
    "share_of_worst_exact": bm25.SHARE_OF_WORST_EXACT,
}

# For each term, its weighted count in each concept that has it, by the concept's place in the page.
_Counts = defaultdict[str, dict[int, int]]


class WordRules(TypedDict):
    """The tables of search/tokens.py, with which templates/view/terms.js reads a query."""

    stop_words: list[str]
    marks: str
    plain_spellings: dict[str, str]
    unspaced_run: str
    word: str
    part_boundary: str
    acronym_plural: str
    longest_term: int


class WordIndex(TypedDict):
    # Two long texts load much sooner than a mapping with as many keys.
    terms: str  # sorted, with spaces between
    postings: str  # those of each term, with spaces between; see `_pack`
    lengths: list[int]  # of each concept, in weighted terms
    k1: float
    b: float
    rules: WordRules
    forgiving: dict[str, float]


def word_index(bundles: list[Bundle], entries: list[PageEntry], secrets: list[str]) -> WordIndex:
    """The index of the page's `entries`. It has no term of a value that the page leaves out."""
    counts: _Counts = defaultdict(dict)
    place_by_address = {entry["id"]: place for place, entry in enumerate(entries)}
    indexed_places: set[int] = set()
    for bundle in bundles:
        place_by_doc = {}
        for concept_id, body in bundle.cache.bodies().items():
            place = place_by_address.get(bundle.address(concept_id))
            if place is not None and not _had_secret(entries[place], body, secrets):
                place_by_doc[bundle.cache.doc_of(concept_id)] = place
        _add_cached_terms(counts, bundle, place_by_doc)
        indexed_places.update(place_by_doc.values())
    for place, entry in enumerate(entries):
        if place not in indexed_places:
            for term, count in _count_shown_terms(entry).items():
                counts[term][place] = count

    lengths = [0] * len(entries)
    for by_place in counts.values():
        for place, count in by_place.items():
            lengths[place] += count
    terms = sorted(counts, key=lambda term: term.encode("utf-16-be"))  # as JavaScript orders text
    return {
        "terms": " ".join(terms),
        "postings": " ".join(_pack(counts[term]) for term in terms),
        "lengths": lengths,
        "k1": bm25.K1,
        "b": bm25.B,
        "rules": _word_rules(),
        "forgiving": _FORGIVING,
    }


def _had_secret(entry: PageEntry, body: str, secrets: list[str]) -> bool:
    """Whether the cache's index may hold more of the concept than the page shows."""
    if any(REDACTED in text for text in _shown_fields(entry).values()):
        return True
    return any(secret in body for secret in secrets)


def _shown_fields(entry: PageEntry) -> dict[str, str]:
    return {
        "title": entry["title"],
        "tags": " ".join(entry["tags"]),
        "description": entry["description"],
        "id": entry["id"],
        "body": entry["html"],
    }


def _count_shown_terms(entry: PageEntry) -> Counter[str]:
    fields = _shown_fields(entry)
    fields["body"] = html.unescape(re.sub(_TAG, " ", fields["body"]))
    counts: Counter[str] = Counter()
    for field, text in fields.items():
        counts.update(tokens.terms_of(text) * WEIGHTS[field])
    return counts


def _add_cached_terms(counts: _Counts, bundle: Bundle, place_by_doc: dict[int, int]) -> None:
    for term, packed in Postings(bundle.cache).table.all_postings():
        by_place = {
            place_by_doc[doc]: int(count)
            for doc, count in counts_in(packed).items()
            if doc in place_by_doc
        }
        if by_place:
            counts[term].update(by_place)


def _pack(count_by_place: dict[int, int]) -> str:
    """A term's postings as text: "BA3" is once in concept 2, and three times in concept 3.

    A character says how far on the next concept is, and digits give any count other than 1.
    """
    pieces = []
    reached = 0
    for place, count in sorted(count_by_place.items()):
        while place - reached > _LONGEST_STEP:
            pieces.append(chr(_NO_STEP + _LONGEST_STEP) + "0")
            reached += _LONGEST_STEP
        pieces.append(chr(_NO_STEP + place - reached))
        if count != 1:
            pieces.append(str(count))
        reached = place
    return "".join(pieces)


def _word_rules() -> WordRules:
    return {
        "stop_words": sorted(STOP_WORDS),
        "marks": tokens.MARKS,
        "plain_spellings": tokens.PLAIN_SPELLINGS,
        "unspaced_run": tokens.UNSPACED_RUN,
        # In JavaScript, \w knows only ASCII.
        "word": tokens.ANY_WORD.replace(r"[^\W_]", r"[\p{L}\p{N}]"),
        "part_boundary": tokens.PART_BOUNDARY,
        "acronym_plural": tokens.ACRONYM_PLURAL,
        "longest_term": tokens.LONGEST_TERM,
    }
