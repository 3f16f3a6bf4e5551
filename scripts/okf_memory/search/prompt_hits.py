"""The few concepts that are worth offering for a prompt that did not ask for any."""

from itertools import islice

from okf_memory.format.concept import Concept
from okf_memory.recall.summary import is_captured
from okf_memory.search.postings import FIELD_BITS
from okf_memory.search.query import ranked
from okf_memory.search.ranking import idf, ranker_for
from okf_memory.search.tokens import word_terms, words_of
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory

_MOST_HITS = 3
_CANDIDATES = 10
_PROMPT_CHARACTERS = 2_000
# Words with which people steer an agent. They say nothing of the subject.
_STEERING = """
    ahead also another anything awesome back better check commit continue cool done else
    explain fine finish first fix get git give go good great hello help hey hi keep know
    last later let like look lot make maybe mean meant minute moment need never new next
    nice ok okay one option perfect please proceed push quick really right run second
    see show something sorry start still stop suggestion sure take tell test thank
    thanks thing think today try undo use wait want way work write wrong yeah yes
"""
# Rarity in a small bundle is mostly chance, so terms are weighed as if it were this much larger.
_PRIOR_CONCEPTS = 20
_BODY_WEIGHT = 0.65
_ENOUGH_EVIDENCE = 0.65
_ENOUGH_SHARE = 0.26
_NEAR_THE_BEST = 0.6


def strong_hits(memory: Memory, prompt: str) -> list[tuple[Bundle, Concept]]:
    """A hit is strong when it has much of what is distinctive in the prompt."""
    steering = {term for word in _STEERING.split() for term in word_terms(word)}
    words = [w for w in words_of(prompt[:_PROMPT_CHARACTERS]) if set(word_terms(w)) - steering]
    if not words:
        return []
    bundles = memory.bundles()
    ranker = ranker_for(bundles)
    ranking = ranker.rank(" ".join(words), forgiving=False)
    count = ranker.count + _PRIOR_CONCEPTS
    # 1 for a term that one concept has, or none.
    weights = [idf(count, len(m.scores) or 1) / idf(count, 1) for m in ranking.matches]
    strong = []
    for hit in islice(ranked(bundles, ranking), _CANDIDATES):
        found = [
            weight * (_BODY_WEIGHT if fields == FIELD_BITS["body"] else 1)
            for weight, matches in zip(weights, ranking.matches, strict=True)
            if (fields := matches.fields_of(hit.key))
        ]
        is_strong = sum(found) >= max(_ENOUGH_EVIDENCE, _ENOUGH_SHARE * sum(weights))
        is_strong = is_strong and len(found) >= min(2, len(weights))
        if is_strong and not (hit.concept.deprecated or is_captured(hit.bundle, hit.concept)):
            strong.append(hit)
    near = [hit for hit in strong if hit.score >= _NEAR_THE_BEST * strong[0].score]
    return [(hit.bundle, hit.concept) for hit in near[:_MOST_HITS]]
