"""Telling from its status alone that a file has not changed."""

import os
import time
from operator import attrgetter

_TELLTALES = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")
# Through its folder's descriptor, a `stat` looks up one name and not a whole path.
_HAS_DESCRIPTORS = os.stat in os.supports_dir_fd


def fingerprint_of(status: os.stat_result) -> int:
    return hash(_TELLTALES(status))


def fingerprints_in(folder: str, names: list[str]) -> tuple[dict[str, int], dict[str, OSError]]:
    """The stamp of each of a folder's files, or else the error."""
    stamps, errors, stat = {}, {}, os.stat
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY) if _HAS_DESCRIPTORS else None
    start = os.path.join(folder, "") if descriptor is None else ""
    try:
        for name in names:
            try:
                # `stamp_of`, without a call: half of a server's search is spent in this loop.
                stamps[name] = hash(_TELLTALES(stat(start + name, dir_fd=descriptor)))
            except OSError as error:
                errors[name] = error
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return stamps, errors


def is_settled(status: os.stat_result) -> bool:
    """False while the file could still change within the clock tick that its stamp shows."""
    tick = 50_000_000 if status.st_mtime_ns % 10**9 else 2 * 10**9
    now = time.time_ns()
    return abs(now - status.st_mtime_ns) > tick and abs(now - status.st_ctime_ns) > tick
