"""Reading the files that have changed, and putting them in the cache."""

import hashlib
import os
import time
from collections.abc import Iterable
from itertools import chain, islice

from okf_memory import limits
from okf_memory.disk.fingerprints import is_settled
from okf_memory.format.concept import Concept, Problem
from okf_memory.progress import with_progress
from okf_memory.store.cache import ConceptCache
from okf_memory.store.fingerprint_table import as_skimmed

# Stored in place of a fingerprint that cannot be relied on, so that the file is read again.
_LOOK_AGAIN = 0
_FILES_AT_ONCE = 500
_ROOM_TO_GROW = 4096  # bytes to read beyond a file's size, in case it is being written


class CacheUpdate:
    """Brings a cache in step with the files, given the fingerprints that they have on disk.

    Once the process's CPU time is past `deadline`, only files that may be rules are parsed. The
    others are recorded as skimmed, with their refs, and wait for an update that has the time.
    """

    def __init__(
        self, cache: ConceptCache, bundle: str, on_disk: dict[str, int], deadline: float
    ) -> None:
        self._cache = cache
        self._bundle = bundle
        self._on_disk = on_disk
        self._deadline = deadline

    def update_all(self) -> None:
        cached = self._cache.fingerprints.by_path()
        changed = [path for path in self._on_disk if self._is_due(path, cached)]
        removed = cached.keys() - self._on_disk.keys()
        if not changed and not removed:
            # The files came in another order, or there are none. Only their digest is new.
            self.update_files([])
            return
        paths = with_progress(sorted([*changed, *removed]), "reading")
        # In parts, so that a first read that is cut off keeps its work, and others get the lock.
        for first in paths:
            self.update_files(chain([first], islice(paths, _FILES_AT_ONCE - 1)))

    def update_files(self, paths: Iterable[str]) -> None:
        cache = self._cache
        with cache.writing():
            cache.checked_binding_rows()  # or damage would be sealed in with the new rows
            cached = cache.fingerprints.by_path()
            for path in paths:
                if not self._is_due(path, cached):
                    continue  # Another process has seen to it.
                fingerprint = None
                if path in self._on_disk:
                    fingerprint = self._read(path)
                if fingerprint is None:
                    cache.remove(path.removesuffix(".md"))
                    cached.pop(path, None)
                else:
                    cached[path] = fingerprint
            cache.set_fingerprints(cached)

    def _is_due(self, path: str, cached: dict[str, int]) -> bool:
        fingerprint = self._on_disk.get(path)
        if cached.get(path) == fingerprint:
            return False
        if fingerprint is not None and cached.get(path) == as_skimmed(fingerprint):
            return self._has_time()
        return True

    def _has_time(self) -> bool:
        return time.process_time() < self._deadline

    def _read(self, path: str) -> int | None:
        """Cache one file. Returns the fingerprint to record for it, or None if it is gone."""
        concept_id = path.removesuffix(".md")
        fingerprint = self._on_disk[path]
        try:
            with open(os.path.join(self._bundle, path), "rb") as file:
                status = os.fstat(file.fileno())
                if not is_settled(status):
                    fingerprint = _LOOK_AGAIN
                content = file.read(min(status.st_size + _ROOM_TO_GROW, limits.CONCEPT_BYTES + 1))
        except FileNotFoundError:
            return None
        except OSError as error:
            problem = Problem(1, f"it cannot be read ({error.strerror}); check its permissions")
            concept, body = _parse(path, b"")
            unreadable = concept._replace(problem=problem, hash="", is_undecodable=True)
            self._cache.put(unreadable, body, head="")
            return _LOOK_AGAIN
        cached_hash = self._cache.hash_of(concept_id)
        if cached_hash and cached_hash == hashlib.sha256(content).hexdigest():
            return fingerprint
        refs = None
        if not self._has_time():
            refs = _skim(path, content)
        if refs is None:
            concept, body = _parse(path, content)
            self._cache.put(concept, body, content.decode(errors="replace").removesuffix(body))
            return fingerprint
        if cached_hash is not None:
            self._cache.remove(concept_id)
        self._cache.put_skimmed(concept_id, refs)
        return as_skimmed(fingerprint)


def _parse(path: str, content: bytes) -> tuple[Concept, str]:
    # This loads yaml, which a file that was only touched does not need.
    from okf_memory.format.parse import parse_file

    return parse_file(path, content)


def _skim(path: str, content: bytes) -> list[str] | None:
    from okf_memory.format.skim import skim_refs  # so does this

    return skim_refs(path, content)
