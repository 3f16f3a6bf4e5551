"""The terms of all of a bundle's concepts, from the counts in its search index."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator

from okf_memory.audit.concept_text import ConceptText
from okf_memory.search.postings import WEIGHTS, count_in, counts_in
from okf_memory.search.similarity import (
    LINK_TARGET,
    Profile,
    Weights,
    emphasis,
    rarity,
    weighted_profile,
)
from okf_memory.search.tokens import terms_of
from okf_memory.store.term_table import TermTable

# Terms with spaces between: those of a concept's title, those of its description, and those that
# its search index counts though they say nothing of its subject.
OwnTerms = tuple[str, str, str]
Counts = dict[int, float]  # of one term, by doc


def own_terms(text: ConceptText) -> OwnTerms:
    title = " ".join(terms_of(text.concept.title))
    description = " ".join(terms_of(text.concept.description))
    return title, description, " ".join(_terms_for_search_alone(text))


class Rarities(dict[str, float]):
    """The rarity of each term among `count` concepts, worked out when it is first asked for."""

    def __init__(self, count: int, having: dict[str, int]) -> None:
        self.count = count
        self.having = having  # by term, how many of the concepts have it

    def __missing__(self, term: str) -> float:
        self[term] = rarity(self.count, self.having.get(term, 0))
        return self[term]

    def is_shared(self, term: str) -> bool:
        return self.having.get(term, 0) > 1

    def weigh(self, repeats: Iterable[tuple[str, float]]) -> Weights:
        return {term: emphasis(count) * self[term] for term, count in repeats}


def summary_profile(title: str, terms: OwnTerms, rarities: Rarities) -> Profile:
    """A concept's profile, with nothing in the vector of its whole text."""
    in_title, in_description, _ = terms
    repeats = Counter(f"{in_title} {in_description}".split())
    return weighted_profile(title, in_title.split(), rarities.weigh(repeats.items()), {})


class WholeCounts:
    """The counts that `similarity.term_counts` gives for the whole of each concept in `docs`."""

    def __init__(self, table: TermTable, docs: dict[int, OwnTerms]) -> None:
        self.table = table
        self.docs = docs
        self._postings: dict[str, bytes] = {}
        self._surplus: defaultdict[str, list[int]] = defaultdict(list)
        for doc, (_, _, for_search_alone) in docs.items():
            for term in for_search_alone.split():
                self._surplus[term].append(doc)
        self._left_out: defaultdict[str, list[int]] = defaultdict(list)  # deprecated concepts
        for doc in table.indexed_docs() - docs.keys():
            for term in table.terms_of(doc):
                self._left_out[term].append(doc)

    def of_all_terms(self) -> Iterator[tuple[str, Counts]]:
        """Each term and its counts, in order of term."""
        for term, packed in self.table.all_postings():
            yield term, self._counts(term, packed)

    def of_terms(self, terms: Collection[str]) -> Iterator[tuple[str, Counts]]:
        self._load(terms)
        for term in terms:
            yield term, self._counts(term, self._postings.get(term, b""))

    def of_doc(self, doc: int) -> Iterator[tuple[str, float]]:
        """Each term of one concept and its count, in order of term."""
        terms = sorted(self.table.terms_of(doc))
        self._load(terms)
        _, _, for_search_alone = self.docs[doc]
        surplus = Counter(for_search_alone.split())
        for term in terms:
            count = count_in(self._postings[term], doc) - surplus[term]
            if count > 0:
                yield term, count

    def _load(self, terms: Iterable[str]) -> None:
        self._postings |= self.table.postings_of(set(terms).difference(self._postings))

    def _counts(self, term: str, packed: bytes) -> Counts:
        counts = counts_in(packed)
        for doc in self._left_out.get(term, ()):
            counts.pop(doc, None)
        for doc in self._surplus.get(term, ()):
            count = counts.pop(doc, 0) - 1
            if count > 0:
                counts[doc] = count
        return counts


def _terms_for_search_alone(text: ConceptText) -> list[str]:
    """The terms of a concept's tags, id and link targets, as often as the index counts them."""
    targets = " ".join(re.findall(LINK_TARGET, text.body))
    terms = terms_of(targets) * WEIGHTS["body"]
    terms += terms_of(" ".join(text.concept.tags)) * WEIGHTS["tags"]
    terms += terms_of(text.concept.id) * WEIGHTS["id"]
    return terms
