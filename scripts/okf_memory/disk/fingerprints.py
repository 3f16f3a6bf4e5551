"""A file's fingerprint is a hash of its status. While that stays the same, so does the file."""

import os
import time
from operator import attrgetter

_identifying_status = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")
_SECOND_NS = 10**9
# How long a file system's clock may go on showing the same time.
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2 * _SECOND_NS


def fingerprint_of(status: os.stat_result) -> int:
    return hash(_identifying_status(status))


def fingerprints_in(folder: str, names: list[str]) -> tuple[dict[str, int], dict[str, OSError]]:
    """The fingerprints of some files of a folder, and the errors of those that gave none."""
    fingerprints = {}
    errors = {}
    # Through its folder's descriptor, a `stat` looks up one name and not a whole path. That
    # saves a tenth of a server's search of a large bundle. Windows has no such descriptors.
    if os.stat in os.supports_dir_fd:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        prefix = ""
    else:
        descriptor = None
        prefix = os.path.join(folder, "")
    try:
        for name in names:
            try:
                status = os.stat(prefix + name, dir_fd=descriptor)
            except OSError as error:
                errors[name] = error
            else:
                # `fingerprint_of`, without the call: half of a server's search is spent here.
                fingerprints[name] = hash(_identifying_status(status))
    finally:
        if descriptor is not None:
            os.close(descriptor)
    return fingerprints, errors


def has_coarse_clock(status: os.stat_result) -> bool:
    """Whether the file system seems to keep only whole seconds, as FAT does."""
    return status.st_mtime_ns % _SECOND_NS == 0


def is_settled(status: os.stat_result) -> bool:
    """Whether the file is old enough that any further change must give it a new fingerprint.

    Two changes within one tick of the file system's clock can leave the same times.
    """
    tick = _FINE_TICK_NS
    if has_coarse_clock(status):
        tick = _COARSE_TICK_NS
    now = time.time_ns()
    return abs(now - status.st_mtime_ns) > tick and abs(now - status.st_ctime_ns) > tick
