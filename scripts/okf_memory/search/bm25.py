"""BM25 scores for single terms, over several bundles as if they were one, so that they compare."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from okf_memory.search.postings import Postings, field_bits_in
from okf_memory.search.spelling import completions, corrections
from okf_memory.store.cache import ConceptCache
from okf_memory.store.term_table import POSTING

K1 = 1.2  # how long the repeats of a term go on adding to a score
B = 0.75  # how much a concept's length counts against it
PREFIX_WEIGHT = 0.4
TYPO_WEIGHT = 0.7
SHARE_OF_WORST_EXACT = 0.9  # the most that a near match may score
_MOST_TERMS_KEPT = 20_000

# A key names a concept among several bundles. It is a single number because scoring fills
# dictionaries with thousands of them. No other module knows how one is made.
Key = int
NO_KEY: Key = -1
_KEYS_PER_BUNDLE = 2**32


def key_of(place: int, doc: int) -> Key:
    """The key of a doc of the bundle that has this place in the list of bundles."""
    return place * _KEYS_PER_BUNDLE + doc


def place_and_doc(key: Key) -> tuple[int, int]:
    return divmod(key, _KEYS_PER_BUNDLE)


def idf(count: int, having: int) -> float:
    """The weight of a term that `having` of `count` concepts have.

    It is always positive. Okapi's own formula gives 0 to a match in a bundle of two.
    """
    return math.log(1 + (count - having + 0.5) / (having + 0.5))


class TermScores(NamedTuple):
    """One term's score for each concept that has it."""

    term: str
    scores: dict[Key, float]
    postings: list[bytes]  # from each bundle
    instead_of: str = ""  # the query's word, if this term only resembles it

    def field_bits_of(self, key: Key) -> int:
        """The bits of a concept's fields that hold the term. Looked up late, as few are shown."""
        if key not in self.scores:
            return 0
        place, doc = place_and_doc(key)
        return field_bits_in(self.postings[place], doc)


class Scorer:
    """Scores terms, and remembers the results. It is valid until a concept changes."""

    def __init__(self, caches: list[ConceptCache]) -> None:
        self.caches = caches  # one for each bundle
        self._indexes = [Postings(cache) for cache in caches]
        self.count = sum(index.count for index in self._indexes)  # of concepts
        total_length = sum(index.total_length for index in self._indexes)
        self._average_length = total_length / (self.count or 1)
        self._exact: dict[str, TermScores] = {}  # by term
        self._near: dict[str, list[TermScores]] = {}  # by word
        self._having: dict[str, int] = {}  # by term

    @property
    def is_current(self) -> bool:
        return all(index.is_current for index in self._indexes)

    def forget_if_full(self) -> None:
        """Keep a server's memory bounded, however many terms it is asked for."""
        if len(self._exact) + len(self._near) + len(self._having) > _MOST_TERMS_KEPT:
            self._exact = {}
            self._near = {}
            self._having = {}

    def count_having(self, term: str) -> int:
        """How many concepts have `term`."""
        if term not in self._having:
            self._having[term] = sum(index.table.count_having(term) for index in self._indexes)
        return self._having[term]

    def prominence(self, term: TermScores, key: Key) -> float:
        """From 0 to 1, how much a concept uses an exact term for its length, rare or not."""
        highest_possible = idf(self.count, len(term.scores)) * (K1 + 1)
        return term.scores[key] / highest_possible

    def exact(self, terms: Iterable[str]) -> dict[str, TermScores]:
        """The scores of each of `terms`, by term."""
        wanted = dict.fromkeys(terms)
        new_terms = [term for term in wanted if term not in self._exact]
        if new_terms:
            by_bundle = [index.table.postings_of(new_terms) for index in self._indexes]
            for term in new_terms:
                postings = [found.get(term, b"") for found in by_bundle]
                self._exact[term] = TermScores(term, self._score(postings), postings)
        return {term: self._exact[term] for term in wanted}

    def near(self, word: str, exact: TermScores) -> list[TermScores]:
        """The scores of the terms that `word` may be the beginning of, or a typo for."""
        if word not in self._near:
            self._near[word] = self._find_near(word, exact)
        return self._near[word]

    def _score(self, postings: list[bytes]) -> dict[Key, float]:
        having = sum(map(len, postings)) // POSTING.size
        # The parts of BM25's formula that are the same for every concept.
        weight = idf(self.count, having) * (K1 + 1)
        fixed = K1 * (1 - B)
        per_length = K1 * B / (self._average_length or 1)
        scores: dict[Key, float] = {}
        for place, packed in enumerate(postings):
            by_doc = {
                doc: weight * count / (fixed + per_length * length + count)
                for doc, count, length, _ in POSTING.iter_unpack(packed)
            }
            if place == 0:
                scores = by_doc  # In the first bundle, a doc's number is its key.
            else:
                first_key = key_of(place, 0)  # A call for each doc would be slow.
                for doc, score in by_doc.items():
                    scores[first_key + doc] = score
        return scores

    def _find_near(self, word: str, exact: TermScores) -> list[TermScores]:
        longer_terms: set[str] = set()
        for index in self._indexes:
            longer_terms.update(completions(index.table, word))
        longer_terms.discard(exact.term)
        found = self._score_as_one_term(word, longer_terms, PREFIX_WEIGHT, exact)
        if exact.scores:
            return found  # A word that some concept has is no typo.
        guesses = corrections(word) - longer_terms
        known_guesses: set[str] = set()
        for index in self._indexes:
            known_guesses.update(index.table.postings_of(guesses))
        return found + self._score_as_one_term(word, known_guesses, TYPO_WEIGHT, exact)

    def _score_as_one_term(
        self, word: str, terms: set[str], weight: float, exact: TermScores
    ) -> list[TermScores]:
        """Score each concept by its best of `terms`, and below every one with the exact term."""
        if not terms:
            return []
        scored = self.exact(terms)
        best: dict[Key, tuple[float, str]] = {}  # each concept's best score, and its term
        for term, term_scores in scored.items():
            for key, score in term_scores.scores.items():
                if key in exact.scores:
                    continue
                if key not in best or (score, term) > best[key]:
                    best[key] = (score, term)
        if best and exact.scores:
            highest, _ = max(best.values())
            ceiling = SHARE_OF_WORST_EXACT * min(exact.scores.values())
            weight = min(weight, ceiling / highest)
        by_term: dict[str, dict[Key, float]] = {}
        for key, (score, term) in best.items():
            by_term.setdefault(term, {})[key] = score * weight
        return [
            TermScores(term, by_term[term], scored[term].postings, instead_of=word)
            for term in sorted(by_term)
        ]
