"""Reading the files of the user scope that travel, and replacing them through the journal."""

import os
import posixpath
import re
from typing import NamedTuple

from okf_memory import limits
from okf_memory.disk.files import read_bytes, read_limited, retry_if_locked
from okf_memory.errors import Refusal
from okf_memory.format.ids import is_windows_name
from okf_memory.format.refs import folders_above
from okf_memory.hub.changes import Files, changed_paths
from okf_memory.locations import fold_name, is_same_folder
from okf_memory.store.bundle_signs import OWN_FOLDER, WORK
from okf_memory.store.journal import Replacement, replace_files
from okf_memory.store.ledger import PENDING

# The commit that the files descend from. It lies among them so that one write replaces both,
# and so that a scope which is deleted or restored is not taken for one that was edited.
_POSITION = f"{WORK}/hub-position"
_COMMIT = "[0-9a-f]{40}"
_SHORT_NAME = r"[^.]{1,6}~\d+(\.[^.]{0,3})?"  # on Windows, GIT~1 is a second name for .git


class ScopeFiles(NamedTuple):
    folder: str
    position: str
    files: Files
    left_out: dict[str, str]  # by path, why a file or folder does not travel


def read_scope(folder: str) -> ScopeFiles:
    """Call this with the bundle's lock held. What cannot be read fails, or it would seem gone."""
    position = (read_bytes(folder, _POSITION) or b"").decode(errors="replace")
    scope = ScopeFiles(folder, position, {}, {})
    _read_folder(scope, "")
    if not re.fullmatch(_COMMIT, position):
        return scope._replace(position="")
    return scope


def _read_folder(scope: ScopeFiles, prefix: str) -> None:
    with os.scandir(os.path.join(scope.folder, prefix)) as entries:
        for entry in entries:
            path = prefix + entry.name
            if _stays_here(path):
                continue
            if not _is_portable(entry.name):
                scope.left_out[path] = "has a name that not every system allows"
            elif entry.is_symlink():
                scope.left_out[path] = "is a link"
            elif entry.is_dir():
                _read_folder(scope, f"{path}/")
            elif entry.stat().st_size > limits.GENERATED_FILE_BYTES:
                scope.left_out[path] = f"has over {limits.GENERATED_FILE_BYTES:,} bytes"
            elif (content := read_limited(entry.path, path)) is not None:
                scope.files[path] = content


def _stays_here(path: str) -> bool:
    """Whether a path is that of our work folder, or hidden, as .git and .DS_Store are."""
    if path in (OWN_FOLDER, f"{PENDING}/.keep"):
        return False
    return fold_name(path) == WORK or posixpath.basename(path).startswith(".")


def _is_portable(name: str) -> bool:
    return is_windows_name(name) and not re.fullmatch(_SHORT_NAME, name)


def is_left_out(scope: ScopeFiles, path: str) -> bool:
    """Whether something that does not travel stands at `path`, or in the way to it."""
    return any(step in scope.left_out for step in _steps_to(path))


def _steps_to(path: str) -> list[str]:
    return [*folders_above(path), path]


def refuse_stray_paths(files: Files) -> None:
    """Refuse a hub with a path that no sync would have sent, such as one that leaves the scope."""
    for path in files:
        is_portable = all(map(_is_portable, path.split("/")))
        if not is_portable or any(map(_stays_here, _steps_to(path))):
            raise Refusal(
                f"The hub has a file named {path!a}, which okf never sends. Nothing changed here. "
                "Someone else may have your key: start a new hub, with a new one."
            )


def write_scope(scope: ScopeFiles, files: Files, position: str) -> None:
    """Make the scope hold `files`, whole or not at all. Call this with the bundle's lock held."""
    present = _respell_on_disk(scope, files)
    replacements: dict[str, Replacement] = {}
    # Removals come first, as a file may be making way for a folder.
    for path in sorted(changed_paths(present, files), key=files.__contains__):
        replacements[path] = (present.get(path), files.get(path))
    if position != scope.position:
        replacements[_POSITION] = (read_bytes(scope.folder, _POSITION), position.encode())
    if replacements:
        replace_files(scope.folder, replacements)


def _respell_on_disk(scope: ScopeFiles, wanted: Files) -> Files:
    """Rename what this disk takes for a name in `wanted`, and return the files as then named.

    The journal cannot remove a.md and add A.md where the two are one file.
    """
    present = dict(scope.files)
    spellings = {}
    for path in wanted:
        spellings.update({fold_name(step): step for step in _steps_to(path)})
    for path in scope.files.keys() - wanted.keys():
        current = ""
        for name in path.split("/"):
            current = posixpath.join(current, name)
            spelling = spellings.get(fold_name(current), current)
            old = os.path.join(scope.folder, current)
            new = os.path.join(scope.folder, spelling)
            if spelling != current and is_same_folder(old, new):
                retry_if_locked(os.rename, old, new)
                current = spelling
        present[current] = present.pop(path)
    return present
