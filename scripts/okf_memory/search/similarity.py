"""How alike two concepts are, for refusing duplicates and for the audit."""

import math
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from okf_memory.format.concept import Concept
from okf_memory.search.tokens import terms_of

DUPLICATE = 0.7
SIMILAR = 0.21
# Term weights in a tiny bundle are noise, so it is treated as if it had this many more concepts.
_PRIOR_CONCEPTS = 20

Vector = dict[str, float]
Counts = tuple[Counter[str], Counter[str]]  # of terms in the summary, and in the whole


class Profile(NamedTuple):
    summary: Vector  # title and description
    whole: Vector
    title: frozenset[str]
    numbers: frozenset[str]  # in the title


def term_counts(concept: Concept, body: str) -> Counts:
    summary = Counter(terms_of(f"{concept.title} {concept.description}"))
    return summary, summary + summary + Counter(terms_of(re.sub(r"\]\([^)\n]*\)", "]", body)))


def profile(concept: Concept, terms: Counts, count: int, having: Callable[[str], int]) -> Profile:
    """`having(term)` of the bundle's `count` concepts have the term."""

    def unit(counts: Counter[str]) -> Vector:
        weights = {
            term: (1 + math.log(n)) * math.log(1 + (count + _PRIOR_CONCEPTS) / (having(term) + 1))
            for term, n in counts.items()
        }
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    summary, whole = terms
    title, numbers = terms_of(concept.title) or [concept.title], re.findall(r"\d+", concept.title)
    return Profile(unit(summary), unit(whole), frozenset(title), frozenset(numbers))


def likeness(one: Profile, other: Profile) -> float:
    """From 0 to 1."""
    summary, whole = _cosine(one.summary, other.summary), _cosine(one.whole, other.whole)
    # The same summary over another body, or the reverse, is nearly as bad as both.
    score = max((summary + whole) / 2, max(summary, whole) - 0.15)
    if one.title == other.title and score >= 2 * SIMILAR:
        score = max(score, DUPLICATE)
    # "API v1" and "API v2" are a series, however much else they share.
    in_series = one.numbers - other.numbers and other.numbers - one.numbers
    return min(score, DUPLICATE - 0.01) if in_series else score


def _cosine(one: Vector, other: Vector) -> float:
    return sum(one[term] * other[term] for term in one.keys() & other.keys())
