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
_REVISION = 36
_UNUSED_SECONDS = 30 * 24 * 3600
# After this, the work is done in memory. A client lets an edit pass if its hook takes too long.
_LOCK_WAIT_SECONDS = 3
# Ends the name of an empty file beside a cache that was dropped. The damage may have been copied
# from another cache, so the next one is built from the bundle alone.
_DAMAGE_MARK = "-was-damaged"
# A "doc" is the number of one version of one file. A changed file gets a new, higher number.
# memo.py, fingerprint_table.py and term_table.py use their own tables, and cache.py the rest.
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, value);
CREATE TABLE IF NOT EXISTS fingerprints (digest INTEGER, seal INTEGER, by_path TEXT);
CREATE TABLE IF NOT EXISTS concepts (
    doc INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, name TEXT, hash TEXT,
    is_concept INTEGER, live INTEGER, governance TEXT, refs TEXT, type TEXT, record TEXT,
    has_secret INTEGER);
CREATE INDEX IF NOT EXISTS concepts_by_type ON concepts (type);
CREATE INDEX IF NOT EXISTS concepts_by_name ON concepts (name);
CREATE INDEX IF NOT EXISTS bound ON concepts (governance, refs) WHERE live AND refs IS NOT NULL;
CREATE INDEX IF NOT EXISTS untyped ON concepts (id) WHERE NOT is_concept;
CREATE INDEX IF NOT EXISTS undecodable ON concepts (id) WHERE governance IS NULL;
CREATE INDEX IF NOT EXISTS checked ON concepts (id) WHERE instr(record, '"x-okf-checks"');
CREATE TABLE IF NOT EXISTS skimmed (id TEXT PRIMARY KEY, refs TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS bodies (doc INTEGER PRIMARY KEY, body TEXT, head TEXT);
CREATE TABLE IF NOT EXISTS links (
    doc INTEGER, name TEXT, source TEXT, href TEXT, kind TEXT, relation TEXT, line INTEGER);
CREATE INDEX IF NOT EXISTS links_by_name ON links (name);
CREATE INDEX IF NOT EXISTS links_by_doc ON links (doc);
CREATE TABLE IF NOT EXISTS indexed (doc INTEGER PRIMARY KEY, length INTEGER, terms TEXT);
CREATE TABLE IF NOT EXISTS postings (term TEXT PRIMARY KEY, packed BLOB);
PRAGMA user_version = 1;
COMMIT;
"""
# The files that this process has opened, and those in whose place it now works in memory.
_opened_files: set[str] = set()
_avoided_files: set[str] = set()


class Database:
    """A connection to the cache file of one bundle, which is created if need be."""

    def __init__(self, bundle: str) -> None:
        path = file_for(bundle)
        if not os.path.exists(path):
            _prepare_file(path, bundle)
        _opened_files.add(path)
        if path in _avoided_files:
            path = ":memory:"
        self.connection = sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
        self.execute = self.connection.execute
        if not self.value("PRAGMA user_version"):
            self.connection.executescript(_SCHEMA)
        self.execute("PRAGMA cache_spill = OFF")  # or a long write would lock readers out early

    def __del__(self) -> None:
        with suppress(AttributeError, sqlite3.Error):
            self.connection.close()

    def value(self, query: str, *parameters: object) -> Any:
        """The one value that a query selects, or None if no row matches."""
        row = self.execute(query, parameters).fetchone()
        if row is None:
            return None
        (value,) = row
        return value

    def values(self, query: str, *parameters: object) -> list[Any]:
        """Every value of the one column that a query selects."""
        return [value for (value,) in self.execute(query, parameters)]

    @contextmanager
    def writing(self, *, synced: bool = True) -> Iterator[None]:
        """A transaction that writes.

        Unless it is `synced`, a power cut may keep just a part of it, such as a file's
        fingerprint without its text.
        """
        if synced:
            self.execute("PRAGMA synchronous = NORMAL")
        else:
            self.execute("PRAGMA synchronous = OFF")
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A transaction whose queries see the same rows and share one lock. Writers wait."""
        if self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN")
        with self.connection:
            yield


def decode_json(stored: str) -> Any:
    """The value of JSON from the cache. Bad JSON counts as damage to the database."""
    try:
        return json.loads(stored)
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a cached value is damaged") from error


def retry_without_cache(action: Callable[[], T]) -> T:
    """Run `action`. If a cache is corrupt or unwritable, drop it and run again in memory."""
    try:
        return action()
    except sqlite3.DatabaseError as error:
        is_busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
    # This comes after the `except` block, because the error's traceback held the files open, and
    # Windows deletes no open file. A busy file stays: another process is still building it.
    if not is_busy:
        drop_opened_caches()
    while True:
        _avoided_files.update(_opened_files)
        try:
            return action()
        except sqlite3.DatabaseError:
            # The last attempt may have stopped before it reached another scope's cache.
            if _opened_files <= _avoided_files:
                raise


def drop_opened_caches() -> None:
    """Delete the caches that this process has opened, and work in memory from now on."""
    for path in _opened_files - _avoided_files:
        delete_database(path)
        with suppress(OSError):
            open(path + _DAMAGE_MARK, "w").close()
    _avoided_files.update(_opened_files)


def delete_database(path: str) -> None:
    for file in (path, f"{path}-journal"):
        with suppress(OSError):
            os.remove(file)


def file_for(bundle: str) -> str:
    """The cache file of a bundle."""
    # Two bundles with the same checksum share a file, which is slow but still right.
    checksum = zlib.crc32(os.fsencode(bundle))
    name = f"{checksum:08x}-{__version__}-{_REVISION}.sqlite"
    return os.path.join(cache_folder(), "bundles", name)


def _prepare_file(path: str, bundle: str) -> None:
    from okf_memory.store.cache_seeding import seed_cache  # loads hashlib

    prepare_folder(os.path.dirname(path))
    if not os.path.exists(path + _DAMAGE_MARK):
        seed_cache(path, bundle)


def prepare_folder(folder: str) -> None:
    """Make the folder, private since it holds concept text, and clear out abandoned caches."""
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        for entry in os.scandir(folder):
            status = entry.stat()
            last_used = max(status.st_atime, status.st_mtime)
            if time.time() - last_used > _UNUSED_SECONDS:
                os.remove(entry.path)
