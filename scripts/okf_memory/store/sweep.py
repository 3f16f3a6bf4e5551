"""One quick look at every file of a bundle, to learn which have changed."""

import os
import zlib
from functools import cached_property
from typing import NamedTuple

from okf_memory.disk.fingerprints import fingerprint_of, fingerprints_in, is_settled
from okf_memory.format.concept import RESERVED
from okf_memory.locations import is_inside
from okf_memory.store.database import Database


class Sweep:
    def __init__(self) -> None:
        # By folder and name, the stamp of each file that may be a concept.
        self.folders: dict[str, dict[str, int]] = {}
        self.digest = 0  # one stamp for them all
        self.reserved: list[str] = []  # indexes and logs
        self.skipped: dict[str, str] = {}  # what was passed over, and why

    @cached_property
    def fingerprints(self) -> dict[str, int]:
        """The same by path, which a search of unchanged files does without."""
        folders = self.folders.items()
        return {prefix + name: stamp for prefix, files in folders for name, stamp in files.items()}

    def has(self, path: str) -> bool:
        folder, slash, name = path.rpartition("/")
        return name in self.folders.get(folder + slash, ())


class _Listing(NamedTuple):
    """The names in one folder."""

    files: list[str]
    folders: list[str]
    reserved: list[str]
    skipped: dict[str, str]
    checksum: int = 0  # of the files' paths, whose `hash` would differ in each process
    stamp: int | None = None  # the folder's, if this holds for as long as that does


class Sweeper:
    """Looks at every file each time, but lists a folder again only once that has changed."""

    def __init__(self, bundle: str, database: Database) -> None:
        self._bundle, self._database = bundle, database
        stored = database.get("listings") or {}
        self._known = {prefix: _Listing(*listing) for prefix, listing in stored.items()}

    def sweep(self) -> Sweep:
        found, folders = Sweep(), [""]
        known: dict[str, _Listing] = {}
        while folders:
            prefix = folders.pop()
            try:
                folders += self._visit(prefix, found, known)
            except OSError as error:
                found.skipped[prefix] = _unreadable(error)
        if known != self._known:
            self._known = known
            self._database.put("listings", known)
        return found

    def _visit(self, prefix: str, found: Sweep, known: dict[str, _Listing]) -> list[str]:
        """Add one folder's files to `found`, and return its folders."""
        folder = self._bundle + os.sep + prefix
        status, listing = os.stat(folder), self._known.get(prefix)
        if listing is None or listing.stamp != fingerprint_of(status):
            listing = _list(self._bundle, folder, status)
        if listing.stamp is not None:
            known[prefix] = listing
        for name in listing.reserved:
            found.reserved.append(prefix + name)
        for name, why in listing.skipped.items():
            found.skipped[prefix + name] = why
        stamps, errors = fingerprints_in(folder, listing.files)
        for name, error in errors.items():
            found.skipped[prefix + name] = _unreadable(error)
        found.folders[prefix] = stamps
        found.digest = hash((found.digest, listing.checksum, *stamps.values()))
        return [f"{prefix}{name}/" for name in listing.folders]


def _list(bundle: str, folder: str, status: os.stat_result) -> _Listing:
    listing = _Listing([], [], [], {})
    # A change to a folder might not show on Windows, or on FAT and its kind.
    lasts = os.name == "posix" and status.st_mtime_ns % 10**9 != 0 and is_settled(status)
    with os.scandir(folder) as entries:
        for entry in (entry for entry in entries if entry.name[0] != "."):
            name, is_link = entry.name, entry.is_symlink()
            lasts = lasts and not is_link  # What it leads to can change by itself.
            try:
                if not name.isascii() and name != name.encode(errors="replace").decode():
                    listing.skipped[ascii(name)] = "has a name that is not UTF-8"
                elif is_link and not is_inside(os.path.realpath(entry.path), bundle):
                    listing.skipped[name] = "is a link that leaves the bundle"
                elif entry.is_dir(follow_symlinks=False):
                    listing.folders.append(name)
                elif name in RESERVED:
                    listing.reserved.append(name)
                elif name.endswith(".md") and entry.is_file():
                    listing.files.append(name)
            except OSError as error:
                listing.skipped[name], lasts = _unreadable(error), False
    checksum = zlib.crc32(os.fsencode("\0".join([folder, *listing.files])))
    return listing._replace(checksum=checksum, stamp=fingerprint_of(status) if lasts else None)


def _unreadable(error: OSError) -> str:
    return f"cannot be read ({error.strerror})"
