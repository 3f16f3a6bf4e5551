"""Finding concepts by words, by the file they govern, or by their fields."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.concept import TIERS, Concept
from okf_memory.freshness.compare import is_expired
from okf_memory.governance.tiers import tier_of
from okf_memory.recall.summary import MOST_LISTED, is_captured, neighbours_of, summary_of
from okf_memory.requests.advice import name_argument
from okf_memory.requests.lookups import SearchRequest
from okf_memory.search.ranking import DOC_BITS, Ranker, Ranking, ranker_for
from okf_memory.search.snippets import passage, snippet
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.settings import user_choices

if TYPE_CHECKING:
    from okf_memory.search.semantic.meanings import Meanings

_TIER_SCORES = dict(zip(TIERS, (30, 20, 10), strict=True))
_PRIORITIES = {"project": 100, "local": 80, "user": 50}
_SHARED_PRIORITY = 70
_ATTEMPTS = 3


class Candidate(NamedTuple):
    bundle: Bundle
    concept: Concept
    score: float
    key: int = -1  # in the ranking
    superseded_from: str = ""


def search(memory: Memory, query: SearchRequest) -> list[dict[str, Any]]:
    words = query.query.strip()
    limits.enforce("The query's length", len(words), limits.QUERY_CHARACTERS, "Shorten it.")
    if not (words or query.for_path or query.filter or query.stale_within):
        for_path = name_argument(SearchRequest, "for_path")
        by_field = name_argument(SearchRequest, "filter")
        expiring = name_argument(SearchRequest, "stale_within")
        raise Refusal(f"Give words to search for, or {for_path}, {by_field} or {expiring}.")
    if query.limit < 1:
        raise Refusal(f"The limit must be from 1 to {limits.SEARCH_HITS}.")
    bundles = memory.bundles(query.scope)
    # Indexing has to write, so it comes before the lock, and another process can cut in.
    for _ in range(_ATTEMPTS):
        ranker = ranker_for(bundles) if words else Ranker([])
        meanings = _meanings(memory, ranker, words)
        with ExitStack() as stack:
            for bundle in bundles:
                stack.enter_context(bundle.cache.database.reading())
            ranking = ranker.rank(words)
            ranking = meanings.fused_with(ranking, words) if meanings else ranking
            hits = _hits(memory, bundles, query._replace(query=words), ranking)
            if ranker.is_current:
                break
    return hits


def ranked(bundles: list[Bundle], ranking: Ranking) -> Iterator[Candidate]:
    """Best first. Ties go by id, so the order does not depend on the cache's history."""
    for score, keys in groupby(ranking.best_first(), lambda key: round(ranking.scores[key], 9)):
        tied = [
            Candidate(bundles[key >> DOC_BITS], concept, score, key)
            for key in keys
            if (concept := bundles[key >> DOC_BITS].cache.get_by_doc(key % 2**DOC_BITS))
        ]
        yield from sorted(tied, key=lambda hit: (hit.key >> DOC_BITS, hit.concept.id))


def _hits(
    memory: Memory, bundles: list[Bundle], query: SearchRequest, ranking: Ranking
) -> list[dict[str, Any]]:
    if query.for_path:
        candidates = _for_path(memory, bundles, query.for_path, ranking)
    elif query.query:
        candidates = ranked(bundles, ranking)
    else:
        candidates = (Candidate(b, c, 0) for b in bundles for c in b.cache.concepts())
    hits: dict[str, dict[str, Any]] = {}
    for candidate in _wanted(candidates, query):
        address = candidate.bundle.address(candidate.concept.id)
        if address not in hits:
            hits[address] = _hit(candidate, ranking, bool(query.for_path))
        if len(hits) >= min(query.limit, limits.SEARCH_HITS):
            break
    return list(hits.values())


def _meanings(memory: Memory, ranker: Ranker, words: str) -> "Meanings | None":
    if not (words and user_choices().get("semantic")):
        return None
    from okf_memory.search.semantic.model_choice import meanings_for

    return meanings_for(memory, ranker, words)


def _for_path(
    memory: Memory, bundles: list[Bundle], path: str, ranking: Ranking
) -> Iterator[Candidate]:
    from okf_memory.format.refs import parse_ref
    from okf_memory.governance.rules_for_path import concepts_governing, repository_paths

    root, path = memory.root, path.replace("\\", "/")
    limits.enforce("The path's length", len(path), limits.QUERY_CHARACTERS, "Shorten it.")
    # A relative path may be meant from here or from the root.
    paths = [p for start in {memory.start, root} for p in repository_paths(root, start, path)]
    is_folder = path.endswith("/") or any(os.path.isdir(os.path.join(root, p)) for p in paths)
    found = []
    for bundle, concept in concepts_governing(bundles, paths, folder=is_folder):
        doc = bundle.cache.doc_of(concept.id)
        key = bundles.index(bundle) << DOC_BITS | doc
        tier = _TIER_SCORES[tier_of(bundle, concept)]
        exact = any(parse_ref(ref).pattern in paths for ref in concept.refs)
        found.append(
            (tier, Candidate(bundle, concept, tier + 2 * exact + ranking.scores.get(key, 0), key))
        )
    found.sort(key=lambda pair: (-pair[0], -pair[1].score))
    return (candidate for _, candidate in found)


def _wanted(candidates: Iterator[Candidate], query: SearchRequest) -> Iterator[Candidate]:
    conditions, horizon = [], None
    if query.filter:
        from okf_memory.search.filters import parse_filter

        conditions = parse_filter(query.filter)
    if query.stale_within:
        from okf_memory.format.times import moment_from

        horizon = moment_from(query.stale_within, +1)
    with_deprecated = query.deprecated or ("status", True, "deprecated") in conditions
    for candidate in candidates:
        bundle, concept = candidate.bundle, candidate.concept
        if is_captured(bundle, concept) and query.scope != "local":
            continue
        if concept.deprecated and not with_deprecated:
            successor = bundle.successor(concept)
            if successor is None:
                continue
            old, concept = bundle.address(concept.id), successor
            candidate = candidate._replace(concept=successor, superseded_from=old)
        if horizon and not is_expired(concept, horizon):
            continue
        if all(condition.holds_for(bundle, concept) for condition in conditions):
            yield candidate


def _hit(candidate: Candidate, ranking: Ranking, by_path: bool) -> dict[str, Any]:
    bundle, concept, score, key, superseded_from = candidate
    fields = ranking.matched_on(key)
    # A successor is offered for the words of what it replaced, so none of its own is quoted.
    body = "" if superseded_from else bundle.body(concept.id)
    quoted = snippet(body, ranking.terms_in(key)) if "body" in fields else ""
    optional = {
        "snippet": quoted or ("meaning" in fields and passage(body, ranking.passages[key])),
        "approximate": ranking.approximated_in(key),
        "superseded_from": superseded_from,
    }
    return {
        **summary_of(bundle, concept),
        "score": round(score, 2) or round(score, 6),
        "matched_on": ["code_refs", *fields] if by_path else fields,
        "priority": _PRIORITIES.get(bundle.scope, _SHARED_PRIORITY),
        "origin": bundle.scope,
        **neighbours_of(bundle, concept, MOST_LISTED),
        **{name: value for name, value in optional.items() if value},
    }
