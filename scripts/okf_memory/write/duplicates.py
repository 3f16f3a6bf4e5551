"""Search before write, enforced."""

from itertools import islice

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.requests.advice import name_argument, suggest
from okf_memory.requests.lookups import ShowRequest
from okf_memory.requests.writes import CreateRequest
from okf_memory.search.ranking import ranker_for
from okf_memory.search.similarity import DUPLICATE, SIMILAR, likeness, profile, term_counts
from okf_memory.write.transaction import Draft, Write

_CANDIDATES = 6
_MOST_NAMED = 3
_QUERY_CHARACTERS = 1_500


def similar_to(write: Write, draft: Draft, *, allow_duplicate: bool) -> list[str]:
    """The ids of concepts like a new one, closest first. Refuses a near-duplicate."""
    bundle, new = write.bundle, draft.concept
    if not (new.description or draft.body.strip()):
        return []  # it says nothing yet
    ranker = ranker_for([bundle])
    query = f"{new.title} {new.description} {draft.body}"[:_QUERY_CHARACTERS]
    best = islice(ranker.rank(query, forgiving=False).best_first(), _CANDIDATES)
    stored = filter(None, map(bundle.cache.get_by_doc, best))
    candidates = {concept.id: (concept, bundle.body(concept.id)) for concept in stored}
    others = [
        pair for pair in (candidates | write.touched).values() if pair and _rivals(pair[0], new)
    ]
    with bundle.cache.database.reading():
        for concept, body in [(new, draft.body), *others]:
            if concept.hash not in write.profiles:
                terms = term_counts(concept, body)
                write.profiles[concept.hash] = profile(concept, terms, ranker.count, ranker.having)
    scores = {c.id: likeness(write.profiles[new.hash], write.profiles[c.hash]) for c, _ in others}
    closest = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_NAMED]
    if closest and scores[closest[0]] >= DUPLICATE and not allow_duplicate:
        existing = bundle.address(closest[0])
        override = name_argument(CreateRequest, "allow_duplicate")
        raise Refusal(
            f"'{existing}' already says much the same. Read it ({suggest(ShowRequest(existing))}) "
            f"and update it. If this is a different fact, pass {override}.",
            duplicate_of=existing,
        )
    # What the same batch wrote needs no mention, and a glossary shares words with everything.
    notable = {c.id for c, _ in others if c.id not in write.touched and c.type != "Glossary"}
    return [bundle.address(k) for k in closest if scores[k] >= SIMILAR and k in notable]


def _rivals(other: Concept, new: Concept) -> bool:
    return other.id != new.id and not other.deprecated
