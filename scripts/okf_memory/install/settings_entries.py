"""Bringing our entries in the clients' JSON settings from what was installed to what is wanted."""

from okf_memory.clients.claude_code.hook_commands import our_hooks_in
from okf_memory.clients.client import SettingsEntry
from okf_memory.install.manifest import Manifest
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.install.settings_file import SettingsFile, open_settings


def reconcile_entries(
    changes: PlannedChanges, wanted: list[SettingsEntry], old: Manifest, new: Manifest
) -> None:
    """Plan the changes, and record the outcome in `new`. Uninstalling wants no entries."""
    for name in dict.fromkeys(entry.file for entry in [*wanted, *old.entries]):
        settings = open_settings(changes, name)
        if settings is None:
            continue
        for entry in old.entries:
            if entry.file != name or entry in wanted:
                continue
            if settings.has(entry):
                settings.remove(entry)
            elif not wanted and _user_has_own_version(settings, entry):
                changes.notes.append(f"Kept your own {_describe(entry)}.")

        wanted_here = [entry for entry in wanted if entry.file == name]
        made = [place for place in old.made if place[0] == name]
        for entry in wanted_here:
            newly_made = _install_entry(changes, settings, entry, old, new)
            made += [place for place in newly_made if place not in made]
        # Deepest first, as dropping one can leave its parent empty.
        for _, *keys in sorted(made, key=len, reverse=True):
            settings.drop_if_empty(keys)
        if wanted_here:
            new.made += made


def _install_entry(
    changes: PlannedChanges,
    settings: SettingsFile,
    entry: SettingsEntry,
    old: Manifest,
    new: Manifest,
) -> list[list[str]]:
    """Add the entry unless it, or the user's version of it, is there. Returns what was made."""
    if settings.has(entry):
        # A plain text that the user had before us, such as a permission, stays theirs.
        if entry in old.entries or not isinstance(entry.value, str):
            new.entries.append(entry)
        return []
    if _user_has_own_version(settings, entry):
        changes.note_kept(_describe(entry))
        if entry in old.entries:
            new.entries.append(entry)
        return []
    new.entries.append(entry)
    return settings.add(entry)


def _user_has_own_version(settings: SettingsFile, entry: SettingsEntry) -> bool:
    """Whether another value has the entry's key, or another hook in its list runs okf."""
    if entry.listed:
        items = settings.get(entry.keys)
        return isinstance(items, list) and any(our_hooks_in(item) for item in items)
    container = settings.get(entry.keys[:-1])
    return isinstance(container, dict) and entry.keys[-1] in container


def _describe(entry: SettingsEntry) -> str:
    return f"{'.'.join(entry.keys)} in {entry.file}"
