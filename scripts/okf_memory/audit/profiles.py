"""The profiles of all of a bundle's concepts, from the term counts in its search index."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from okf_memory.audit.concept_text import ConceptText
from okf_memory.search.postings import WEIGHTS, Postings, counts_in
from okf_memory.search.similarity import (
    LINK_TARGET,
    Profile,
    Weights,
    emphasis,
    rarity,
    weighted_profile,
)
from okf_memory.search.tokens import terms_of
from okf_memory.store.cache import ConceptCache

# Terms with spaces between: those of a concept's title and description, and those that its search
# index counts though they say nothing of its subject.
OwnTerms = tuple[str, str]


def own_terms(text: ConceptText) -> OwnTerms:
    summary = terms_of(f"{text.concept.title} {text.concept.description}")
    return " ".join(summary), " ".join(_terms_for_search_alone(text))


def profiles_of(
    cache: ConceptCache, texts: dict[ConceptText, OwnTerms]
) -> tuple[list[Profile], set[str]]:
    """The profile of each text, and the terms that more than one of them has."""
    Postings(cache)  # brings the index up to date
    rarities = {}
    shared_terms = set()
    with cache.reading():
        docs = [cache.doc_of(text.concept.id) for text in texts]
        wholes: dict[int, Weights] = {doc: {} for doc in docs}
        for term, counts in _counts_by_term(cache, dict(zip(docs, texts.values(), strict=True))):
            term_rarity = rarities[term] = rarity(len(texts), len(counts))
            if len(counts) > 1:
                shared_terms.add(term)
            for doc, repeats in counts.items():
                if repeats == 1:  # Most are, and sharing one number saves time and memory.
                    wholes[doc][term] = term_rarity
                else:
                    wholes[doc][term] = emphasis(repeats) * term_rarity
    profiles = []
    for doc, (text, (summary_terms, _)) in zip(docs, texts.items(), strict=True):
        summary = {}
        for term, repeats in Counter(summary_terms.split()).items():
            summary[term] = emphasis(repeats) * rarities.get(term, 1)
        profiles.append(weighted_profile(text.concept.title, summary, wholes[doc]))
    return profiles, shared_terms


def _counts_by_term(
    cache: ConceptCache, texts: dict[int, OwnTerms]
) -> Iterator[tuple[str, dict[int, float]]]:
    """Each term, and its count by doc, as `similarity.term_counts` gives it for the whole."""
    surplus: defaultdict[str, list[int]] = defaultdict(list)
    for doc, (_, for_search_alone) in texts.items():
        for term in for_search_alone.split():
            surplus[term].append(doc)
    left_out: defaultdict[str, list[int]] = defaultdict(list)  # deprecated concepts
    for doc in cache.terms.indexed_docs() - texts.keys():
        for term in cache.terms.terms_of(doc):
            left_out[term].append(doc)
    for term, packed in cache.terms.all_postings():
        counts = counts_in(packed)
        for doc in left_out.get(term, ()):
            counts.pop(doc, None)
        for doc in surplus.get(term, ()):
            count = counts.pop(doc, 0) - 1
            if count > 0:
                counts[doc] = count
        yield term, counts


def _terms_for_search_alone(text: ConceptText) -> list[str]:
    """The terms of a concept's tags, id and link targets, as often as the index counts them."""
    targets = " ".join(re.findall(LINK_TARGET, text.body))
    terms = terms_of(targets) * WEIGHTS["body"]
    terms += terms_of(" ".join(text.concept.tags)) * WEIGHTS["tags"]
    terms += terms_of(text.concept.id) * WEIGHTS["id"]
    return terms
