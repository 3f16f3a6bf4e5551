"""Our entries in JSON settings files that belong to the user."""

import json
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.install import json_text
from okf_memory.install.launch_commands import LOCAL_SETTINGS, is_our_hook, our_hooks_in
from okf_memory.install.manifest import Entry, Manifest
from okf_memory.install.planned_changes import Changes

_ALLOW_COMMENTS = (".vscode/", ".gemini/", ".cursor/", "opencode.")


class Settings:
    """One file, edited in place."""

    def __init__(self, changes: Changes, name: str, path: str) -> None:
        self.changes, self.name, self.path = changes, name, path

    @classmethod
    def open(cls, changes: Changes, name: str) -> "Settings | None":
        if path := changes.resolve(name):
            return cls(changes, name, path)
        changes.note_outside(name)
        return None

    def text(self) -> str:
        text = self.changes.text(self.path) or ""
        return text if text.strip() else "{}\n"

    def get(self, keys: list[str]) -> Any:
        try:
            document = json_text.parse(self.text(), self.name.startswith(_ALLOW_COMMENTS))
        except json.JSONDecodeError as error:
            raise Refusal(
                f"{self.name} is not valid JSON (line {error.lineno}: {error.msg}). "
                "Mend it and run this again."
            ) from error
        return json_text.lookup(document, keys)

    def has(self, entry: Entry) -> bool:
        found = self.get(entry.keys)
        if entry.listed:
            return isinstance(found, list) and entry.value in found
        return bool(found == entry.value)

    def add(self, entry: Entry) -> list[list[str]]:
        """Returns the file and the containers that had to be made."""
        made = [[self.name]] if self.changes.get(self.path) is None else []
        container = entry.keys if entry.listed else entry.keys[:-1]
        for depth in range(len(container) + 1):
            keys = container[:depth]
            kind = list if entry.listed and keys == container else dict
            if keys and keys[-1] not in self.get(keys[:-1]):
                self._put(json_text.added(self.text(), keys[:-1], keys[-1], kind()))
                made.append([self.name, *keys])
            elif not isinstance(self.get(keys), kind):
                raise Refusal(
                    f"In {self.name}, {'.'.join(keys) or 'the whole'} should be "
                    f"{'an array' if kind is list else 'an object'}. Mend it and run this again."
                )
        key = None if entry.listed else entry.keys[-1]
        self._put(json_text.added(self.text(), container, key, entry.value))
        return made

    def remove(self, entry: Entry) -> None:
        if entry.listed:
            self.delete(entry.keys, self.get(entry.keys).index(entry.value))
        else:
            self.delete(entry.keys[:-1], entry.keys[-1])

    def delete(self, keys: list[str], key: str | int) -> None:
        self._put(json_text.removed(self.text(), keys, key))

    def drop_if_empty(self, keys: list[str]) -> None:
        if keys and self.get(keys) in ({}, []):
            self.delete(keys[:-1], keys[-1])
        elif not keys and self.text().strip() == "{}":
            self.changes.put(self.path, None)

    def _put(self, text: str) -> None:
        self.changes.put(self.path, text)


def reconcile_entries(changes: Changes, wanted: list[Entry], old: Manifest, new: Manifest) -> None:
    for name in dict.fromkeys(entry.file for entry in [*wanted, *old.entries]):
        settings = Settings.open(changes, name)
        if settings is None:
            continue
        for entry in old.entries:
            if entry.file == name and entry not in wanted:
                if settings.has(entry):
                    settings.remove(entry)
                elif not wanted and _rival(settings, entry):
                    changes.notes.append(f"Kept your own {'.'.join(entry.keys)} in {name}.")
        made = [keys for keys in old.made if keys[0] == name]
        for entry in wanted:
            if entry.file == name:
                made += [keys for keys in _add(settings, entry, old, new) if keys not in made]
        for keys in sorted(made, key=len, reverse=True):
            settings.drop_if_empty(keys[1:])
        new.made += made if any(entry.file == name for entry in wanted) else []


def set_local_hooks(changes: Changes, wanted: dict[str, list[Any]]) -> None:
    """The local file differs by clone, so our hooks there are known by their command."""
    settings = Settings.open(changes, LOCAL_SETTINGS)
    if settings is None:
        return
    events = settings.get(["hooks"])
    emptied = []
    for event, groups in events.items() if isinstance(events, dict) else ():
        for index, group in reversed(list(enumerate(groups if isinstance(groups, list) else []))):
            ours = our_hooks_in(group) and all(map(is_our_hook, group["hooks"]))
            if ours and group not in wanted.get(event, []):
                settings.delete(["hooks", event], index)
                emptied.append(["hooks", event])
    for event, groups in wanted.items():
        for entry in (Entry(LOCAL_SETTINGS, ["hooks", event], group, True) for group in groups):
            if not settings.has(entry):
                settings.add(entry)
    for keys in [*emptied, ["hooks"], []] if emptied else ():
        settings.drop_if_empty(keys)


def _add(settings: Settings, entry: Entry, old: Manifest, new: Manifest) -> list[list[str]]:
    present = settings.has(entry)
    if not present and not _rival(settings, entry):
        new.entries.append(entry)
        return settings.add(entry)
    if not present:
        settings.changes.note_kept(f"{'.'.join(entry.keys)} in {entry.file}")
    # An equal entry that the user had before stays theirs, unless only we could have written it.
    if entry in old.entries or (present and not isinstance(entry.value, str)):
        new.entries.append(entry)
    return []


def _rival(settings: Settings, entry: Entry) -> bool:
    """Whether the user has a version of their own in the entry's place."""
    if not entry.listed:
        container = settings.get(entry.keys[:-1])
        return isinstance(container, dict) and entry.keys[-1] in container
    items = settings.get(entry.keys)
    return isinstance(items, list) and any(map(our_hooks_in, items))
