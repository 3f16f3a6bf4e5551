"""A JSON settings file that belongs to the user, edited in place."""

import json
from typing import Any

from okf_memory.clients.client import SettingsEntry
from okf_memory.clients.registry import allows_comments
from okf_memory.errors import Refusal
from okf_memory.install import json_text
from okf_memory.install.planned_changes import PlannedChanges


class SettingsFile:
    """`keys` are always the way from the top to a value, such as ["mcpServers", "okf"]."""

    def __init__(self, changes: PlannedChanges, name: str, path: str) -> None:
        self.name = name
        self._changes = changes
        self._path = path  # where links lead `name`

    def get(self, keys: list[str]) -> Any:
        """The value at `keys`, or None. Refuses a file that does not parse."""
        try:
            value = json_text.parse(self._text(), allows_comments(self.name))
        except json.JSONDecodeError as error:
            raise Refusal(
                f"{self.name} is not valid JSON (line {error.lineno}: {error.msg}). "
                "Mend it and run this again."
            ) from error
        for key in keys:
            if not isinstance(value, dict):
                return None
            value = value.get(key)
        return value

    def has(self, entry: SettingsEntry) -> bool:
        found = self.get(entry.keys)
        if entry.listed:
            return isinstance(found, list) and entry.value in found
        return bool(found == entry.value)

    def add(self, entry: SettingsEntry) -> list[list[str]]:
        """Add an entry. Returns what had to be made for it, in the form of `Manifest.made`."""
        made = []
        if self._changes.get(self._path) is None:
            made.append([self.name])
        # The objects on the way to the entry, from the top down.
        for depth in range(len(entry.keys)):
            made += self._ensure_container(entry.keys[:depth], dict)
        if entry.listed:
            made += self._ensure_container(entry.keys, list)
            self._put(json_text.add_member(self._text(), entry.keys, None, entry.value))
        else:
            *container, key = entry.keys
            self._put(json_text.add_member(self._text(), container, key, entry.value))
        return made

    def remove(self, entry: SettingsEntry) -> None:
        if entry.listed:
            self.delete(entry.keys, self.get(entry.keys).index(entry.value))
        else:
            self.delete(entry.keys[:-1], entry.keys[-1])

    def delete(self, keys: list[str], member: str | int) -> None:
        """Take a member, by its key or its index, out of the object or array at `keys`."""
        self._put(json_text.remove_member(self._text(), keys, member))

    def drop_if_empty(self, keys: list[str]) -> None:
        """Remove the object or array at `keys` if it is empty. With no keys, the file itself."""
        if keys and self.get(keys) in ({}, []):
            self.delete(keys[:-1], keys[-1])
        elif not keys and self._text().strip() == "{}":
            self._changes.put(self._path, None)

    def _ensure_container(self, keys: list[str], kind: type) -> list[list[str]]:
        """Make the object or array at `keys` if it is missing, and return what was made."""
        if keys and keys[-1] not in self.get(keys[:-1]):
            self._put(json_text.add_member(self._text(), keys[:-1], keys[-1], kind()))
            return [[self.name, *keys]]
        if not isinstance(self.get(keys), kind):
            place = ".".join(keys) or "the whole"
            wanted = "an array" if kind is list else "an object"
            raise Refusal(
                f"In {self.name}, {place} should be {wanted}. Mend it and run this again."
            )
        return []

    def _text(self) -> str:
        text = self._changes.get_text(self._path) or ""
        if not text.strip():
            return "{}\n"
        return text

    def _put(self, text: str) -> None:
        self._changes.put(self._path, text)


def open_settings(changes: PlannedChanges, name: str) -> SettingsFile | None:
    """The settings file, or None, with a note for the user, if it leads out of the repository."""
    path = changes.resolve(name)
    if path is None:
        changes.note_outside(name)
        return None
    return SettingsFile(changes, name, path)
