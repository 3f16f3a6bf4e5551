"""The inverted index, kept in step with the parse cache one concept at a time."""

import sqlite3
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from struct import Struct

from okf_memory.format.concept import Concept
from okf_memory.progress import with_progress
from okf_memory.search.tokens import STEMMER_VERSION, STOP_WORDS, terms_of, words_of
from okf_memory.store.cache import ConceptCache, concept_from

# How many times a term counts in each field.
WEIGHTS = {"title": 2, "tags": 2, "description": 2, "id": 1, "body": 1}
FIELD_BITS = {field: 1 << place for place, field in enumerate(WEIGHTS)}
# The doc, the term's count, the doc's length, the fields' bits. Floats are quicker to score.
POSTING = Struct("IffI")
_MOST_PARAMETERS = 999  # of a statement, in older SQLite


def field_terms(concept: Concept, body: str) -> dict[str, list[str]]:
    texts = concept.title, " ".join(concept.tags), concept.description, concept.id, body
    fields = {field: terms_of(text) for field, text in zip(WEIGHTS, texts, strict=True)}
    # A title such as "How to" must still be found.
    fields["title"] = fields["title"] or [
        word for word in words_of(concept.title.lower()) if word in STOP_WORDS
    ]
    return fields


class Postings:
    def __init__(self, cache: ConceptCache) -> None:
        self.cache = cache
        self._database = cache.database
        state = self._database.get("postings")
        if not state or state[:2] != [cache.generation, STEMMER_VERSION]:
            with self._database.writing():
                state = self._update()
        self.generation, _, self.count, self.total_length = state

    @property
    def is_current(self) -> bool:
        return bool(self.generation == self.cache.generation)

    def of(self, terms: Iterable[str]) -> dict[str, bytes]:
        """The postings of those of `terms` that have any."""
        found, wanted = {}, list(terms)
        for start in range(0, len(wanted), _MOST_PARAMETERS):
            some = wanted[start : start + _MOST_PARAMETERS]
            # Not IN, for which SQLite would first build a table.
            rows = f"(VALUES {','.join(['(?)'] * len(some))})"
            query = f"SELECT term, packed FROM {rows} CROSS JOIN postings ON term = column1"
            for term, packed in self._database.execute(query, some):
                if not isinstance(packed, bytes) or len(packed) % POSTING.size:
                    raise sqlite3.DatabaseError("cached postings are damaged")
                found[term] = packed
        return found

    def having(self, term: str) -> int:
        size = self._database.value("SELECT length(packed) FROM postings WHERE term = ?", term)
        return int(size or 0) // POSTING.size

    def starting_with(self, prefix: str, most: int) -> list[str]:
        query = "SELECT term FROM postings WHERE term > ? AND term < ? LIMIT ?"
        return [
            row[0] for row in self._database.execute(query, (prefix, prefix + "\U0010ffff", most))
        ]

    def ending_with(self, character: str) -> list[str]:
        query = "SELECT term FROM postings WHERE substr(term, 2) = ?"
        return [row[0] for row in self._database.execute(query, [character])]

    def _update(self) -> list[object]:
        database, execute = self._database, self._database.execute
        if (database.get("postings") or [0, STEMMER_VERSION])[1] != STEMMER_VERSION:
            execute("DELETE FROM indexed")
            execute("DELETE FROM postings")
        current = {
            row[0] for row in execute("SELECT doc FROM concepts INDEXED BY concepts_by_name")
        }
        indexed = {row[0] for row in execute("SELECT doc FROM indexed")}
        removed: dict[str, set[int]] = {}
        for doc in indexed - current:
            for term in database.value("SELECT terms FROM indexed WHERE doc = ?", doc).split():
                removed.setdefault(term, set()).add(doc)
            execute("DELETE FROM indexed WHERE doc = ?", [doc])
        added: dict[str, bytearray] = {}
        for doc in with_progress(sorted(current - indexed), "indexing"):
            self._index(doc, added)
        touched = sorted(removed.keys() | added.keys())
        stored = self.of(touched) if indexed else {}
        for term in touched:
            packed = _without(stored.pop(term, b""), removed.get(term, ())) + added.get(term, b"")
            if packed:
                execute("REPLACE INTO postings VALUES (?, ?)", (term, packed))
            else:
                execute("DELETE FROM postings WHERE term = ?", [term])
        count, total = execute("SELECT count(length), total(length) FROM indexed").fetchone()
        state = [self.cache.generation, STEMMER_VERSION, count, total]
        database.put("postings", state)
        database.save()
        return state

    def _index(self, doc: int, added: dict[str, bytearray]) -> None:
        query = "SELECT record, body FROM concepts JOIN bodies USING (doc) WHERE doc = ?"
        record, body = self._database.execute(query, [doc]).fetchone()
        concept = concept_from(record)
        counts: Counter[str] = Counter()
        bits: dict[str, int] = {}
        for field, terms in field_terms(concept, body).items() if concept.is_concept else ():
            counts.update(terms * WEIGHTS[field])
            for term in set(terms):
                bits[term] = bits.get(term, 0) | FIELD_BITS[field]
        length = counts.total()
        for term, count in counts.items():
            if term not in added:
                added[term] = bytearray()
            added[term] += POSTING.pack(doc, count, length, bits[term])
        row = doc, length if concept.is_concept else None, " ".join(counts)
        self._database.execute("INSERT INTO indexed VALUES (?, ?, ?)", row)


def fields_in(packed: bytes, doc: int) -> int:
    """The fields' bits, for a doc that is among these postings."""
    return int(POSTING.unpack_from(packed, _offset(packed, doc))[-1])


def _offset(packed: bytes, doc: int) -> int:
    # Docs ascend, since a changed concept gets a new, higher number.
    docs = memoryview(packed).cast("I")[::4]
    return bisect_left(docs, doc) * POSTING.size


def _without(packed: bytes, docs: Iterable[int]) -> bytearray:
    kept = bytearray(packed)
    for doc in sorted(docs, reverse=True):
        start = _offset(packed, doc)
        del kept[start : start + POSTING.size]
    return kept
