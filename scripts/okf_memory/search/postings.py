"""The inverted index, kept in step with a bundle's cache one concept at a time."""

import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import TypedDict

from okf_memory.format.concept import Concept
from okf_memory.format.text import STOP_WORDS
from okf_memory.progress import with_progress
from okf_memory.search.tokens import STEMMER_VERSION, terms_of, words_of
from okf_memory.store.bundle import NO_DEADLINE
from okf_memory.store.cache import ConceptCache
from okf_memory.store.term_table import POSTING

# How many times a term counts in each field.
WEIGHTS = {"title": 2, "tags": 2, "description": 2, "id": 1, "body": 1}
FIELD_BITS = {field: 1 << place for place, field in enumerate(WEIGHTS)}
_NUMBERS_IN_A_POSTING = 4
_MEMO_KEY = "postings"


class _IndexState(TypedDict):
    """What the index was last built from, and its totals then."""

    generation: int | None  # of the cache; None if some concepts are still to be indexed
    stemmer: str  # its version
    count: int
    total_length: float


def field_terms(concept: Concept, body: str) -> dict[str, list[str]]:
    """The terms in each field of a concept."""
    title_terms = terms_of(concept.title)
    if not title_terms:
        # A title such as "How to" must still be found.
        title_terms = [word for word in words_of(concept.title.lower()) if word in STOP_WORDS]
    return {
        "title": title_terms,
        "tags": terms_of(" ".join(concept.tags)),
        "description": terms_of(concept.description),
        "id": terms_of(concept.id),
        "body": terms_of(body),
    }


class Postings:
    """One bundle's index. Making one indexes the concepts that have changed.

    That stops when the process's CPU time reaches `deadline`. Then the index is not current.
    """

    def __init__(self, cache: ConceptCache, deadline: float = NO_DEADLINE) -> None:
        self.cache = cache
        self._deadline = deadline
        self.table = cache.terms
        state = self._stored_state()
        if not state or state["generation"] != cache.generation or _has_other_stems(state):
            with cache.writing():
                state = self._update()
        self._generation = state["generation"]
        self.count = state["count"]  # of concepts
        self.total_length = state["total_length"]  # of all concepts, in weighted terms

    @property
    def is_current(self) -> bool:
        """Whether no concept has changed since this was made."""
        return self._generation == self.cache.generation

    def _stored_state(self) -> _IndexState | None:
        state: _IndexState | None = self.cache.memo.get(_MEMO_KEY)
        return state

    def _update(self) -> _IndexState:
        # Read again under the lock, since another process may have got here first.
        earlier = self._stored_state()
        if earlier and _has_other_stems(earlier):
            self.table.clear()
        generation = None
        if self._index_changed_docs():
            generation = self.cache.generation
        count, total_length = self.table.totals()
        state = _IndexState(
            generation=generation,
            stemmer=STEMMER_VERSION,
            count=count,
            total_length=total_length,
        )
        self.cache.memo.put(_MEMO_KEY, state)
        self.cache.save()
        return state

    def _index_changed_docs(self) -> bool:
        """Returns whether there was time for them all."""
        # The changes are gathered by term first, so that each term's postings are rewritten once.
        cached_docs = self.cache.docs()
        indexed_docs = self.table.indexed_docs()

        removed: defaultdict[str, set[int]] = defaultdict(set)
        for doc in indexed_docs - cached_docs:
            for term in self.table.remove_doc(doc):
                removed[term].add(doc)
        added: defaultdict[str, bytearray] = defaultdict(bytearray)
        is_complete = True
        for doc in with_progress(sorted(cached_docs - indexed_docs), "indexing"):
            if time.process_time() >= self._deadline:
                is_complete = False
                break
            self._index_doc(doc, added)

        changed_terms = sorted(removed.keys() | added.keys())
        stored = {}
        if indexed_docs:
            stored = self.table.postings_of(changed_terms)
        for term in changed_terms:
            packed = _without_docs(stored.pop(term, b""), removed.get(term, ()))
            packed += added.get(term, b"")
            self.table.set_postings(term, packed)
        return is_complete

    def _index_doc(self, doc: int, added: defaultdict[str, bytearray]) -> None:
        """Record a doc's terms, and append its posting for each of them to `added`."""
        concept, body = self.cache.concept_and_body(doc)
        if not concept.is_concept:
            self.table.add_doc(doc, None, [])
            return
        counts: Counter[str] = Counter()
        field_bits: dict[str, int] = {}
        for field, terms in field_terms(concept, body).items():
            counts.update(terms * WEIGHTS[field])
            for term in set(terms):
                field_bits[term] = field_bits.get(term, 0) | FIELD_BITS[field]
        length = counts.total()
        for term, count in counts.items():
            added[term] += POSTING.pack(doc, count, length, field_bits[term])
        self.table.add_doc(doc, length, counts.keys())


def field_bits_in(packed: bytes, doc: int) -> int:
    """The bits of the fields in which a doc has a term, given the term's postings."""
    _, _, _, field_bits = POSTING.unpack_from(packed, _offset_of(packed, doc))
    return int(field_bits)


def count_in(packed: bytes, doc: int) -> float:
    """A term's weighted count in a doc that has it, given its postings."""
    _, count, _, _ = POSTING.unpack_from(packed, _offset_of(packed, doc))
    return float(count)


def counts_in(packed: bytes) -> dict[int, float]:
    """A term's weighted count in each doc that has it, given its postings."""
    return {doc: count for doc, count, _, _ in POSTING.iter_unpack(packed)}


def _has_other_stems(state: _IndexState) -> bool:
    return state["stemmer"] != STEMMER_VERSION


def _offset_of(packed: bytes, doc: int) -> int:
    """The byte at which a doc's posting starts. The doc must have one."""
    # Docs ascend, since a changed concept gets a new, higher number.
    docs = memoryview(packed).cast("I")[::_NUMBERS_IN_A_POSTING]
    return bisect_left(docs, doc) * POSTING.size


def _without_docs(packed: bytes, docs: Iterable[int]) -> bytearray:
    kept = bytearray(packed)
    # From the end, so that the offsets still to come stay right.
    for doc in sorted(docs, reverse=True):
        start = _offset_of(packed, doc)
        del kept[start : start + POSTING.size]
    return kept
