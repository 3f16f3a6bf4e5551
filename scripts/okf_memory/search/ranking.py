"""BM25 over one or more bundles, as if they were one, so that their scores compare."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from okf_memory.search.postings import FIELD_BITS, POSTING, Postings, fields_in
from okf_memory.search.spelling import completions, corrections
from okf_memory.search.tokens import word_terms, words_of
from okf_memory.store.bundle import Bundle

K1, B = 1.2, 0.75
# A hit's key is its doc number, with its bundle's place in the list above these bits.
DOC_BITS = 32
_PREFIX_WEIGHT, _TYPO_WEIGHT = 0.4, 0.7
_ENOUGH_EXACT = 10
_MOST_WORDS_FORGIVEN = 32
_MOST_TERMS_KEPT = 20_000
_PAGE = 12  # the hits that most callers read, and a look beyond them


def idf(count: int, having: int) -> float:
    """Always positive. Okapi's own gives 0 to a match in a bundle of two."""
    return math.log(1 + (count - having + 0.5) / (having + 0.5))


class Matches(NamedTuple):
    """One term's score for each hit that has it."""

    term: str
    scores: dict[int, float]
    postings: list[bytes]  # from each bundle
    instead_of: str = ""  # the query's word, if this term only resembles it

    def fields_of(self, key: int) -> int:
        """The bits of the fields that hold the term. Looked up late, as few hits are shown."""
        place, doc = divmod(key, 2**DOC_BITS)
        return fields_in(self.postings[place], doc) if key in self.scores else 0


class Ranking(NamedTuple):
    scores: dict[int, float]
    matches: list[Matches]  # the commonest term first
    passages: Mapping[int, int] = {}  # for each hit by meaning, its closest passage

    def best_first(self) -> Iterator[int]:
        """The weak hits are many, and are sorted only for a caller who reads that far."""
        scores = self.scores
        # The hits on one rare term show cheaply what score a page of hits is sure to reach.
        sample = next((m.scores for m in reversed(self.matches) if len(m.scores) >= _PAGE), None)
        bar = sorted(map(scores.__getitem__, sample))[-_PAGE] if sample else 0.0
        strong = [key for key, score in scores.items() if score >= bar]
        yield from sorted(strong, key=scores.__getitem__, reverse=True)
        yield from sorted(scores, key=scores.__getitem__, reverse=True)[len(strong) :]

    def matched_on(self, key: int) -> list[str]:
        bits = 0
        for matches in self.matches:
            bits |= matches.fields_of(key)
        fields = [field for field, bit in FIELD_BITS.items() if bits & bit]
        return [*fields, "meaning"] if key in self.passages else fields

    def terms_in(self, key: int) -> list[str]:
        """From the one that adds most to the hit's score to the one that adds least."""
        found = [(m.scores[key], m.term) for m in self.matches if key in m.scores]
        return [term for _, term in sorted(found, reverse=True)]

    def approximated_in(self, key: int) -> list[str]:
        """The query's words that this hit matches only as a prefix or a typo."""
        return sorted({m.instead_of for m in self.matches if m.instead_of and key in m.scores})


class Ranker:
    """Valid for as long as its postings are; it remembers the terms it has scored."""

    def __init__(self, indexes: list[Postings]) -> None:
        self.indexes = indexes
        self.count = sum(index.count for index in indexes)
        self._average_length = sum(index.total_length for index in indexes) / (self.count or 1)
        self._exact: dict[str, Matches] = {}
        self._near: dict[str, list[Matches]] = {}
        self._having: dict[str, int] = {}

    @property
    def is_current(self) -> bool:
        """Whether no concept has changed since it was indexed."""
        return all(index.is_current for index in self.indexes)

    def rank(self, query: str, *, forgiving: bool = True) -> Ranking:
        """Terms are ORed. A `forgiving` search also tries prefixes and one-letter typos."""
        if len(self._exact) + len(self._near) + len(self._having) > _MOST_TERMS_KEPT:
            self._exact, self._near, self._having = {}, {}, {}
        words = {word: word_terms(word) for word in words_of(query)}
        terms = dict.fromkeys(chain(*words.values())) or dict.fromkeys(map(str.lower, words))
        self._load(terms)
        found = [self._exact[term] for term in terms]
        for word, parts in islice(words.items(), _MOST_WORDS_FORGIVEN if forgiving else 0):
            if parts and len((exact := self._exact[parts[-1]]).scores) < _ENOUGH_EXACT:
                if word not in self._near:
                    self._near[word] = self._near_to(word, exact)
                found += self._near[word]
        found.sort(key=lambda matches: len(matches.scores), reverse=True)
        scores = found[0].scores.copy() if found else {}
        for matches in found[1:]:
            for key, score in matches.scores.items():
                scores[key] = scores.get(key, 0.0) + score
        return Ranking(scores, found)

    def having(self, term: str) -> int:
        """How many concepts have `term`."""
        if term not in self._having:
            self._having[term] = sum(index.having(term) for index in self.indexes)
        return self._having[term]

    def _load(self, terms: Iterable[str]) -> None:
        if not (new := [term for term in terms if term not in self._exact]):
            return
        fixed, per_length = K1 * (1 - B), K1 * B / (self._average_length or 1)
        found = [index.of(new) for index in self.indexes]
        for term in new:
            postings = [of.get(term, b"") for of in found]
            weight = idf(self.count, sum(map(len, postings)) // POSTING.size) * (K1 + 1)
            scores = {
                place << DOC_BITS | doc if place else doc: (
                    weight * count / (fixed + per_length * length + count)
                )
                for place, packed in enumerate(postings)
                for doc, count, length, _ in POSTING.iter_unpack(packed)
            }
            self._exact[term] = Matches(term, scores, postings)

    def _near_to(self, word: str, exact: Matches) -> list[Matches]:
        longer = {term for index in self.indexes for term in completions(index, word)}
        longer.discard(exact.term)
        found = self._as_one_term(word, longer, _PREFIX_WEIGHT, exact)
        if not exact.scores and (guesses := corrections(word) - longer):
            known = {guess for index in self.indexes for guess in index.of(guesses)}
            found += self._as_one_term(word, known, _TYPO_WEIGHT, exact)
        return found

    def _as_one_term(
        self, word: str, terms: set[str], weight: float, exact: Matches
    ) -> list[Matches]:
        """Score each hit by its best of `terms`, and below every hit on the exact term."""
        if not terms:
            return []
        self._load(terms)
        best: dict[int, tuple[float, str]] = {}
        for term in terms:
            for key, score in self._exact[term].scores.items():
                if key not in exact.scores:
                    best[key] = max(best.get(key, (0.0, "")), (score, term))
        if best and exact.scores:
            weight = min(weight, 0.9 * min(exact.scores.values()) / max(best.values())[0])
        found = {
            term: Matches(term, {}, self._exact[term].postings, word) for term in sorted(terms)
        }
        for key, (score, term) in best.items():
            found[term].scores[key] = score * weight
        return [matches for matches in found.values() if matches.scores]


# By its first bundle, so that a ranker is dropped, and its caches closed, when that bundle is.
_latest_rankers: WeakKeyDictionary[Bundle, Ranker] = WeakKeyDictionary()


def ranker_for(bundles: list[Bundle]) -> Ranker:
    """A ranker over `bundles`. A server gets the same one until a concept changes."""
    if not bundles:
        return Ranker([])
    caches = [bundle.cache for bundle in bundles]
    latest = _latest_rankers.get(bundles[0])
    if latest and [index.cache for index in latest.indexes] == caches and latest.is_current:
        return latest
    ranker = Ranker([Postings(cache) for cache in caches])
    _latest_rankers[bundles[0]] = ranker
    return ranker
