"""The record of what the installer put into a repository, by which it upgrades and removes.

Lists are stored as one text to a line. That keeps the file short, and no formatter rewraps them.
"""

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from okf_memory import __version__
from okf_memory.clients.client import SettingsEntry
from okf_memory.errors import Refusal
from okf_memory.format.text import short_hash
from okf_memory.install.json_layout import format_json
from okf_memory.locations import MANIFEST

FORMAT = 2
_LIST_ITEM = "[]"  # in a stored entry, follows the keys of an array


@dataclass
class Options:
    """The user's choices, which later runs keep."""

    clients: list[str] = field(default_factory=list)
    github: bool = False
    makefile: bool | None = None  # None until `okf bootstrap` or the user decides
    skill: bool = True
    agents_md: bool = True
    symlinks: bool = True


class InstalledEntry(NamedTuple):
    """A SettingsEntry that we added, with a digest in place of its value."""

    file: str
    keys: list[str]
    digest: str
    listed: bool


@dataclass
class Manifest:
    version: str = __version__
    options: Options = field(default_factory=Options)
    files: dict[str, str] = field(default_factory=dict)  # path: its digest as installed
    links: dict[str, str] = field(default_factory=dict)  # path: its target
    block: str | None = None  # the digest of our block in AGENTS.md
    appended: dict[str, str] = field(default_factory=dict)  # path: the lines added at its end
    entries: list[InstalledEntry] = field(default_factory=list)
    # What we had to create in order to add to it, and so remove again once it is empty:
    # a file, as [path], or an object or array in a JSON file, as [path, key, key...].
    made: list[list[str]] = field(default_factory=list)
    # The arrays, in the same form, that were on one line until we added to them.
    wrapped: list[list[str]] = field(default_factory=list)

    def as_text(self, indent: str) -> str:
        stored = {"format": FORMAT, **asdict(self)}
        stored["entries"] = _entries_as_texts(self.entries)
        outermost = [place for place in self.made if place[:-1] not in self.made]
        stored["made"] = [" ".join(place) for place in outermost]
        stored["wrapped"] = [" ".join(place) for place in self.wrapped]
        return format_json(stored, indent) + "\n"


def read_manifest(root: str) -> Manifest | None:
    """The manifest of the repository at `root`, or None if the pack is not installed there."""
    try:
        with open(os.path.join(root, MANIFEST), encoding="utf-8-sig") as file:
            return _from_stored(json.load(file))
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Refusal(
            f"{MANIFEST} is damaged ({error}). Restore it from git, or delete it and install again."
        ) from error


def as_installed(entry: SettingsEntry) -> InstalledEntry:
    return InstalledEntry(entry.file, entry.keys, digest_of_value(entry.value), entry.listed)


def digest_of_value(value: object) -> str:
    """The same for equal JSON values, however they are laid out."""
    return short_hash(json.dumps(value, sort_keys=True))


def _from_stored(stored: Any) -> Manifest:
    stored_format = stored.pop("format")
    if stored_format > FORMAT:
        raise Refusal(f"{MANIFEST} is from a newer okf-memory. Use that version's installer.")
    stored["options"] = Options(**stored["options"])
    if stored_format == 1:
        # It holds each entry with its whole value, and each place as a list.
        stored["entries"] = [as_installed(SettingsEntry(**entry)) for entry in stored["entries"]]
    else:
        stored["entries"] = [each for text in stored["entries"] for each in _entries_in(text)]
        outermost = [text.split(" ") for text in stored["made"]]
        stored["made"] = _with_inner_places(outermost, stored["entries"])
        stored["wrapped"] = [text.split(" ") for text in stored["wrapped"]]
    return Manifest(**stored)


def _entries_as_texts(entries: list[InstalledEntry]) -> list[str]:
    """Such as ".claude/settings.json hooks Stop [] 5d41402abc4b2a76". No part has a space.

    The items of one array share a text, with commas between their digests.
    """
    digests_by_place: dict[str, list[str]] = {}
    for entry in entries:
        words = [entry.file, *entry.keys]
        if entry.listed:
            words.append(_LIST_ITEM)
        digests_by_place.setdefault(" ".join(words), []).append(entry.digest)
    return [f"{place} {','.join(digests)}" for place, digests in digests_by_place.items()]


def _entries_in(text: str) -> list[InstalledEntry]:
    file, *keys, digests = text.split(" ")
    listed = _LIST_ITEM in keys
    if listed:
        keys.remove(_LIST_ITEM)
    if not keys:
        raise ValueError(f"the entry {text!r} has no key")
    return [InstalledEntry(file, keys, digest, listed) for digest in digests.split(",")]


def _with_inner_places(made: list[list[str]], entries: list[InstalledEntry]) -> list[list[str]]:
    """Only the outermost places are stored: we also made all that leads from one to an entry."""
    places = list(made)
    for entry in entries:
        containers = entry.keys if entry.listed else entry.keys[:-1]
        for depth in range(1, len(containers) + 1):
            place = [entry.file, *containers[:depth]]
            if place[:-1] in places and place not in places:
                places.append(place)
    return sorted(places)
