"""A place in a bundle's cache for anything that is worth remembering between commands."""

import json
import sqlite3
from contextlib import suppress
from typing import Any

from okf_memory.store.database import Database, decode_json


class Memo:
    """JSON values by key. Any of them may be lost, so a caller must be able to do without."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: dict[str, str] = {}

    def get(self, key: str) -> Any:
        """The value that was last put under `key`, or None."""
        stored = self._unsaved.get(key)
        if stored is None:
            stored = self._database.value("SELECT value FROM memo WHERE key = ?", key)
        if stored is None:
            return None
        return decode_json(stored)

    def put(self, key: str, value: object) -> None:
        """Remember `value`. Other processes see it after the next `save`."""
        self._unsaved[key] = json.dumps(value)

    def clear(self) -> None:
        self._unsaved = {}
        self._database.execute("DELETE FROM memo")

    def save(self) -> None:
        """Write the new values, as part of the transaction under way if there is one."""
        unsaved = self._unsaved
        if not unsaved:
            return
        self._unsaved = {}
        if self._database.connection.in_transaction:
            self._write(unsaved)
            return
        # A cache that is locked, full or read-only just goes without them.
        with suppress(sqlite3.OperationalError), self._database.writing(synced=False):
            self._write(unsaved)

    def _write(self, values: dict[str, str]) -> None:
        self._database.connection.executemany("REPLACE INTO memo VALUES (?, ?)", values.items())
