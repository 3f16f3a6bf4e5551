"""The vectors of concepts' whole texts: their most telling terms, and the cosines between them.

Weighing every term of every concept is slow, so a *survey* keeps what that found. Any edit changes
the rarity of some terms, and so nearly every vector, but by an amount that can be bounded. A later
audit weighs a concept again only if the bounds leave its result open.
"""

import math
from collections import defaultdict
from itertools import islice, takewhile
from typing import NamedTuple

from okf_memory.audit.profiles import Rarities, WholeCounts
from okf_memory.search.similarity import Vector, Weights, cosine, emphasis, repeats_for, vector_of
from okf_memory.search.tokens import STEMMER_VERSION
from okf_memory.store.memo import Memo

# How many of a concept's most telling terms are used to find others to compare it with.
KEY_TERMS = 4
# A term with this share of the lightest key term's weight may soon take its place.
_RUNNER_UP = 0.9
# The heaviest terms, of which one in this many are taken, make up about half of a vector.
_HEAVY_PART = 4
# Once this share of the concepts has changed, the bounds are too wide to be of use.
_MOST_CHANGED = 0.02
# A rarity that has changed by a smaller share is not traced to the concepts that have its term.
_SLIGHT = 0.005
_DECIMALS = 3  # of a cosine in a survey
_MEMO_KEY = f"survey {STEMMER_VERSION}"

Bounds = tuple[float, float]  # the lowest and the highest that a cosine can be


class _Sketch(NamedTuple):
    """What a survey keeps of one vector."""

    doc: int
    length: float
    leaders: dict[str, float]  # the counts of the key terms and their runners-up
    cutoff: float  # every other shared term is lighter


class _Survey(NamedTuple):
    having: dict[str, int]  # by term, the number of concepts that have it
    sizes: dict[str, int]  # by term, that of its postings
    last_doc: int
    sketches: list[_Sketch]
    cosines: list[tuple[int, int, float, float]]  # two docs, and their bounds


def key_terms_among(weights: Weights, rarities: Rarities) -> list[str]:
    """The heaviest terms that another concept has too. A tie goes to the first in `weights`."""
    return list(islice(filter(rarities.is_shared, _heaviest_first(weights)), KEY_TERMS))


class AllVectors:
    """Every concept's vector as it is now."""

    def __init__(self, counts: WholeCounts, memo: Memo) -> None:
        self._table = counts.table
        self._memo = memo
        self.rarities = Rarities(len(counts.docs), {})
        weights: dict[int, Weights] = {doc: {} for doc in counts.docs}
        for term, by_doc in counts.of_all_terms():
            self.rarities.having[term] = len(by_doc)
            term_rarity = self.rarities[term]
            for doc, repeats in by_doc.items():
                if repeats == 1:  # Most are, and sharing one number saves time and memory.
                    weights[doc][term] = term_rarity
                else:
                    weights[doc][term] = emphasis(repeats) * term_rarity
        self.vectors = {doc: vector_of(each) for doc, each in weights.items()}
        self._heavy_terms: dict[int, frozenset[str]] = {}
        self._sketches: dict[int, _Sketch] = {}
        for doc, vector in self.vectors.items():
            terms = _heaviest_first(vector.weights)
            self._heavy_terms[doc] = frozenset(terms[: len(terms) // _HEAVY_PART])
            self._sketches[doc] = self._sketch(doc, vector, terms)
        self._cosines: dict[tuple[int, int], Bounds] = {}

    def _sketch(self, doc: int, vector: Vector, heaviest_first: list[str]) -> _Sketch:
        weights = vector.weights
        shared = filter(self.rarities.is_shared, heaviest_first)
        terms = list(islice(shared, KEY_TERMS))
        cutoff = 0.0
        if len(terms) == KEY_TERMS:
            cutoff = _RUNNER_UP * weights[terms[-1]]
        terms += takewhile(lambda term: weights[term] >= cutoff, shared)
        leaders: dict[str, float] = {}
        for term in terms:
            leaders[term] = repeats_for(weights[term] / self.rarities[term])
        return _Sketch(doc, vector.length, leaders, cutoff)

    def key_terms(self, doc: int) -> list[str]:
        return list(islice(self._sketches[doc].leaders, KEY_TERMS))

    def bounds(self, one: int, other: int) -> Bounds:
        """Quick bounds, from the heavy terms of `one` that `other` lacks."""
        vector = self.vectors[one]
        highest = 1.0
        if unshared := self._heavy_terms[one].difference(self.vectors[other].weights):
            unshared_part = math.hypot(*map(vector.weights.__getitem__, unshared)) / vector.length
            highest = math.sqrt(1 - unshared_part**2)
        self._cosines[one, other] = (0, highest)
        return 0, highest

    def cosine(self, one: int, other: int) -> float:
        exact = cosine(self.vectors[one], self.vectors[other])
        self._cosines[one, other] = (exact, exact)
        return exact

    def save_survey(self) -> None:
        cosines = []
        for (one, other), (low, high) in self._cosines.items():
            cosines.append((one, other, round(low, _DECIMALS), round(high, _DECIMALS)))
        last_doc = max(self._table.indexed_docs(), default=0)
        sketches = list(self._sketches.values())
        survey = _Survey(self.rarities.having, self._table.sizes(), last_doc, sketches, cosines)
        self._memo.put(_MEMO_KEY, survey)


class SurveyedVectors:
    """The same key terms and cosines as `AllVectors` gives, mostly from a survey."""

    def __init__(self, counts: WholeCounts, survey: _Survey) -> None:
        self._counts = counts
        self._sketches = {row[0]: _Sketch._make(row) for row in survey.sketches}
        self._cosines = {(one, other): (low, high) for one, other, low, high in survey.cosines}
        self._vectors: dict[int, Vector] = {}
        self._former = Rarities(len(self._sketches), survey.having)
        self.rarities = Rarities(len(counts.docs), dict(survey.having))
        # The number of concepts alone changes no rarity by a greater share than its own change.
        self._tolerance = _SLIGHT + abs(self.rarities.count / self._former.count - 1)
        # By doc, the counts of its terms whose rarity has changed by more than that.
        self._shifted: defaultdict[int, dict[str, float]] = defaultdict(dict)
        for term, by_doc in counts.of_terms(self._touched_terms(survey)):
            self.rarities.having[term] = len(by_doc)
            is_newly_shared = self.rarities.is_shared(term) and not self._former.is_shared(term)
            change = abs(self.rarities[term] / self._former[term] - 1)
            if is_newly_shared or change > self._tolerance:
                for doc, repeats in by_doc.items():
                    self._shifted[doc][term] = repeats
        self._angles = {doc: self._widest_angle(each) for doc, each in self._sketches.items()}

    def _touched_terms(self, survey: _Survey) -> set[str]:
        """The terms of each version that has come or gone."""
        table = self._counts.table
        sizes = table.sizes()
        terms = {term for term, size in survey.sizes.items() if sizes.get(term) != size}
        come_or_gone = self._counts.docs.keys() ^ self._sketches.keys()
        for doc in table.indexed_docs():
            if doc > survey.last_doc or doc in come_or_gone:
                terms.update(table.terms_of(doc))
        return terms

    def _widest_angle(self, sketch: _Sketch) -> float:
        """How far a vector can have turned since the survey. No cosine changes by more."""
        moved = self._tolerance
        if shifted := self._shifted.get(sketch.doc):
            then = self._former.weigh(shifted.items())
            now = self.rarities.weigh(shifted.items())
            moved += math.dist(then.values(), now.values()) / sketch.length
        return math.asin(min(moved, 1))

    def key_terms(self, doc: int) -> list[str]:
        if sketch := self._sketches.get(doc):
            repeats = sketch.leaders | self._shifted.get(doc, {})
            weights = self.rarities.weigh(sorted(repeats.items()))
            terms = key_terms_among(weights, self.rarities)
            lightest = 0.0
            if len(terms) == KEY_TERMS:
                lightest = weights[terms[-1]]
            if lightest >= sketch.cutoff * (1 + self._tolerance):
                return terms
        return key_terms_among(self._vector(doc).weights, self.rarities)

    def bounds(self, one: int, other: int) -> Bounds:
        if (one, other) not in self._cosines:
            return 0, 1
        low, high = self._cosines[one, other]
        slack = self._angles[one] + self._angles[other] + 10**-_DECIMALS
        return low - slack, high + slack

    def cosine(self, one: int, other: int) -> float:
        return cosine(self._vector(one), self._vector(other))

    def _vector(self, doc: int) -> Vector:
        if doc not in self._vectors:
            self._vectors[doc] = vector_of(self.rarities.weigh(self._counts.of_doc(doc)))
        return self._vectors[doc]


def vectors_of(counts: WholeCounts, memo: Memo) -> AllVectors | SurveyedVectors:
    if stored := memo.get(_MEMO_KEY):
        survey = _Survey._make(stored)
        surveyed = {doc for doc, *_ in survey.sketches}
        changed = max(len(surveyed - counts.docs.keys()), len(counts.docs.keys() - surveyed))
        if changed < _MOST_CHANGED * len(surveyed):
            return SurveyedVectors(counts, survey)
    return AllVectors(counts, memo)


def _heaviest_first(weights: Weights) -> list[str]:
    return sorted(weights, key=weights.__getitem__, reverse=True)
