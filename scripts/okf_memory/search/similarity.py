"""How alike two concepts are, for refusing duplicates and for the audit."""

import math
import re
from collections import Counter
from collections.abc import Callable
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
_LINK_TARGET = r"\]\([^)\n]*\)"  # the "](a.md)" of "[text](a.md)"

Vector = dict[str, float]  # the weight of each term, scaled to a length of 1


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
    prose = re.sub(_LINK_TARGET, "]", body)
    in_body = Counter(terms_of(prose))
    return TermCounts(summary=in_summary, whole=in_summary + in_summary + in_body)


def profile_of(
    concept: Concept, terms: TermCounts, count: int, having: Callable[[str], int]
) -> Profile:
    """The profile of a concept in a bundle of `count`, of which `having(term)` have a term."""
    return Profile(
        summary=_vector_of(terms.summary, count, having),
        whole=_vector_of(terms.whole, count, having),
        title_terms=frozenset(terms_of(concept.title) or [concept.title]),
        title_numbers=frozenset(re.findall(r"\d+", concept.title)),
    )


def likeness(one: Profile, other: Profile) -> float:
    """How alike two concepts are, from 0 to 1."""
    of_summaries = _cosine(one.summary, other.summary)
    of_wholes = _cosine(one.whole, other.whole)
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


def _vector_of(terms: Counter[str], count: int, having: Callable[[str], int]) -> Vector:
    """The terms weighted by TF-IDF."""
    weights = {}
    for term, repeats in terms.items():
        rarity = math.log(1 + (count + _PRIOR_CONCEPTS) / (having(term) + 1))
        weights[term] = (1 + math.log(repeats)) * rarity
    length = math.hypot(*weights.values())
    return {term: weight / length for term, weight in weights.items()}


def _cosine(one: Vector, other: Vector) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())
