"""Installing the launcher and the archive.

They work only together, so an upgrade replaces them all, even if someone has changed them.
"""

from okf_memory.install import pack
from okf_memory.install.archive import build_archive
from okf_memory.install.digests import digest_of, is_exactly
from okf_memory.install.manifest import Manifest
from okf_memory.install.owned_files import path_to_install_at
from okf_memory.install.planned_changes import PlannedChanges


def install_program(
    changes: PlannedChanges, source: dict[str, bytes], old: Manifest, new: Manifest
) -> None:
    """Plan the changes, and record them in `new`. `source` is the whole pack."""
    for name in pack.LAUNCHER_FILES:
        _install_launcher_file(changes, name, pack.launcher_text(source, name), old, new)
    path = path_to_install_at(changes, pack.ARCHIVE)
    existing = changes.get(path)
    if isinstance(existing, bytes):
        archive = build_archive(source, existing)
    else:
        archive = build_archive(source)
    changes.put(path, archive)
    new.files[pack.ARCHIVE] = digest_of(pack.ARCHIVE, archive)


def _install_launcher_file(
    changes: PlannedChanges, name: str, launcher: bytes, old: Manifest, new: Manifest
) -> None:
    path = path_to_install_at(changes, name)
    current = changes.get(path)
    new.files[name] = digest_of(name, launcher)
    if is_exactly(current, new.files[name]):
        return
    if current is not None and not is_exactly(current, old.files.get(name)):
        backup = f"{path}.edited"
        while changes.get(backup) not in (None, current):
            backup += ".edited"
        changes.put(backup, current)
        changes.notes.append(f"Replaced {name}, which you edited. Yours is now {backup}.")
    changes.put(path, launcher)
