"""One quick look at every file of a bundle, to learn which have changed.

A folder is named here by its prefix: "" for the bundle itself, or such as "decisions/".
"""

import os
import zlib
from functools import cached_property
from typing import NamedTuple

from okf_memory.disk.fingerprints import (
    fingerprint_of,
    fingerprints_in,
    has_coarse_clock,
    is_settled,
)
from okf_memory.format.concept import RESERVED, is_markdown
from okf_memory.locations import is_inside
from okf_memory.store.memo import Memo

UNREADABLE = "cannot be read"
_MEMO_KEY = "listings"


class Sweep:
    """The files that a bundle had at one moment."""

    def __init__(self) -> None:
        # By folder and then by name, the fingerprint of each file that may be a concept.
        self.folders: dict[str, dict[str, int]] = {}
        self.digest = 0  # a hash of all their paths and fingerprints
        self.reserved: list[str] = []  # the paths of indexes and logs
        self.skipped: dict[str, str] = {}  # what was passed over, and why

    @cached_property
    def fingerprints(self) -> dict[str, int]:
        """The fingerprints by path. Built on demand, as a search of unchanged files needs none."""
        by_path = {}
        for prefix, files in self.folders.items():
            for name, fingerprint in files.items():
                by_path[prefix + name] = fingerprint
        return by_path

    def has(self, path: str) -> bool:
        folder, slash, name = path.rpartition("/")
        return name in self.folders.get(folder + slash, ())

    def without(self, paths: set[str]) -> "Sweep":
        """What the sweep would have found if these files did not exist."""
        rest = Sweep()
        for prefix, files in self.folders.items():
            kept = {name: files[name] for name in files if prefix + name not in paths}
            if kept or not prefix:
                rest.folders[prefix] = kept
        rest.digest = hash((self.digest, zlib.crc32(os.fsencode("\0".join(sorted(paths))))))
        rest.reserved = [path for path in self.reserved if path not in paths]
        rest.skipped = self.skipped
        return rest


class _Listing(NamedTuple):
    """The names in one folder."""

    files: list[str]
    folders: list[str]
    reserved: list[str]
    skipped: dict[str, str]
    checksum: int = 0  # of the files' paths, whose `hash` would differ in each process
    fingerprint: int | None = None  # the folder's; None if the listing must not be reused


class Sweeper:
    """Looks at every file each time, but lists a folder again only once that has changed.

    Listing every folder each time would make a server's search about a third slower.
    """

    def __init__(self, bundle: str, memo: Memo) -> None:
        self._bundle = bundle
        self._memo = memo
        stored = memo.get(_MEMO_KEY) or {}
        self._listings = {prefix: _Listing._make(values) for prefix, values in stored.items()}

    def sweep(self) -> Sweep:
        found = Sweep()
        reusable = {}
        unvisited = [""]
        while unvisited:
            prefix = unvisited.pop()
            folder = self._bundle + os.sep + prefix
            try:
                listing = self._listing_of(folder, prefix)
                _add_files(found, folder, prefix, listing)
            except OSError as error:
                found.skipped[prefix] = _why_unreadable(error)
                continue
            if listing.fingerprint is not None:
                reusable[prefix] = listing
            for name in listing.folders:
                unvisited.append(f"{prefix}{name}/")
        if reusable != self._listings:
            self._listings = reusable
            self._memo.put(_MEMO_KEY, reusable)
        return found

    def _listing_of(self, folder: str, prefix: str) -> _Listing:
        status = os.stat(folder)
        known = self._listings.get(prefix)
        if known is not None and known.fingerprint == fingerprint_of(status):
            return known
        return _list_folder(self._bundle, folder, status)


def _add_files(found: Sweep, folder: str, prefix: str, listing: _Listing) -> None:
    for name in listing.reserved:
        found.reserved.append(prefix + name)
    for name, reason in listing.skipped.items():
        found.skipped[prefix + name] = reason
    fingerprints, errors = fingerprints_in(folder, listing.files)
    for name, error in errors.items():
        found.skipped[prefix + name] = _why_unreadable(error)
    found.folders[prefix] = fingerprints
    found.digest = hash((found.digest, listing.checksum, *fingerprints.values()))


def _list_folder(bundle: str, folder: str, status: os.stat_result) -> _Listing:
    listing = _Listing(files=[], folders=[], reserved=[], skipped={})
    # A change to a folder might not show in its status on Windows, or on FAT and its kind.
    is_reusable = os.name == "posix" and not has_coarse_clock(status) and is_settled(status)
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_symlink():
                is_reusable = False  # What a link leads to can change while the folder does not.
            try:
                _add_entry(listing, bundle, entry)
            except OSError as error:
                listing.skipped[entry.name] = _why_unreadable(error)
                is_reusable = False
    paths = "\0".join([folder, *listing.files])
    listing = listing._replace(checksum=zlib.crc32(os.fsencode(paths)))
    if is_reusable:
        return listing._replace(fingerprint=fingerprint_of(status))
    return listing


def _add_entry(listing: _Listing, bundle: str, entry: os.DirEntry[str]) -> None:
    name = entry.name
    if not name.isascii() and name != name.encode(errors="replace").decode():
        listing.skipped[ascii(name)] = "has a name that is not UTF-8"
    elif entry.is_symlink() and not is_inside(os.path.realpath(entry.path), bundle):
        listing.skipped[name] = "is a link that leaves the bundle"
    elif entry.is_dir(follow_symlinks=False):
        listing.folders.append(name)
    elif name in RESERVED:
        listing.reserved.append(name)
    elif is_markdown(name) and entry.is_file():
        listing.files.append(name)


def _why_unreadable(error: OSError) -> str:
    return f"{UNREADABLE} ({error.strerror})"
