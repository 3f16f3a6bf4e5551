"""The few concepts that are worth offering for a prompt that did not ask for any."""

import math
from collections.abc import Callable
from itertools import islice

from okf_memory.format.concept import Concept
from okf_memory.recall.summary import is_captured
from okf_memory.search.bm25 import Scorer, idf
from okf_memory.search.postings import FIELD_BITS, Postings
from okf_memory.search.prompt_paths import without_folders
from okf_memory.search.ranking import Candidate, Ranker, Ranking
from okf_memory.search.tokens import word_terms, words_of
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.memory import Memory

_MOST_HITS = 3
_CANDIDATES = 10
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
_BODY_WEIGHT = 0.7  # of a term that a concept has in its body alone
# A concept's evidence is the weight of the prompt's terms that it has, each times its prominence
# there, since a long body mentions many words in passing. To be strong, it needs:
_ENOUGH_EVIDENCE = 0.4
_ENOUGH_SHARE = 0.17  # of the prompt's size
_ENOUGH_TERMS = 2  # unless the prompt has only one
# A long task has many words on other things, so this much outside the body is enough in any prompt.
_AMPLE_EVIDENCE = 2.0
_NEAR_THE_BEST = 0.6  # the share of the best strong score that another must reach


def strong_hits(
    memory: Memory,
    prompt: str,
    scope: str = "all",
    passes_over: Callable[[Bundle, Concept], bool] = is_captured,
) -> list[ScopedConcept]:
    """The concepts that have much of what is distinctive in `prompt`, best first."""
    words = subject_words(without_folders(prompt, memory.start))
    if not words:
        return []
    bundles = memory.bundles(scope)
    if not bundles:
        return []
    for bundle in bundles:
        # A large bundle is read and indexed over several prompts, unless a search comes first.
        if bundle.is_partial or not Postings(bundle.cache, memory.deadline).is_current:
            return []
    ranker = Ranker(bundles)
    ranking = ranker.rank(" ".join(words), forgiving=False)
    weights = [_rarity(ranker.scorer.count, len(term.scores)) for term in ranking.terms]
    strong = []
    for candidate in islice(ranking.candidates(), _CANDIDATES):
        if candidate.concept.deprecated or passes_over(candidate.bundle, candidate.concept):
            continue
        if _is_strong(candidate, ranking, weights, ranker.scorer):
            strong.append(candidate)
    if not strong:
        return []
    least_score = _NEAR_THE_BEST * strong[0].score
    near_the_best = [hit for hit in strong if hit.score >= least_score]
    return [(hit.bundle, hit.concept) for hit in near_the_best[:_MOST_HITS]]


def subject_words(prompt: str) -> list[str]:
    """The words of the prompt that are neither stop words nor steering."""
    steering_terms: set[str] = set()
    for word in _STEERING.split():
        steering_terms.update(word_terms(word))
    words = words_of(prompt)
    return [word for word in words if not steering_terms.issuperset(word_terms(word))]


def _rarity(concept_count: int, having: int) -> float:
    """A term's weight: 1 if one concept has it, or none does, and less the more that do."""
    count = concept_count + _PRIOR_CONCEPTS
    return idf(count, max(having, 1)) / idf(count, 1)


def _is_strong(
    candidate: Candidate, ranking: Ranking, weights: list[float], scorer: Scorer
) -> bool:
    """Whether a candidate has enough evidence. There is a weight for each term of the ranking."""
    evidence = []
    outside_body = 0.0
    for term, weight in zip(ranking.terms, weights, strict=True):
        field_bits = term.field_bits_of(candidate.key)
        if not field_bits:
            continue
        prominence = scorer.prominence(term, candidate.key)
        if field_bits == FIELD_BITS["body"]:
            evidence.append(weight * prominence * _BODY_WEIGHT)
        else:
            evidence.append(weight * prominence)
            outside_body += weight
    if outside_body >= _AMPLE_EVIDENCE:
        return True
    if len(evidence) < min(_ENOUGH_TERMS, len(weights)):
        return False
    # By weight alone, a prompt of common words would be small, and too easy to match.
    prompt_size = math.sqrt(sum(weights) * len(weights))
    return sum(evidence) >= max(_ENOUGH_EVIDENCE, _ENOUGH_SHARE * prompt_size)
