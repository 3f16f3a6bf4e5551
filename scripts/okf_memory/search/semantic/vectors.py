"""Each concept's passages as vectors, kept by content, so that every checkout shares them."""

import os
import sqlite3
import time
import zlib
from typing import Any

import numpy

from okf_memory.format.concept import Concept
from okf_memory.locations import cache_folder
from okf_memory.progress import with_progress
from okf_memory.search.semantic.embedding_model import Model, Vectors
from okf_memory.search.snippets import passages_of
from okf_memory.store.cache import ConceptCache
from okf_memory.store.database import discard

# Raise this when the passages or their encoding change.
_REVISION = 2
_DAY, _UNUSED_DAYS = 24 * 3600, 90
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (hash TEXT PRIMARY KEY, used, checksum, packed)"


def vectors_of(model: Model, cache: ConceptCache) -> dict[int, Vectors]:
    """For each doc number, a row for each passage. Embeds the files that it has not seen."""
    store, hashes = _Store(model.fingerprint), cache.hashes()
    try:
        packed = {digest: store.get(digest) for digest in hashes.values()}
        missing = {digest: doc for doc, digest in hashes.items() if not packed[digest]}
        for digest, doc in with_progress(missing.items(), "embedding"):
            if concept := cache.get_by_doc(doc):
                packed[digest] = _embed(model, concept, cache.body(concept.id))
                store.put(digest, packed[digest])
        if missing:
            store.drop_unused()
    finally:
        store.connection.close()
    return {
        doc: numpy.frombuffer(packed[digest], numpy.float32).reshape(-1, model.width)
        for doc, digest in hashes.items()
        if packed[digest]
    }


def _embed(model: Model, concept: Concept, body: str) -> bytes:
    # Only what is in the file, since its hash is the key. A title may default to the id.
    title, (first, *rest) = concept.text("title"), passages_of(body)
    texts = [f"{title}\n{concept.description}\n{first}", *(f"{title}\n{text}" for text in rest)]
    return b"".join(model.embed(text).tobytes() for text in texts)


class _Store:
    """Apart from the parse cache, which is far cheaper to lose. A fault only loses rows."""

    def __init__(self, fingerprint: str) -> None:
        self._path = os.path.join(cache_folder(), "vectors", f"{fingerprint}-{_REVISION}.sqlite")
        self._today = int(time.time()) // _DAY
        try:
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            self.connection = sqlite3.connect(self._path, isolation_level=None)
        except (OSError, sqlite3.DatabaseError):
            self.connection = sqlite3.connect(":memory:", isolation_level=None)
        self._run("PRAGMA synchronous = OFF")
        self._run(_TABLE)

    def get(self, digest: str) -> bytes:
        row = self._run("SELECT used, checksum, packed FROM vectors WHERE hash = ?", digest)
        used, checksum, packed = row or (0, None, b"")
        if not isinstance(packed, bytes) or zlib.crc32(packed) != checksum:
            return b""
        if used < self._today - _UNUSED_DAYS // 3:
            self.put(digest, packed)
        return packed

    def put(self, digest: str, packed: bytes) -> None:
        row = digest, self._today, zlib.crc32(packed), packed
        self._run("REPLACE INTO vectors VALUES (?, ?, ?, ?)", *row)

    def drop_unused(self) -> None:
        self._run("DELETE FROM vectors WHERE used < ?", self._today - _UNUSED_DAYS)

    def _run(self, statement: str, *parameters: object) -> Any:
        try:
            return self.connection.execute(statement, parameters).fetchone()
        except sqlite3.OperationalError:  # locked, full or unwritable
            return None
        except sqlite3.DatabaseError:
            self.connection.close()
            discard(self._path)
            self.connection = sqlite3.connect(":memory:", isolation_level=None)
            return None
