"""Bringing our entries in the clients' JSON settings from what was installed to what is wanted."""

from okf_memory.clients.client import SettingsEntry
from okf_memory.clients.registry import is_our_hook
from okf_memory.install.manifest import InstalledEntry, Manifest, as_installed
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.install.settings_file import SettingsFile, open_settings

# The key that gives a file's format. The user's own entries need it too, so it goes with the file.
_VERSION = ["version"]


def reconcile_entries(
    changes: PlannedChanges, wanted: list[SettingsEntry], old: Manifest, new: Manifest
) -> None:
    """Plan the changes, and record the outcome in `new`. Uninstalling wants no entries."""
    still_wanted = [as_installed(entry) for entry in wanted]
    for name in dict.fromkeys(entry.file for entry in still_wanted + old.entries):
        settings = open_settings(changes, name)
        if settings is None:
            continue
        for installed in old.entries:
            if installed.file != name or installed in still_wanted:
                continue
            if installed.keys == _VERSION:
                continue
            was_removed = settings.remove(installed)
            if not was_removed and not wanted and has_some_version(settings, installed):
                changes.notes.append(f"Kept your own {describe_entry(installed)}.")

        wanted_here = [entry for entry in wanted if entry.file == name]
        made = [place for place in old.made if place[0] == name]
        for entry in wanted_here:
            newly_made = _install_entry(changes, settings, entry, old, new)
            made += [place for place in newly_made if place not in made]
        _lay_out_arrays(settings, wanted_here, old, new)
        # Deepest first, as dropping one can leave its parent empty.
        for _, *keys in sorted(made, key=len, reverse=True):
            if not (keys or wanted_here) and list(settings.get([])) == _VERSION:
                settings.delete([], *_VERSION)
            settings.drop_if_empty(keys)
        if wanted_here:
            new.made += made


def _lay_out_arrays(
    settings: SettingsFile, wanted: list[SettingsEntry], old: Manifest, new: Manifest
) -> None:
    """Wrap the arrays that our items made too long, and unwrap them when our items go."""
    wrapped_before = [keys for name, *keys in old.wrapped if name == settings.name]
    arrays = [entry.keys for entry in wanted if entry.listed]
    for keys in wrapped_before:
        if keys in arrays:
            new.wrapped.append([settings.name, *keys])
        else:
            settings.unwrap_array(keys)
    for entry in wanted:
        is_new_item = entry.listed and as_installed(entry) not in old.entries
        if is_new_item and settings.wrap_long_array(entry.keys):
            new.wrapped.append([settings.name, *entry.keys])


def _install_entry(
    changes: PlannedChanges,
    settings: SettingsFile,
    entry: SettingsEntry,
    old: Manifest,
    new: Manifest,
) -> list[list[str]]:
    """Add the entry unless it, or the user's version of it, is there. Returns what was made."""
    installed = as_installed(entry)
    if settings.has(entry):
        # A plain value that the user had before us, such as a permission, stays theirs.
        if installed in old.entries or not isinstance(entry.value, str | int):
            new.entries.append(installed)
        return []
    if has_some_version(settings, installed):
        changes.note_kept(describe_entry(installed))
        if installed in old.entries:
            new.entries.append(installed)
        return []
    new.entries.append(installed)
    return settings.add(entry)


def has_some_version(settings: SettingsFile, entry: InstalledEntry) -> bool:
    """Whether any value has the entry's key, or any hook in its list runs okf."""
    if entry.listed:
        items = settings.get(entry.keys)
        return isinstance(items, list) and any(is_our_hook(item) for item in items)
    container = settings.get(entry.keys[:-1])
    return isinstance(container, dict) and entry.keys[-1] in container


def describe_entry(entry: InstalledEntry) -> str:
    return f"{'.'.join(entry.keys)} in {entry.file}"
