"""The record of what the installer put into a repository, by which it upgrades and removes."""

import json
import os
from dataclasses import asdict, dataclass, field

from okf_memory import __version__
from okf_memory.clients.client import SettingsEntry
from okf_memory.errors import Refusal
from okf_memory.format.text import short_hash

MANIFEST = ".agents/okf-memory.json"
FORMAT = 1


@dataclass
class Options:
    """The user's choices, which later runs keep."""

    clients: list[str] = field(default_factory=list)
    github: bool = False
    makefile: bool | None = None  # None until `okf bootstrap` or the user decides
    skill: bool = True
    agents_md: bool = True
    symlinks: bool = True


@dataclass
class Manifest:
    version: str = __version__
    options: Options = field(default_factory=Options)
    files: dict[str, str] = field(default_factory=dict)  # path: its digest as installed
    links: dict[str, str] = field(default_factory=dict)  # path: its target
    block: str | None = None  # the digest of our block in AGENTS.md
    appended: dict[str, str] = field(default_factory=dict)  # path: the lines added at its end
    entries: list[SettingsEntry] = field(default_factory=list)
    # What we had to create in order to add to it, and so remove again once it is empty:
    # a file, as [path], or an object or array in a JSON file, as [path, key, key...].
    made: list[list[str]] = field(default_factory=list)

    def as_text(self) -> str:
        stored = {"format": FORMAT, **asdict(self)}
        stored["entries"] = [entry._asdict() for entry in self.entries]
        return json.dumps(stored, indent=2) + "\n"


def read_manifest(root: str) -> Manifest | None:
    """The manifest of the repository at `root`, or None if the pack is not installed there."""
    try:
        with open(os.path.join(root, MANIFEST), encoding="utf-8-sig") as file:
            stored = json.load(file)
        if stored.pop("format") > FORMAT:
            raise Refusal(f"{MANIFEST} is from a newer okf-memory. Use that version's installer.")
        options = Options(**stored.pop("options"))
        entries = [SettingsEntry(**entry) for entry in stored.pop("entries")]
        return Manifest(**stored, options=options, entries=entries)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Refusal(
            f"{MANIFEST} is damaged ({error}). Restore it from git, or delete it and install again."
        ) from error


def digest_of(content: bytes) -> str:
    """A file's digest for the manifest. It stays the same when git converts the line ends."""
    return short_hash(content.replace(b"\r\n", b"\n"))
