"""Searching before a concept is created, so that no fact is recorded twice."""

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.requests.advice import name_argument, suggest
from okf_memory.requests.lookups import ShowRequest
from okf_memory.requests.writes import CreateRequest
from okf_memory.search.bm25 import Scorer
from okf_memory.search.ranking import Ranker
from okf_memory.search.similarity import (
    DUPLICATE,
    SIMILAR,
    Profile,
    likeness,
    profile_of,
    term_counts,
)
from okf_memory.search.tokens import word_terms, words_of
from okf_memory.write.transaction import Draft, Write

_CANDIDATES = 6
_MOST_NAMED = 3
_GIST_WIDTH = 300
_QUERY_CHARACTERS = 1_500
# A query keeps this many of its rarest words, and more until they have so many matches in all.
_FEWEST_QUERY_WORDS = 12
_MOST_MATCHES = 10_000


def similar_to(write: Write, draft: Draft, *, allow_duplicate: bool) -> list[str]:
    """The addresses of concepts like a new one, closest first. Refuses a near-duplicate."""
    if not draft.concept.description and not draft.body.strip():
        return []  # It says nothing yet.
    bundle = write.bundle
    ranker = Ranker([bundle])
    rivals = _find_rivals(write, draft, ranker)
    scores = {}
    with bundle.cache.reading():
        new_profile = _profile_of(write, ranker.scorer, draft.concept, draft.body)
        for rival, body in rivals:
            scores[rival.id] = likeness(new_profile, _profile_of(write, ranker.scorer, rival, body))
    concepts = [rival for rival, _ in rivals]
    concepts.sort(key=lambda concept: scores[concept.id], reverse=True)

    similar = []
    for concept in concepts[:_MOST_NAMED]:
        if scores[concept.id] >= DUPLICATE and not allow_duplicate:
            redacted = write.concepts().get(concept.id, concept)
            raise _duplicate_refusal(bundle.address(concept.id), redacted)
        # What the same batch wrote needs no mention, and a glossary shares words with everything.
        if concept.id in write.touched or concept.type == "Glossary":
            continue
        if scores[concept.id] >= SIMILAR:
            similar.append(bundle.address(concept.id))
    return similar


def _find_rivals(write: Write, draft: Draft, ranker: Ranker) -> list[tuple[Concept, str]]:
    """The live concepts that a draft might repeat, with their bodies.

    They are the best matches for its text, and all that this write has staged and so not indexed.
    """
    new = draft.concept
    query = f"{new.title} {new.description} {draft.body}"[:_QUERY_CHARACTERS]
    query = _without_common_words(query, ranker.scorer)
    by_id: dict[str, tuple[Concept, str] | None] = {}
    for match in ranker.rank(query, forgiving=False).top(_CANDIDATES):
        by_id[match.concept.id] = (match.concept, write.bundle.body(match.concept.id))
    by_id.update(write.touched)
    rivals = []
    for found in by_id.values():
        if found is None:
            continue  # This write has moved it away.
        concept, body = found
        if concept.id != new.id and not concept.deprecated:
            rivals.append((concept, body))
    return rivals


def _without_common_words(query: str, scorer: Scorer) -> str:
    """`query` without the words that, in a large bundle, cost most to rank and tell least."""
    matches_by_word = {}
    for word in words_of(query):
        matches_by_word[word] = sum(map(scorer.count_having, word_terms(word)))
    kept: list[str] = []
    known_words = 0
    matches = 0
    for word in sorted(matches_by_word, key=matches_by_word.__getitem__):
        matches += matches_by_word[word]
        if matches > _MOST_MATCHES and known_words >= _FEWEST_QUERY_WORDS:
            return " ".join(kept)
        kept.append(word)
        if matches_by_word[word]:
            known_words += 1
    return query


def _profile_of(write: Write, scorer: Scorer, concept: Concept, body: str) -> Profile:
    """The concept's profile, which a batch works out only once."""
    if concept.hash not in write.profiles:
        terms = term_counts(concept, body)
        write.profiles[concept.hash] = profile_of(concept, terms, scorer.count, scorer.count_having)
    return write.profiles[concept.hash]


def _duplicate_refusal(existing: str, concept: Concept) -> Refusal:
    override = name_argument(CreateRequest, "allow_duplicate")
    gist = one_line(concept.description or concept.title, _GIST_WIDTH)
    return Refusal(
        f"'{existing}' already says much the same. It says \"{gist}\" "
        f"If that falls short, read it "
        f"({suggest(ShowRequest(existing))}) and update it. "
        f"If this is a different fact, pass {override}.",
        duplicate_of=existing,
    )
