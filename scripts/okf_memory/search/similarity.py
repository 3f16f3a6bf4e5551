"""How alike two concepts are, for refusing duplicates and for the audit."""

import math
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import repeat
from operator import mul
from typing import NamedTuple

from okf_memory.format.concept import Concept
from okf_memory.search.tokens import terms_of

# The likeness from which two concepts say the same, and that from which they are worth a mention.
DUPLICATE = 0.7
SIMILAR = 0.21
_DUPLICATE_UNDER_SAME_TITLE = 2 * SIMILAR
_JUST_SHORT_OF_DUPLICATE = DUPLICATE - 0.01
_ONE_SIDED_DISCOUNT = 0.15  # when only the summaries are alike, or only the wholes
# Term weights in a tiny bundle are noise, so it is treated as if it had this many more concepts.
_PRIOR_CONCEPTS = 20
LINK_TARGET = r"\]\([^)\]\n]*+\)"  # the "](a.md)" of "[text](a.md)"

Weights = dict[str, float]  # by term


class Vector(NamedTuple):
    weights: Weights
    length: float


class TermCounts(NamedTuple):
    summary: Counter[str]  # in the title and description
    whole: Counter[str]  # in those, counted twice, and in the body


class Profile(NamedTuple):
    """What `likeness` compares of a concept."""

    summary: Vector
    whole: Vector
    title_terms: frozenset[str]
    title_numbers: frozenset[str]


def term_counts(concept: Concept, body: str) -> TermCounts:
    in_summary = Counter(terms_of(f"{concept.title} {concept.description}"))
    prose = re.sub(LINK_TARGET, "]", body)
    in_body = Counter(terms_of(prose))
    return TermCounts(summary=in_summary, whole=in_summary + in_summary + in_body)


def profile_of(
    concept: Concept, terms: TermCounts, count: int, having: Callable[[str], int]
) -> Profile:
    """The profile of a concept in a bundle of `count`, of which `having(term)` have a term."""
    summary = _weights_of(terms.summary, count, having)
    whole = _weights_of(terms.whole, count, having)
    return weighted_profile(concept.title, terms_of(concept.title), summary, whole)


def weighted_profile(
    title: str, title_terms: list[str], summary: Weights, whole: Weights
) -> Profile:
    """The profile of a concept whose terms each weigh their `emphasis` times their `rarity`."""
    return Profile(
        summary=vector_of(summary),
        whole=vector_of(whole),
        title_terms=frozenset(title_terms or [title]),
        title_numbers=frozenset(re.findall(r"\d+", title)),
    )


def vector_of(weights: Weights) -> Vector:
    return Vector(weights, math.hypot(*weights.values()))


@cache
def emphasis(repeats: float) -> float:
    """The TF of TF-IDF, for a term that a concept has so many times."""
    return 1 + math.log(repeats)


def repeats_for(term_emphasis: float) -> int:
    """The reverse of `emphasis`."""
    return round(math.exp(term_emphasis - 1))


def rarity(count: int, having: int) -> float:
    """The IDF of TF-IDF, for a term that `having` of `count` concepts have."""
    return math.log(1 + (count + _PRIOR_CONCEPTS) / (having + 1))


def likeness(one: Profile, other: Profile) -> float:
    """How alike two concepts are, from 0 to 1."""
    of_summaries = cosine(one.summary, other.summary)
    of_wholes = cosine(one.whole, other.whole)
    return likeness_given(one, other, of_summaries, of_wholes)


def likeness_given(one: Profile, other: Profile, of_summaries: float, of_wholes: float) -> float:
    """The likeness, given the two cosines. It never falls as either rises."""
    mean = (of_summaries + of_wholes) / 2
    # The same summary over another body, or the reverse, is nearly as bad as both.
    one_sided = max(of_summaries, of_wholes) - _ONE_SIDED_DISCOUNT
    score = max(mean, one_sided)
    if one.title_terms == other.title_terms and score >= _DUPLICATE_UNDER_SAME_TITLE:
        score = max(score, DUPLICATE)
    if _are_in_series(one, other):
        return min(score, _JUST_SHORT_OF_DUPLICATE)
    return score


def _are_in_series(one: Profile, other: Profile) -> bool:
    """Whether each title has a number that the other lacks, as in "API v1" and "API v2"."""
    only_in_one = one.title_numbers - other.title_numbers
    only_in_other = other.title_numbers - one.title_numbers
    return bool(only_in_one) and bool(only_in_other)


def _weights_of(terms: Counter[str], count: int, having: Callable[[str], int]) -> Weights:
    weights = {}
    for term, repeats in terms.items():
        weights[term] = emphasis(repeats) * rarity(count, having(term))
    return weights


def cosine(one: Vector, other: Vector) -> float:
    if len(one.weights) > len(other.weights):
        one, other = other, one
    if not one.weights:
        return 0
    in_other = map(other.weights.get, one.weights, repeat(0.0))
    total: float = sum(map(mul, one.weights.values(), in_other))
    return total / (one.length * other.length)
