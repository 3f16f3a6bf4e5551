"""Reading the files that have changed, and putting them in the cache."""

import hashlib
import os
from collections.abc import Iterable
from itertools import chain, islice

from okf_memory import limits
from okf_memory.disk.fingerprints import is_settled
from okf_memory.format.concept import Concept, Problem
from okf_memory.progress import with_progress
from okf_memory.store.cache import ConceptCache

# Stored in place of a fingerprint that cannot be relied on, so that the file is read again.
_LOOK_AGAIN = 0
_FILES_AT_ONCE = 500
_ROOM_TO_GROW = 4096  # bytes to read beyond a file's size, in case it is being written


def update_cache(cache: ConceptCache, bundle: str, on_disk: dict[str, int]) -> None:
    """Bring the cache in step with the files, given the fingerprints that they have on disk."""
    cached = cache.fingerprints()
    changed = [path for path, fingerprint in on_disk.items() if cached.get(path) != fingerprint]
    removed = cached.keys() - on_disk.keys()
    if not changed and not removed:
        # The files came in another order, or there are none. Only their digest is new.
        _update_files(cache, bundle, on_disk, [])
        return
    paths = with_progress(sorted([*changed, *removed]), "reading")
    # In parts, so that a first read that is cut off, as a hook's may be, keeps its work.
    for first in paths:
        part = chain([first], islice(paths, _FILES_AT_ONCE - 1))
        _update_files(cache, bundle, on_disk, part)


def _update_files(
    cache: ConceptCache, bundle: str, on_disk: dict[str, int], paths: Iterable[str]
) -> None:
    with cache.writing():
        cache.checked_binding_rows()  # or damage would be sealed in with the new rows
        cached = cache.fingerprints()
        for path in paths:
            if cached.get(path) == on_disk.get(path):
                continue  # Another process has seen to it.
            fingerprint = None
            if path in on_disk:
                fingerprint = _read_into(cache, bundle, path, on_disk[path])
            if fingerprint is None:
                cache.remove(path.removesuffix(".md"))
                cached.pop(path, None)
            else:
                cached[path] = fingerprint
        cache.set_fingerprints(cached)


def _read_into(cache: ConceptCache, bundle: str, path: str, fingerprint: int) -> int | None:
    """Cache one file. Returns the fingerprint to record for it, or None if it is gone."""
    concept_id = path.removesuffix(".md")
    try:
        with open(os.path.join(bundle, path), "rb") as file:
            status = os.fstat(file.fileno())
            if not is_settled(status):
                fingerprint = _LOOK_AGAIN
            content = file.read(min(status.st_size + _ROOM_TO_GROW, limits.CONCEPT_BYTES + 1))
    except FileNotFoundError:
        return None
    except OSError as error:
        problem = Problem(1, f"it cannot be read ({error.strerror}); check its permissions")
        concept, body = _parse(path, b"")
        cache.put(concept._replace(problem=problem, hash="", is_undecodable=True), body)
        return _LOOK_AGAIN
    if cache.hash_of(concept_id) != hashlib.sha256(content).hexdigest():
        concept, body = _parse(path, content)
        cache.put(concept, body)
    return fingerprint


def _parse(path: str, content: bytes) -> tuple[Concept, str]:
    # This loads yaml, which a file that was only touched does not need.
    from okf_memory.format.parse import parse_file

    return parse_file(path, content)
