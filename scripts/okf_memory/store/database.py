"""The disposable SQLite file behind a bundle's cache. Losing it costs time, never a result."""

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from okf_memory import __version__
from okf_memory.locations import cache_folder

T = TypeVar("T")

# Raise this when the tables, or what parsing and tokenising put in them, change.
_REVISION = 10
_UNUSED_SECONDS = 30 * 24 * 3600
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS stamps (digest INTEGER, stamps BLOB);
CREATE TABLE IF NOT EXISTS concepts (
    doc INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, name TEXT, hash TEXT,
    is_concept INTEGER, live INTEGER, governance TEXT, refs TEXT, type TEXT, record TEXT);
CREATE INDEX IF NOT EXISTS concepts_by_type ON concepts (type);
CREATE INDEX IF NOT EXISTS concepts_by_name ON concepts (name);
CREATE INDEX IF NOT EXISTS bound ON concepts (governance, refs) WHERE live AND refs IS NOT NULL;
CREATE INDEX IF NOT EXISTS untyped ON concepts (id) WHERE NOT is_concept;
CREATE TABLE IF NOT EXISTS bodies (doc INTEGER PRIMARY KEY, body TEXT);
CREATE TABLE IF NOT EXISTS links (
    doc INTEGER, name TEXT, source TEXT, href TEXT, kind TEXT, relation TEXT, line INTEGER);
CREATE INDEX IF NOT EXISTS links_by_name ON links (name);
CREATE INDEX IF NOT EXISTS links_by_doc ON links (doc);
CREATE TABLE IF NOT EXISTS indexed (doc INTEGER PRIMARY KEY, length INTEGER, terms TEXT);
CREATE TABLE IF NOT EXISTS postings (term TEXT PRIMARY KEY, packed BLOB);
PRAGMA user_version = 1;
COMMIT;
"""
_opened_files: set[str] = set()
_avoided_files: set[str] = set()


class Database:
    def __init__(self, bundle: str) -> None:
        # Two bundles that share a name share a file, which is slow but still right.
        name = f"{zlib.crc32(os.fsencode(bundle)):08x}-{__version__}-{_REVISION}.sqlite"
        path = os.path.join(cache_folder(), "bundles", name)
        if not os.path.exists(path):
            _prepare_folder(os.path.dirname(path))
        _opened_files.add(path)
        target = ":memory:" if path in _avoided_files else path
        self.connection = sqlite3.connect(target, timeout=30, isolation_level=None)
        self.execute = self.connection.execute
        if not self.value("PRAGMA user_version"):
            self.connection.executescript(_SCHEMA)
        self.execute("PRAGMA cache_spill = OFF")  # or a long write would lock readers out early
        self._unsaved: dict[str, str] = {}

    def __del__(self) -> None:
        with suppress(AttributeError, sqlite3.Error):
            self.connection.close()

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    @contextmanager
    def writing(self, *, synced: bool = True) -> Iterator[None]:
        """Unless `synced`, a power cut may keep just a part, such as a stamp without its text."""
        self.execute(f"PRAGMA synchronous = {'NORMAL' if synced else 'OFF'}")
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One view for many statements, and one lock instead of one each. Writers wait."""
        self.execute("BEGIN")
        with self.connection:
            yield

    def get(self, key: str) -> Any:
        stored = self._unsaved.get(key) or self.value("SELECT value FROM memo WHERE key = ?", key)
        return None if stored is None else decode(stored)

    def put(self, key: str, value: object) -> None:
        """Keep `value` from the next `save` on."""
        self._unsaved[key] = json.dumps(value)

    def save(self) -> None:
        rows, self._unsaved = self._unsaved, {}
        if rows and self.connection.in_transaction:
            self.connection.executemany("REPLACE INTO memo VALUES (?, ?)", rows.items())
        elif rows:
            with suppress(sqlite3.OperationalError), self.writing(synced=False):
                self.connection.executemany("REPLACE INTO memo VALUES (?, ?)", rows.items())


def decode(stored: str) -> Any:
    try:
        return json.loads(stored)
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a cached value is damaged") from error


def retry_without_cache(action: Callable[[], T]) -> T:
    """Run `action`. If a cache is corrupt or unwritable, drop it and run again in memory."""
    try:
        return action()
    except sqlite3.DatabaseError as error:
        # Another process is still building a busy one.
        is_busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
    # Only now: the error's traceback held the files open, and Windows deletes no open file.
    for path in () if is_busy else _opened_files - _avoided_files:
        discard(path)
    _avoided_files.update(_opened_files)
    while True:
        try:
            return action()
        except sqlite3.DatabaseError:
            # The first attempt may have stopped before it reached another scope's cache.
            if _opened_files <= _avoided_files:
                raise
            _avoided_files.update(_opened_files)


def discard(path: str) -> None:
    for file in (path, f"{path}-journal"):
        with suppress(OSError):
            os.remove(file)


def _prepare_folder(folder: str) -> None:
    """Make the folder, private since it holds concept text, and clear out abandoned caches."""
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        for entry in os.scandir(folder):
            status = entry.stat()
            if time.time() - max(status.st_atime, status.st_mtime) > _UNUSED_SECONDS:
                os.remove(entry.path)
