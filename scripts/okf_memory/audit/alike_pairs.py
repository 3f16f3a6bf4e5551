"""Which concepts may be much alike, found without comparing each with every other."""

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Literal, NamedTuple

from okf_memory.audit.concept_text import ConceptText
from okf_memory.audit.profiles import OwnTerms, WholeCounts, summary_profile
from okf_memory.audit.whole_vectors import AllVectors, SurveyedVectors, key_terms_among, vectors_of
from okf_memory.search.postings import Postings
from okf_memory.search.similarity import DUPLICATE, Profile, cosine, likeness_given
from okf_memory.store.cache import ConceptCache

# What many concepts share is a template or a common word, not a copied fact.
_MOST_SHARERS = 18
# Concepts that fall a little short of being duplicates may still contradict each other,
_ALIKE_ENOUGH_TO_CONTRADICT = DUPLICATE - 0.15
# unless the cosine of their summaries is below this.
_DIFFERENT_SUMMARIES = 0.2
# A survey's bounds must leave this much room, or they would settle nothing after an edit.
_ROOM_FOR_EDITS = 0.04

_Verdict = Literal["different", "alike", "duplicate"]


class AlikePair(NamedTuple):
    one: ConceptText
    other: ConceptText
    is_duplicate: bool


def alike_pairs(cache: ConceptCache, terms_by_text: dict[ConceptText, OwnTerms]) -> list[AlikePair]:
    """The pairs that are duplicates, or alike enough to contradict each other, in order.

    Only concepts that share one of their most telling terms are compared.
    """
    Postings(cache)  # brings the index up to date
    with cache.reading():
        texts = {cache.doc_of(text.concept.id): text for text in terms_by_text}
        indexed = cache.terms.indexed_docs()  # Another process may just have cached a change.
        texts = {doc: text for doc, text in texts.items() if doc in indexed}
        terms = {doc: terms_by_text[text] for doc, text in texts.items()}
        wholes = vectors_of(WholeCounts(cache.terms, terms), cache.memo)
        profiles = {}
        for doc, text in texts.items():
            profiles[doc] = summary_profile(text.concept.title, terms[doc], wholes.rarities)
        pairs = []
        for one, other in _pairs_to_compare(profiles, wholes):
            verdict = _compare(one, other, profiles, wholes)
            if verdict != "different":
                pairs.append(AlikePair(texts[one], texts[other], verdict == "duplicate"))
        if isinstance(wholes, AllVectors):
            wholes.save_survey()
    return pairs


def _pairs_to_compare(
    profiles: dict[int, Profile], wholes: AllVectors | SurveyedVectors
) -> Iterator[tuple[int, int]]:
    docs = list(profiles)
    positions_by_term: dict[str, list[int]] = {}
    for position, doc in enumerate(docs):
        in_summary = key_terms_among(profiles[doc].summary.weights, wholes.rarities)
        for term in {*in_summary, *wholes.key_terms(doc)}:
            positions_by_term.setdefault(term, []).append(position)
    for first, second in _pairs_among(positions_by_term.values()):
        yield docs[first], docs[second]


def _compare(
    one: int, other: int, profiles: dict[int, Profile], wholes: AllVectors | SurveyedVectors
) -> _Verdict:
    of_summaries = cosine(profiles[one].summary, profiles[other].summary)

    def verdict_given(of_wholes: float) -> _Verdict:
        score = likeness_given(profiles[one], profiles[other], of_summaries, of_wholes)
        if score >= DUPLICATE:
            return "duplicate"
        if score >= _ALIKE_ENOUGH_TO_CONTRADICT and of_summaries >= _DIFFERENT_SUMMARIES:
            return "alike"
        return "different"

    low, high = wholes.bounds(one, other)
    if isinstance(wholes, AllVectors):
        low -= _ROOM_FOR_EDITS
        high += _ROOM_FOR_EDITS
    at_most = verdict_given(high)
    if at_most == "different" or at_most == verdict_given(low):
        return at_most
    return verdict_given(wholes.cosine(one, other))


def _pairs_among(groups: Iterable[list[int]]) -> list[tuple[int, int]]:
    pairs: set[tuple[int, int]] = set()
    for positions in groups:
        if len(positions) <= _MOST_SHARERS:
            pairs.update(combinations(positions, 2))
    return sorted(pairs)
