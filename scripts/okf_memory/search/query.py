"""Answering a search: by words, by the file that concepts govern, or by their fields."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept, Tier
from okf_memory.format.times import parse_time_or_duration
from okf_memory.freshness.states import is_expired
from okf_memory.governance.tiers import tier_of
from okf_memory.recall.summary import is_captured
from okf_memory.requests.lookups import SearchRequest
from okf_memory.search.hits import SearchHit, hit_for
from okf_memory.search.ranking import Candidate, Ranker, Ranking
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.settings import user_choices

if TYPE_CHECKING:
    from okf_memory.search.semantic.meanings import Meanings

# In a search by path, a score is that of the tier, plus the bonus, plus that of the words.
_TIER_SCORES: dict[Tier, int] = {"hold": 30, "constraint": 20, "context": 10}
_EXACT_REF_BONUS = 2  # for a ref that is the path itself, and not a folder above it or a glob
_ATTEMPTS = 3


def search(memory: Memory, request: SearchRequest, *, with_links: bool = True) -> list[SearchHit]:
    """The concepts that `request` asks for, best first, with the ids linked to each if wanted."""
    request = request._replace(query=request.query.strip())
    _check_request(request)
    bundles = _bundles_to_search(memory, request)
    hits = _search_bundles(memory, bundles, request, with_links)
    if not any(bundle.cache.has_met_secret for bundle in bundles):
        return hits
    from okf_memory.secrets.redaction import redact_data  # most searches do without it

    return redact_data(hits)


def _search_bundles(
    memory: Memory, bundles: list[Bundle], request: SearchRequest, with_links: bool
) -> list[SearchHit]:
    if not request.query:
        with _reading(bundles):
            return _find_hits(memory, bundles, request, Ranking(bundles, []), with_links)
    # Indexing has to write, so it comes before the read lock. If another process changes a
    # concept in between, the search starts again.
    for _ in range(_ATTEMPTS):
        ranker = Ranker(bundles)
        meanings = _meanings_if_chosen(memory, ranker, request.query)
        with _reading(bundles):
            ranking = ranker.rank(request.query)
            if meanings:
                meanings.fuse_into(ranking, request.query)
            hits = _find_hits(memory, bundles, request, ranking, with_links)
            if ranker.scorer.is_current:
                break
    return hits


def _check_request(request: SearchRequest) -> None:
    limits.enforce("The query's length", len(request.query), limits.QUERY_CHARACTERS, "Shorten it.")
    if not (request.query or request.for_path or request.filter or request.stale_within):
        from okf_memory.requests.advice import name_argument  # only a refusal needs it

        for_path = name_argument(SearchRequest, "for_path")
        by_field = name_argument(SearchRequest, "filter")
        expiring = name_argument(SearchRequest, "stale_within")
        raise Refusal(f"Give words to search for, or {for_path}, {by_field} or {expiring}.")
    if request.limit < 1:
        raise Refusal(f"The limit must be from 1 to {limits.SEARCH_HITS}.")


def _bundles_to_search(memory: Memory, request: SearchRequest) -> list[Bundle]:
    path = request.for_path.replace("\\", "/")
    if not path or "\0" in path:
        return memory.bundles(request.scope)
    limits.enforce("The path's length", len(path), limits.QUERY_CHARACTERS, "Shorten it.")
    from okf_memory.store.packages import bundles_for_path  # a search by words does without it

    return bundles_for_path(memory, path, request.scope)


@contextmanager
def _reading(bundles: list[Bundle]) -> Iterator[None]:
    """Within this block, none of the bundles' caches can change."""
    with ExitStack() as stack:
        for bundle in bundles:
            stack.enter_context(bundle.cache.reading())
        yield


def _meanings_if_chosen(memory: Memory, ranker: Ranker, query: str) -> "Meanings | None":
    if not user_choices().get("semantic"):
        return None
    from okf_memory.search.semantic.model_choice import meanings_for  # leads to numpy

    return meanings_for(memory, ranker, query)


def _find_hits(
    memory: Memory,
    bundles: list[Bundle],
    request: SearchRequest,
    ranking: Ranking,
    with_links: bool,
) -> list[SearchHit]:
    candidates: Iterable[Candidate]
    if request.for_path:
        candidates = _candidates_for_path(memory, bundles, request.for_path, ranking)
    elif request.query:
        candidates = ranking.candidates()
    else:
        candidates = _every_concept(bundles)
    limit = min(request.limit, limits.SEARCH_HITS)
    by_path = bool(request.for_path)
    hits: dict[str, SearchHit] = {}
    for candidate, shown in _select(candidates, request):
        # A successor may come up twice: for itself, and for what it replaced.
        address = candidate.bundle.address(shown.id)
        if address not in hits:
            hits[address] = hit_for(
                candidate, shown, ranking, by_path=by_path, with_links=with_links
            )
        if len(hits) >= limit:
            break
    return list(hits.values())


def _every_concept(bundles: list[Bundle]) -> Iterator[Candidate]:
    for bundle in bundles:
        for concept in bundle.cache.concepts():
            yield Candidate(bundle, concept, score=0)


def _candidates_for_path(
    memory: Memory, bundles: list[Bundle], path: str, ranking: Ranking
) -> list[Candidate]:
    """The concepts that govern `path`, strictest tier first. Words only reorder a tier."""
    # A search by words does without the matching of refs.
    from okf_memory.format.refs import parse_ref
    from okf_memory.governance.rules_for_path import concepts_governing, repository_paths

    root = memory.root
    path = path.replace("\\", "/")
    readings: list[str] = []
    # A relative path may be meant from here or from the root.
    for start in {memory.start, root}:
        readings += repository_paths(root, start, path)
    names_a_folder = any(os.path.isdir(os.path.join(root, reading)) for reading in readings)
    is_folder = path.endswith("/") or names_a_folder

    candidates = []
    for bundle, concept in concepts_governing(bundles, readings, folder=is_folder):
        path_score = _TIER_SCORES[tier_of(bundle, concept)]
        if any(parse_ref(ref).pattern in readings for ref in concept.refs):
            path_score += _EXACT_REF_BONUS
        by_words = ranking.candidate_for(bundle, concept)
        candidates.append(by_words._replace(score=path_score + by_words.score))
    return sorted(candidates, key=_tier_and_score, reverse=True)


def _tier_and_score(candidate: Candidate) -> tuple[int, float]:
    return _TIER_SCORES[tier_of(candidate.bundle, candidate.concept)], candidate.score


def _select(
    candidates: Iterable[Candidate], request: SearchRequest
) -> Iterator[tuple[Candidate, Concept]]:
    """Each candidate that passes the request's conditions, with the concept to show for it.

    That is the candidate's own concept, unless it is deprecated and has a successor.
    """
    conditions = []
    if request.filter:
        from okf_memory.search.filters import parse_filter  # Most searches have no filter.

        conditions = parse_filter(request.filter)
    horizon = None
    if request.stale_within:
        horizon = parse_time_or_duration(request.stale_within, +1)
    wants_deprecated = request.deprecated or any(each.asks_for_deprecated for each in conditions)

    for candidate in candidates:
        bundle = candidate.bundle
        shown = candidate.concept
        if is_captured(bundle, shown) and request.scope != "local":
            continue
        if shown.deprecated and not wants_deprecated:
            successor = bundle.successor(shown)
            if successor is None:
                continue
            shown = successor
        if horizon and not is_expired(shown, horizon):
            continue
        if all(condition.holds_for(bundle, shown) for condition in conditions):
            yield candidate, shown
