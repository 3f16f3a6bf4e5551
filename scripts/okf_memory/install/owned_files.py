"""Installing the files and links that are wholly ours, until the user edits them.

Each function plans the changes from what the `old` manifest records to what is wanted, and
records the outcome in the `new` one.
"""

import os
import posixpath

from okf_memory.errors import Refusal
from okf_memory.install.digests import digest_of, is_exactly, is_unedited
from okf_memory.install.manifest import Manifest
from okf_memory.install.planned_changes import Content, PlannedChanges, Symlink
from okf_memory.locations import relative_path


def reconcile_files(
    changes: PlannedChanges, wanted: dict[str, bytes], old: Manifest, new: Manifest
) -> None:
    """Install what is `wanted`. Remove any other old file, unless `new` has it already."""
    for name, content in wanted.items():
        _install_file(changes, name, content, old, new)
    for name, installed_digest in old.files.items():
        if name not in wanted and name not in new.files:
            _remove_file(changes, name, installed_digest)


def remove_links(changes: PlannedChanges, wanted: dict[str, str], old: Manifest) -> None:
    """Remove the links that we made and no longer want."""
    for name, target in old.links.items():
        path = changes.resolve_up_to_name(name)
        if path and name not in wanted and _is_link_to(changes.get(path), target):
            changes.put(path, None)


def add_links(changes: PlannedChanges, wanted: dict[str, str], new: Manifest) -> None:
    """`wanted` gives, for each link's name, the file or folder that it should lead to."""
    for name, source in wanted.items():
        path = changes.resolve_up_to_name(name)
        source_path = changes.resolve_up_to_name(source)
        if path is None or source_path is None:
            changes.notes.append(f"Did not link {name}: its folder is not one in the repository.")
            continue
        if path == source_path:  # the user has linked a folder above it already
            continue
        target = posixpath.relpath(f"/{source_path}", posixpath.dirname(f"/{path}"))
        if _is_link_to(changes.get(path), target) or not _is_occupied(changes, path):
            changes.put(path, Symlink(target))
            new.links[name] = target
        else:
            changes.note_kept(name)


def path_to_install_at(changes: PlannedChanges, name: str) -> str:
    path = changes.resolve_up_to_name(name)
    if path is None:
        raise Refusal(
            f"The way to {name} is a file, or a link out of the repository. "
            "Replace that with a folder and run this again."
        )
    return path


def _install_file(
    changes: PlannedChanges, name: str, content: bytes, old: Manifest, new: Manifest
) -> None:
    path = path_to_install_at(changes, name)
    current = changes.get(path)
    installed_digest = old.files.get(name)
    # If we have nothing new to give, the file stays as it is: reformatted, or edited.
    is_up_to_date = current is not None and is_exactly(content, installed_digest)
    if is_up_to_date or is_exactly(current, digest_of(name, content)):
        new.files[name] = digest_of(name, content)
    elif current is None or is_unedited(name, current, installed_digest):
        changes.put(path, content)
        new.files[name] = digest_of(name, content)
    else:
        changes.note_kept(name)
        if installed_digest:
            new.files[name] = installed_digest


def _remove_file(changes: PlannedChanges, name: str, installed_digest: str) -> None:
    path = changes.resolve_up_to_name(name)
    if path is None:
        return
    current = changes.get(path)
    if current is None or is_unedited(name, current, installed_digest):
        changes.put(path, None)
    else:
        changes.notes.append(f"Kept {name}, which you edited. okf no longer uses it.")


def _is_link_to(content: Content, target: str) -> bool:
    """Where git cannot make links, it checks one out as a file that holds the target."""
    return content in (Symlink(target), target.encode())


def _is_occupied(changes: PlannedChanges, path: str) -> bool:
    """Whether a file will be at `path`, or anywhere below it."""
    paths = [path]
    for folder, _, names in os.walk(changes.full_path(path)):
        paths += [relative_path(os.path.join(folder, name), changes.root) for name in names]
    return any(changes.get(each) is not None for each in paths)
