"""A JSON settings file that belongs to the user, edited in place."""

import json
from typing import Any

from okf_memory.clients.client import SettingsEntry
from okf_memory.clients.registry import allows_comments
from okf_memory.errors import Refusal
from okf_memory.format import commented_json
from okf_memory.format.json_faults import describe_fault
from okf_memory.format.text import BOM
from okf_memory.install import json_text
from okf_memory.install.json_layout import indent_step_in, project_indent_step
from okf_memory.install.manifest import InstalledEntry, digest_of_value
from okf_memory.install.planned_changes import PlannedChanges


class SettingsFile:
    """`keys` are always the way from the top to a value, such as ["mcpServers", "okf"]."""

    def __init__(self, changes: PlannedChanges, name: str, path: str) -> None:
        self.name = name
        self._changes = changes
        self._path = path  # where links lead `name`

    def get(self, keys: list[str]) -> Any:
        """The value at `keys`, or None. Refuses a file that does not parse."""
        comments = self.name.endswith(".jsonc") or allows_comments(self.name)
        try:
            value = commented_json.parse(self._text(), comments)
        except json.JSONDecodeError as error:
            raise Refusal(f"{self.name} is not valid JSON: {describe_fault(error)}.") from error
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
            self._add_member(entry.keys, None, entry.value)
        else:
            *container, key = entry.keys
            self._add_member(container, key, entry.value)
        return made

    def remove(self, entry: InstalledEntry) -> bool:
        """Take out an entry that we added, unless it is gone or changed. Returns whether it did."""
        found = self.get(entry.keys)
        if not entry.listed and digest_of_value(found) == entry.digest:
            self.delete(entry.keys[:-1], entry.keys[-1])
            return True
        if entry.listed and isinstance(found, list):
            digests = [digest_of_value(item) for item in found]
            if entry.digest in digests:
                self.delete(entry.keys, digests.index(entry.digest))
                return True
        return False

    def delete(self, keys: list[str], member: str | int) -> None:
        """Take a member, by its key or its index, out of the object or array at `keys`."""
        self._put(json_text.remove_member(self._text(), keys, member))

    def drop_if_empty(self, keys: list[str]) -> None:
        """Remove the object or array at `keys` if it is empty. With no keys, the file itself."""
        if keys and self.get(keys) in ({}, []):
            self.delete(keys[:-1], keys[-1])
        elif not keys and self._text().strip() == "{}":
            self._changes.put(self._path, None)

    def wrap_long_array(self, keys: list[str]) -> bool:
        """Break up an array that has outgrown its line, as a formatter would. Says if it did."""
        wrapped = json_text.wrap_long_array(self._text(), keys, self._indent_step())
        if wrapped == self._text():
            return False
        self._put(wrapped)
        return True

    def unwrap_array(self, keys: list[str]) -> None:
        if isinstance(self.get(keys), list):
            self._put(json_text.unwrap_array(self._text(), keys))

    def _ensure_container(self, keys: list[str], kind: type) -> list[list[str]]:
        """Make the object or array at `keys` if it is missing, and return what was made."""
        if keys and keys[-1] not in self.get(keys[:-1]):
            self._add_member(keys[:-1], keys[-1], kind())
            return [[self.name, *keys]]
        if not isinstance(self.get(keys), kind):
            place = ".".join(keys) or "the whole"
            wanted = "an array" if kind is list else "an object"
            raise Refusal(
                f"In {self.name}, {place} should be {wanted}. Mend it and run this again."
            )
        return []

    def _add_member(self, keys: list[str], key: str | None, value: object) -> None:
        self._put(json_text.add_member(self._text(), keys, key, value, self._indent_step()))

    def _indent_step(self) -> str:
        return indent_step_in(self._text()) or project_indent_step(self._changes.root)

    def _text(self) -> str:
        text = self._changes.get_text(self._path) or ""
        if not text.removeprefix(BOM).strip():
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
