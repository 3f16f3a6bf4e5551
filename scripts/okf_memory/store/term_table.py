"""The tables of a bundle's search index. search/postings.py decides what goes in them."""

import sqlite3
from collections.abc import Iterable, Iterator
from struct import Struct

from okf_memory.store.database import Database

# A posting says that a term is in a concept. It holds the doc number, the term's count, the
# doc's length, and a bit for each field that has the term. Floats are quicker to score.
POSTING = Struct("IffI")
_MOST_PARAMETERS = 999  # of a statement, in older SQLite
_LAST_CHARACTER = "\U0010ffff"


class TermTable:
    """For each term its postings, packed end to end, and for each indexed doc its terms."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def postings_of(self, terms: Iterable[str]) -> dict[str, bytes]:
        """The packed postings of those of `terms` that have any."""
        wanted = list(terms)
        found = {}
        for start in range(0, len(wanted), _MOST_PARAMETERS):
            batch = wanted[start : start + _MOST_PARAMETERS]
            # Not IN, for which SQLite would first build a table.
            rows = ",".join(["(?)"] * len(batch))
            query = (
                f"SELECT term, packed FROM (VALUES {rows}) CROSS JOIN postings ON term = column1"
            )
            for term, packed in self._database.execute(query, batch):
                found[term] = _checked(packed)
        return found

    def all_postings(self) -> Iterator[tuple[str, bytes]]:
        """Each term and its packed postings, in order of term."""
        query = "SELECT term, packed FROM postings ORDER BY term"
        for term, packed in self._database.execute(query):
            yield term, _checked(packed)

    def sizes(self) -> dict[str, int]:
        """The size of each term's postings."""
        return dict(self._database.execute("SELECT term, length(packed) FROM postings"))

    def count_having(self, term: str) -> int:
        """How many concepts have `term`."""
        size = self._database.value("SELECT length(packed) FROM postings WHERE term = ?", term)
        return int(size or 0) // POSTING.size

    def starting_with(self, prefix: str, most: int) -> list[str]:
        """Up to `most` terms that start with `prefix` and are longer than it."""
        query = "SELECT term FROM postings WHERE term > ? AND term < ? LIMIT ?"
        return self._database.values(query, prefix, prefix + _LAST_CHARACTER, most)

    def pairs_ending_with(self, character: str) -> list[str]:
        """The terms of two characters whose second is `character`."""
        query = "SELECT term FROM postings WHERE substr(term, 2) = ?"
        return self._database.values(query, character)

    def indexed_docs(self) -> set[int]:
        return set(self._database.values("SELECT doc FROM indexed"))

    def totals(self) -> tuple[int, float]:
        """How many concepts are indexed, and the sum of their lengths."""
        query = "SELECT count(length), total(length) FROM indexed"
        count, total_length = self._database.execute(query).fetchone()
        return count, total_length

    def set_postings(self, term: str, packed: bytearray) -> None:
        if packed:
            self._database.execute("REPLACE INTO postings VALUES (?, ?)", (term, packed))
        else:
            self._database.execute("DELETE FROM postings WHERE term = ?", [term])

    def add_doc(self, doc: int, length: int | None, terms: Iterable[str]) -> None:
        """Record that a doc is indexed. A file that is not a concept has no `length`."""
        row = (doc, length, " ".join(terms))
        self._database.execute("INSERT INTO indexed VALUES (?, ?, ?)", row)

    def remove_doc(self, doc: int) -> list[str]:
        """Forget that a doc is indexed. Returns the terms whose postings still name it."""
        terms = self.terms_of(doc)
        self._database.execute("DELETE FROM indexed WHERE doc = ?", [doc])
        return terms

    def terms_of(self, doc: int) -> list[str]:
        terms: str = self._database.value("SELECT terms FROM indexed WHERE doc = ?", doc)
        return terms.split()

    def clear(self) -> None:
        self._database.execute("DELETE FROM indexed")
        self._database.execute("DELETE FROM postings")


def _checked(packed: object) -> bytes:
    if not isinstance(packed, bytes) or len(packed) % POSTING.size:
        raise sqlite3.DatabaseError("cached postings are damaged")
    return packed
