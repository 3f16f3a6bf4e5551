"""Starting a bundle's cache as a copy of that of another worktree or clone.

The copy has the other bundle's fingerprints. So every file is then read and compared with its
cached hash, as after a pull, and only those that differ are parsed.
"""

import glob
import hashlib
import os
import sqlite3
from contextlib import closing, suppress

from okf_memory import limits

_LEAST_BYTES = 1_000_000  # A smaller cache is built in a moment.
_MOST_CANDIDATES = 50
_SAMPLED_FILES = 20


def seed_cache(file: str, bundle: str) -> None:
    """Create the cache `file` from the cache that saves `bundle` most work, if there is one."""
    savings = {other: _bytes_of_use(other, bundle) for other in _caches_like(file)}
    if not any(savings.values()):
        return
    best = max(savings, key=savings.__getitem__)
    staged = f"{file}.{os.getpid()}"
    with suppress(OSError, sqlite3.Error):
        _copy(best, staged)
        # Unlike a rename, this fails if another process has made the file and may be using it.
        os.link(staged, file)
    with suppress(OSError):
        os.remove(staged)


def _caches_like(file: str) -> list[str]:
    """The large caches of the same version and revision as `file`, latest first."""
    folder, name = os.path.split(file)
    _checksum, _, version = name.partition("-")
    changed_at = {}
    for other in glob.glob(os.path.join(glob.escape(folder), f"*-{version}")):
        with suppress(OSError):
            status = os.stat(other)
            if status.st_size >= _LEAST_BYTES:
                changed_at[other] = status.st_mtime
    return sorted(changed_at, key=changed_at.__getitem__, reverse=True)[:_MOST_CANDIDATES]


def _bytes_of_use(cache: str, bundle: str) -> float:
    """About how much of a cache is right for `bundle`. Nothing, unless most of it is."""
    try:
        status = os.stat(cache)
        sample = _sample_of(cache)
        # This look must not count as a use, or an abandoned cache would never be removed.
        os.utime(cache, ns=(status.st_atime_ns, status.st_mtime_ns))
    except (OSError, sqlite3.Error):
        return 0
    same = [path for path, digest in sample if _hash_of(os.path.join(bundle, path)) == digest]
    if len(same) <= len(sample) / 2:
        return 0
    return status.st_size * len(same) / len(sample)


def _sample_of(cache: str) -> list[tuple[str, str]]:
    """The path and hash of some files, spread evenly over those in a cache."""
    with closing(_connect(cache)) as connection:
        docs = connection.execute("SELECT doc FROM concepts INDEXED BY concepts_by_name").fetchall()
        step = len(docs) // _SAMPLED_FILES + 1
        query = "SELECT id || '.md', hash FROM concepts WHERE doc = ? AND id NOTNULL"
        sample: list[tuple[str, str]] = []
        for doc in docs[::step]:
            sample += connection.execute(query, doc)
    return sample


def _hash_of(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    with suppress(OSError), open(path, "rb") as file:
        return hashlib.sha256(file.read(limits.CONCEPT_BYTES)).hexdigest()
    return None


def _copy(cache: str, target: str) -> None:
    with closing(_connect(cache)) as source, closing(_connect(target)) as copy:
        # With the read lock taken first, `backup` cannot meet a writer, for whom it waits for ever.
        source.execute("BEGIN")
        source.execute("SELECT count(*) FROM fingerprints").fetchall()
        source.backup(copy)
        # Apart from the state of the search index, the memo is about the other worktree.
        copy.execute("DELETE FROM memo WHERE key != 'postings'")


def _connect(path: str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=1, isolation_level=None)
