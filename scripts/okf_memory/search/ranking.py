"""Ranking the concepts of some bundles for a query, and saying why each one matched."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import NamedTuple

from okf_memory.format.concept import Concept
from okf_memory.search.bm25 import NO_KEY, Key, Scorer, TermScores, key_of, place_and_doc
from okf_memory.search.postings import FIELD_BITS
from okf_memory.search.tokens import word_terms, words_of
from okf_memory.store.bundle import Bundle

ENOUGH_EXACT = 10  # A word that this many concepts have is not tried as a prefix.
MOST_WORDS_FORGIVEN = 32
_FIRST_PAGE = 12  # the matches that most callers read, and a look beyond them
_TIE_DECIMALS = 9  # Scores that agree this far are tied.


class Candidate(NamedTuple):
    """A concept that a search may return."""

    bundle: Bundle
    concept: Concept
    score: float
    key: Key = NO_KEY  # by which the ranking knows it


class Ranking:
    """The concepts that match one query."""

    def __init__(self, bundles: list[Bundle], terms: list[TermScores]) -> None:
        self._bundles = bundles
        # From the term that most concepts have to the rarest.
        self.terms = sorted(terms, key=lambda term: len(term.scores), reverse=True)
        self.scores = _add_scores(self.terms)
        # Semantic search fills this in: for each match by meaning, its closest passage's number.
        self.passages: dict[Key, int] = {}

    def best_first(self) -> Iterator[Key]:
        """The keys of the matches, from the highest score to the lowest."""
        scores = self.scores
        # The weak matches are many, so they are sorted only for a caller who reads that far.
        # One plain sort would make ranking up to twice as slow, and heapq up to a fifth slower.
        least_strong = self._score_that_a_page_reaches()
        strong = [key for key, score in scores.items() if score >= least_strong]
        yield from sorted(strong, key=scores.__getitem__, reverse=True)
        weak = [key for key, score in scores.items() if score < least_strong]
        yield from sorted(weak, key=scores.__getitem__, reverse=True)

    def candidates(self) -> Iterator[Candidate]:
        """The matches, best first.

        Ties go by bundle and then by id, so the order does not depend on the cache's history.
        """
        for score, keys in groupby(self.best_first(), self._rounded_score):
            tied = self._load(keys, score)
            tied.sort(key=lambda match: (self._bundles.index(match.bundle), match.concept.id))
            yield from tied

    def top(self, count: int) -> list[Candidate]:
        """The best `count` matches. Ties are left as they fall, so no more than these are read."""
        found = []
        for key in islice(self.best_first(), count):
            found += self._load([key], self._rounded_score(key))
        return found

    def candidate_for(self, bundle: Bundle, concept: Concept) -> Candidate:
        """A concept that was found in another way, with a score of 0 unless it matches too."""
        key = key_of(self._bundles.index(bundle), bundle.cache.doc_of(concept.id))
        return Candidate(bundle, concept, self.scores.get(key, 0), key)

    def fields_matched(self, candidate: Candidate) -> list[str]:
        """The candidate's fields that hold a term of the query, and "meaning" if that matched."""
        bits = 0
        for term in self.terms:
            bits |= term.field_bits_of(candidate.key)
        fields = [field for field, bit in FIELD_BITS.items() if bits & bit]
        if candidate.key in self.passages:
            fields.append("meaning")
        return fields

    def terms_matched(self, candidate: Candidate) -> list[str]:
        """The query's terms that the candidate has, first the one that adds most to its score."""
        key = candidate.key
        matched = [term for term in self.terms if key in term.scores]
        matched.sort(key=lambda term: (term.scores[key], term.term), reverse=True)
        return [term.term for term in matched]

    def words_approximated(self, candidate: Candidate) -> list[str]:
        """The query's words that the candidate matches only as a prefix or a typo."""
        words = set()
        for term in self.terms:
            if term.instead_of and candidate.key in term.scores:
                words.add(term.instead_of)
        return sorted(words)

    def closest_passage(self, candidate: Candidate) -> int | None:
        """The number of the passage by whose meaning the candidate matched, if it did."""
        return self.passages.get(candidate.key)

    def _score_that_a_page_reaches(self) -> float:
        """A score that a page of matches has or exceeds, or 0 if no term has that many.

        It is cheap to find, being taken from the matches of the rarest term that fills a page.
        """
        for term in reversed(self.terms):
            if len(term.scores) >= _FIRST_PAGE:
                totals = sorted(self.scores[key] for key in term.scores)
                return totals[-_FIRST_PAGE]
        return 0.0

    def _rounded_score(self, key: Key) -> float:
        return round(self.scores[key], _TIE_DECIMALS)

    def _load(self, keys: Iterable[Key], score: float) -> list[Candidate]:
        """The candidates with these keys, but for any that another process has just replaced."""
        found = []
        for key in keys:
            place, doc = place_and_doc(key)
            bundle = self._bundles[place]
            if concept := bundle.cache.get_by_doc(doc):
                found.append(Candidate(bundle, concept, score, key))
        return found


def _add_scores(terms: list[TermScores]) -> dict[Key, float]:
    """Each concept's total. The first term's scores are just copied, so put the commonest first."""
    if not terms:
        return {}
    totals = terms[0].scores.copy()
    for term in terms[1:]:
        for key, score in term.scores.items():
            totals[key] = totals.get(key, 0.0) + score
    return totals


class Ranker:
    """Ranks the concepts of some bundles. Making one indexes those that have changed."""

    def __init__(self, bundles: list[Bundle]) -> None:
        self._bundles = bundles
        self.scorer = _scorer_for(bundles)

    def rank(self, query: str, *, forgiving: bool = True) -> Ranking:
        """The concepts that have any term of `query`.

        A `forgiving` search also tries rare words as prefixes and as one-letter typos.
        """
        self.scorer.forget_if_full()
        terms_by_word = {word: word_terms(word) for word in words_of(query)}
        terms = list(chain.from_iterable(terms_by_word.values()))
        if not terms:
            # A query of nothing but stop words can still find a title such as "How to".
            terms = [word.lower() for word in terms_by_word]
        exact = self.scorer.exact(terms)
        found = list(exact.values())
        if forgiving:
            for word, its_terms in islice(terms_by_word.items(), MOST_WORDS_FORGIVEN):
                if not its_terms:
                    continue
                whole_word = exact[its_terms[-1]]
                if len(whole_word.scores) < ENOUGH_EXACT:
                    found += self.scorer.near(word, whole_word)
        return Ranking(self._bundles, found)


def _scorer_for(bundles: list[Bundle]) -> Scorer:
    """A scorer over `bundles`. A server gets the same one until a concept changes."""
    if not bundles:
        return Scorer([])
    caches = [bundle.cache for bundle in bundles]
    latest = bundles[0].latest_scorer
    if isinstance(latest, Scorer) and latest.caches == caches and latest.is_current:
        return latest
    # It gets caches and not bundles: a cycle of references would keep damaged caches open.
    scorer = Scorer(caches)
    bundles[0].latest_scorer = scorer
    return scorer
