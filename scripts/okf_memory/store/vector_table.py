"""The file in which semantic search keeps one model's vectors, for every bundle.

It is apart from the bundles' caches, which are far cheaper to lose. A fault here only loses
rows: no method raises.
"""

import os
import sqlite3
import time
import zlib
from typing import Any

from okf_memory.locations import cache_folder
from okf_memory.store.database import delete_database

_DAY_SECONDS = 24 * 3600
_UNUSED_DAYS = 90
# A row's day of use is renewed only once it is this old, so that most searches write nothing.
_RENEW_AFTER_DAYS = _UNUSED_DAYS // 3
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (hash TEXT PRIMARY KEY, used, checksum, packed)"


class VectorTable:
    """Packed vectors, by the hash of the concept's file."""

    def __init__(self, name: str) -> None:
        self._path = os.path.join(cache_folder(), "vectors", f"{name}.sqlite")
        self._today = int(time.time()) // _DAY_SECONDS
        try:
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            self._connection = sqlite3.connect(self._path, isolation_level=None)
        except (OSError, sqlite3.DatabaseError):
            self._connection = sqlite3.connect(":memory:", isolation_level=None)
        self._run("PRAGMA synchronous = OFF")
        self._run(_SCHEMA)

    def get(self, file_hash: str) -> bytes:
        """The vectors of a file, or no bytes if they are missing or damaged."""
        row = self._run("SELECT used, checksum, packed FROM vectors WHERE hash = ?", file_hash)
        if row is None:
            return b""
        day_used, checksum, packed = row
        if not isinstance(packed, bytes) or zlib.crc32(packed) != checksum:
            return b""
        if day_used < self._today - _RENEW_AFTER_DAYS:
            self.put(file_hash, packed)
        return packed

    def put(self, file_hash: str, packed: bytes) -> None:
        statement = "REPLACE INTO vectors VALUES (?, ?, ?, ?)"
        self._run(statement, file_hash, self._today, zlib.crc32(packed), packed)

    def drop_unused(self) -> None:
        self._run("DELETE FROM vectors WHERE used < ?", self._today - _UNUSED_DAYS)

    def close(self) -> None:
        self._connection.close()

    def _run(self, statement: str, *parameters: object) -> Any:
        """The first row that a statement gives, or None if it gives none or fails."""
        try:
            return self._connection.execute(statement, parameters).fetchone()
        except sqlite3.OperationalError:  # locked, full or unwritable
            return None
        except sqlite3.DatabaseError:  # corrupt
            self._connection.close()
            delete_database(self._path)
            self._connection = sqlite3.connect(":memory:", isolation_level=None)
            return None
