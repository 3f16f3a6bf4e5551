"""The record of which version of each file a bundle's cache has read."""

import json
import sqlite3
from functools import lru_cache

from okf_memory.store.database import Database, decode_json
from okf_memory.store.sweep import Sweep


class FingerprintTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def has_parsed(self, files: Sweep) -> bool:
        """Whether the cache holds just these files, as they are now."""
        return self._digest() == files.digest

    def has_parsed_or_skimmed(self, files: Sweep) -> bool:
        """The same, but for skimmed files, which are known to be no rules."""
        return self._digest() in (files.digest, as_skimmed(files.digest))

    def _digest(self) -> int | None:
        # Asked each time: another process may have cached other text, as across two checkouts.
        digest: int | None = self._database.value("SELECT digest FROM fingerprints")
        return digest

    def by_path(self) -> dict[str, int]:
        """The fingerprint that each file had when it was last read."""
        stored = self._database.value("SELECT by_path FROM fingerprints")
        if not stored:
            return {}
        return _decode_fingerprints(stored).copy()

    def store(self, by_path: dict[str, int], files: Sweep, seal: int) -> None:
        """Record the fingerprints of what was read, and whether that is all of `files`."""
        digest = None
        if by_path == files.fingerprints:
            digest = files.digest
        elif _differ_only_in_skimming(by_path, files.fingerprints):
            digest = as_skimmed(files.digest)
        statement = "REPLACE INTO fingerprints (rowid, digest, seal, by_path) VALUES (1, ?, ?, ?)"
        self._database.execute(statement, (digest, seal, json.dumps(by_path)))


def as_skimmed(fingerprint: int) -> int:
    """What is stored in place of a fingerprint, for a file that was read but not parsed."""
    return ~fingerprint


def _differ_only_in_skimming(cached: dict[str, int], on_disk: dict[str, int]) -> bool:
    if cached.keys() != on_disk.keys():
        return False
    return all(cached[path] in (each, as_skimmed(each)) for path, each in on_disk.items())


@lru_cache(maxsize=1)  # An update reads them twice: before it takes the lock, and after.
def _decode_fingerprints(stored: str) -> dict[str, int]:
    by_path = decode_json(stored)
    if not isinstance(by_path, dict):
        raise sqlite3.DatabaseError("the cached fingerprints are damaged")
    return by_path
