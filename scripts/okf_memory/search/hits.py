"""What a search says about each concept that it returns."""

from typing import TypedDict

from okf_memory.format.concept import Concept
from okf_memory.recall.summary import MOST_LISTED, LinkedIds, Summary, linked_ids_of, summary_of
from okf_memory.search.ranking import Candidate, Ranking
from okf_memory.search.snippets import snippet

_PRIORITY_BY_SCOPE = {"project": 100, "local": 80, "user": 50}
_SHARED_PRIORITY = 70


class _Explanation(TypedDict, total=False):
    """The parts of a hit that are there only when they have something to say."""

    snippet: str
    approximate: list[str]  # the query's words that matched only as a prefix or a typo
    superseded_from: str  # the deprecated concept that matched in its place


class SearchHit(Summary, LinkedIds, _Explanation):
    score: float
    matched_on: list[str]
    priority: int  # of its scope
    origin: str  # its scope


def hit_for(
    candidate: Candidate, shown: Concept, ranking: Ranking, *, by_path: bool, with_links: bool
) -> SearchHit:
    """The hit for a candidate. `shown` is its own concept, or the one that has superseded it."""
    bundle = candidate.bundle
    matched_on = ranking.fields_matched(candidate)
    if by_path:
        matched_on.insert(0, "code_refs")
    linked: LinkedIds = {}
    if with_links:
        linked = linked_ids_of(bundle, shown, MOST_LISTED)
    return {
        **summary_of(bundle, shown),
        "score": _shorten_score(candidate.score),
        "matched_on": matched_on,
        "priority": _PRIORITY_BY_SCOPE.get(bundle.scope, _SHARED_PRIORITY),
        "origin": bundle.scope,
        **linked,
        **_explain(candidate, shown, ranking, matched_on),
    }


def _explain(
    candidate: Candidate, shown: Concept, ranking: Ranking, matched_on: list[str]
) -> _Explanation:
    explanation: _Explanation = {}
    is_successor = shown.id != candidate.concept.id
    # A successor is offered for the words of what it replaced, so none of its own is quoted.
    if not is_successor:
        quotation = _quote(candidate, ranking, matched_on)
        if quotation:
            explanation["snippet"] = quotation
    if approximate := ranking.words_approximated(candidate):
        explanation["approximate"] = approximate
    if is_successor:
        explanation["superseded_from"] = candidate.bundle.address(candidate.concept.id)
    return explanation


def _shorten_score(score: float) -> float:
    """The score to two decimals, or to six if it would otherwise read as 0."""
    return round(score, 2) or round(score, 6)


def _quote(candidate: Candidate, ranking: Ranking, matched_on: list[str]) -> str:
    """The part of the body that matched by its words, or else by its meaning, or else ""."""
    body = candidate.bundle.body(candidate.concept.id)
    if "body" in matched_on:
        quotation = snippet(body, ranking.terms_matched(candidate))
        if quotation:
            return quotation
    passage_number = ranking.closest_passage(candidate)
    if passage_number is None:
        return ""
    # A search by words alone loads nothing of semantic search.
    from okf_memory.search.semantic.body_passages import passage_opening

    return passage_opening(body, passage_number)
