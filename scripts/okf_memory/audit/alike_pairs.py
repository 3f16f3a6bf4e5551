"""Which concepts may be much alike, found without comparing each with every other."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, islice
from typing import NamedTuple

from okf_memory.audit.concept_text import ConceptText
from okf_memory.audit.profiles import OwnTerms, profiles_of
from okf_memory.search.similarity import DUPLICATE, Vector, Weights, cosine, likeness_given
from okf_memory.store.cache import ConceptCache

# How many of a concept's most telling terms are used to find others to compare it with.
_KEY_TERMS = 4
# What many concepts share is a template or a common word, not a copied fact.
_MOST_SHARERS = 18
# The heaviest terms, of which one in this many are taken, make up about half of a vector.
_HEAVY_PART = 4
# Concepts that fall a little short of being duplicates may still contradict each other,
_ALIKE_ENOUGH_TO_CONTRADICT = DUPLICATE - 0.15
# unless the cosine of their summaries is below this.
_DIFFERENT_SUMMARIES = 0.2


class AlikePair(NamedTuple):
    one: ConceptText
    other: ConceptText
    likeness: float


def alike_pairs(
    cache: ConceptCache,
    terms_by_text: dict[ConceptText, OwnTerms],
) -> Iterator[AlikePair]:
    """The pairs that are duplicates, or alike enough to contradict each other, in order.

    Only concepts that share one of their most telling terms are compared.
    """
    texts = list(terms_by_text)
    profiles, shared_terms = profiles_of(cache, terms_by_text)
    heavy_terms = []
    positions_by_term: dict[str, list[int]] = {}
    for position, profile in enumerate(profiles):
        in_summary = _heaviest_first(profile.summary.weights)
        in_whole = _heaviest_first(profile.whole.weights)
        heavy_terms.append(frozenset(in_whole[: len(in_whole) // _HEAVY_PART]))
        key_terms: set[str] = set()
        for terms in (in_summary, in_whole):
            key_terms.update(islice(filter(shared_terms.__contains__, terms), _KEY_TERMS))
        for term in key_terms:
            positions_by_term.setdefault(term, []).append(position)
    for first, second in _pairs_among(positions_by_term.values()):
        one, other = profiles[first], profiles[second]
        of_summaries = cosine(one.summary, other.summary)
        needed = _ALIKE_ENOUGH_TO_CONTRADICT
        if of_summaries < _DIFFERENT_SUMMARIES:
            needed = DUPLICATE
        at_most = _highest_cosine(one.whole, other.whole, heavy_terms[first])
        if likeness_given(one, other, of_summaries, at_most) < needed:
            continue
        score = likeness_given(one, other, of_summaries, cosine(one.whole, other.whole))
        if score >= needed:
            yield AlikePair(texts[first], texts[second], score)


def _pairs_among(groups: Iterable[list[int]]) -> list[tuple[int, int]]:
    pairs: set[tuple[int, int]] = set()
    for positions in groups:
        if len(positions) <= _MOST_SHARERS:
            pairs.update(combinations(positions, 2))
    return sorted(pairs)


def _highest_cosine(one: Vector, other: Vector, heavy_terms: frozenset[str]) -> float:
    """A quick upper bound on the cosine, from the heavy terms of `one` that `other` lacks."""
    unshared = heavy_terms.difference(other.weights)
    if not unshared:
        return 1
    unshared_part = math.hypot(*map(one.weights.__getitem__, unshared)) / one.length
    return math.sqrt(1 - unshared_part**2)


def _heaviest_first(weights: Weights) -> list[str]:
    return sorted(weights, key=weights.__getitem__, reverse=True)
