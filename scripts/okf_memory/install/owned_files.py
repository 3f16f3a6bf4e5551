"""Files and links that are wholly ours, until the user edits them."""

import os
import posixpath

from okf_memory.errors import Refusal
from okf_memory.install.manifest import Manifest, digest
from okf_memory.install.planned_changes import Changes, Link
from okf_memory.locations import relative_path


def reconcile_files(
    changes: Changes, wanted: dict[str, bytes], old: Manifest, new: Manifest
) -> None:
    for name in dict.fromkeys([*wanted, *old.files]):
        path = place(changes, name)
        if path is None:
            if name in wanted:
                raise Refusal(
                    f"The way to {name} is a file, or a link out of the repository. "
                    "Replace that with a folder and run this again."
                )
            continue
        current, content = changes.get(path), wanted.get(name)
        found = digest(current) if isinstance(current, bytes) else None
        pristine = current is None or (found is not None and found == old.files.get(name))
        if content is None:
            if pristine:
                changes.put(path, None)
            else:
                changes.notes.append(f"Kept {name}, which you edited.")
        elif pristine or found == digest(content):
            new.files[name] = digest(content)
            if found != digest(content):
                changes.put(path, content)
        else:
            if name in old.files:
                new.files[name] = old.files[name]
            if old.files.get(name) != digest(content):
                changes.note_kept(name)


def remove_links(changes: Changes, wanted: dict[str, str], old: Manifest) -> None:
    for name, target in old.links.items():
        path = place(changes, name)
        if path and name not in wanted and changes.get(path) in (Link(target), target.encode()):
            changes.put(path, None)


def add_links(changes: Changes, wanted: dict[str, str], new: Manifest) -> None:
    """`wanted` gives the source for each link's name."""
    for name, source in wanted.items():
        path, real_source = place(changes, name), place(changes, source)
        if path is None or real_source is None:
            changes.notes.append(f"Did not link {name}: its folder is not one in the repository.")
        elif path != real_source:
            target = posixpath.relpath(f"/{real_source}", posixpath.dirname(f"/{path}"))
            current = changes.get(path)
            # A link arrives as a file holding its target where it was checked out without links.
            if current in (Link(target), target.encode()) or not _occupied(changes, path):
                changes.put(path, Link(target))
                new.links[name] = target
            else:
                changes.note_kept(name)


def place(changes: Changes, name: str) -> str | None:
    """Where `name` really is, following links on the way to it but not a link that it is."""
    if changes.is_replaced(name):
        return name
    folder, base = posixpath.split(name)
    real = changes.resolve(folder) if base not in ("", ".", "..") and "\\" not in base else None
    if real is None or os.path.isfile(changes.full(real)):
        return None
    return posixpath.normpath(f"{real}/{base}")


def _occupied(changes: Changes, path: str) -> bool:
    inside = (
        relative_path(os.path.join(folder, name), changes.root)
        for folder, _, names in os.walk(changes.full(path))
        for name in names
    )
    return any(changes.get(each) is not None for each in [path, *inside])
