"""Replacing several files whole or not at all, even across `kill -9`.

New and old contents are staged first. The journal then names them, the files are renamed into
place, and the journal goes. Whoever finds a journal left behind with files still to replace puts
the old contents back.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from okf_memory.disk.files import read_bytes, real_path_in, retry_if_locked
from okf_memory.disk.lock import hold_lock
from okf_memory.errors import CannotRun, Refusal
from okf_memory.format.text import short_hash
from okf_memory.store.discovery import OWN_FOLDER

WORK = f"{OWN_FOLDER}/work"
_JOURNAL = f"{WORK}/journal"
_WRITTEN = f"{WORK}/written"
_FORMAT = 1

# A file's content before and after. None means that it does not exist.
Replacement = tuple[bytes | None, bytes | None]


class _Step(NamedTuple):
    path: str
    old: str | None  # digests
    new: str | None


@contextmanager
def hold_write_lock(bundle: str) -> Iterator[None]:
    """Hold the bundle's write lock, with any interrupted write undone."""
    work = real_path_in(bundle, WORK)
    try:
        os.makedirs(work, exist_ok=True)
        if read_bytes(bundle, f"{WORK}/.gitignore") != b"*\n":
            _write(real_path_in(bundle, f"{WORK}/.gitignore"), b"*\n")
    except OSError as error:
        raise _cannot_write(bundle, error) from error
    with hold_lock(real_path_in(bundle, f"{WORK}/lock")):
        _recover(bundle)
        yield


def await_or_undo_write(bundle: str) -> None:
    """Before a read: wait for a write under way, or undo one that was cut off."""
    if os.path.exists(os.path.join(bundle, _JOURNAL)):
        with suppress(CannotRun), hold_write_lock(bundle):
            pass


def replace_files(bundle: str, replacements: Mapping[str, Replacement]) -> None:
    """Call while holding `exclusive`."""
    steps = [[path, *map(_digest, contents)] for path, contents in replacements.items()]
    try:
        for number, (path, (old, new)) in enumerate(replacements.items()):
            _stage(bundle, number, path, old, new)
        pending = real_path_in(bundle, f"{WORK}/journal.new")
        _write(pending, json.dumps({"format": _FORMAT, "steps": steps}).encode())
        _note_written(bundle, replacements)
        for path, (old, _) in replacements.items():
            if read_bytes(bundle, path) != old:
                raise Refusal(f"{path} was edited during this write. Nothing changed; try again.")
        os.replace(pending, real_path_in(bundle, _JOURNAL))
        for number, (path, (_, new)) in enumerate(replacements.items()):
            _put(bundle, path, None if new is None else f"{number}.new")
        os.remove(real_path_in(bundle, _JOURNAL))
    except OSError as error:
        raise _cannot_write(bundle, error) from error
    finally:
        _recover(bundle)


def was_written_here(bundle: str, content_hash: str) -> bool:
    """Whether a write in this worktree produced the concept file with this SHA-256."""
    return content_hash[:16].encode() in (read_bytes(bundle, _WRITTEN) or b"")


def _stage(bundle: str, number: int, path: str, old: bytes | None, new: bytes | None) -> None:
    target = real_path_in(bundle, path)
    if old is not None and not os.access(target, os.W_OK):
        raise PermissionError(13, "Permission denied", target)
    for suffix, content in (("old", old), ("new", new)):
        if content is not None:
            staged = real_path_in(bundle, f"{WORK}/{number}.{suffix}")
            _write(staged, content)
            if old is not None:
                os.chmod(staged, os.stat(target).st_mode)


def _note_written(bundle: str, replacements: Mapping[str, Replacement]) -> None:
    contents = (new for path, (_, new) in replacements.items() if path.endswith(".md") and new)
    with open(real_path_in(bundle, _WRITTEN), "a", encoding="ascii") as file:
        file.writelines(f"{short_hash(content)}\n" for content in contents)


def _recover(bundle: str) -> None:
    try:
        if recorded := read_bytes(bundle, _JOURNAL):
            _undo_if_unfinished(bundle, _steps_of(bundle, recorded))
        with suppress(FileNotFoundError):
            os.remove(real_path_in(bundle, _JOURNAL))
        for entry in os.scandir(real_path_in(bundle, WORK)):
            if entry.name.endswith((".old", ".new")):
                os.remove(entry.path)
    except OSError as error:
        raise CannotRun(
            f"Cannot undo an interrupted write: {error.filename}: {error.strerror}. "
            "Check free space and permissions; the next command will undo it."
        ) from error


def _steps_of(bundle: str, recorded: bytes) -> list[_Step]:
    with suppress(ValueError, LookupError, TypeError):
        journal = json.loads(recorded)
        if journal["format"] == _FORMAT:
            return [_Step(*step) for step in journal["steps"]]
    raise CannotRun(
        f"{os.path.join(bundle, _JOURNAL)} is damaged, or a newer okf wrote it. "
        "Upgrade okf-memory, or check the bundle with git status and delete that file."
    )


def _undo_if_unfinished(bundle: str, steps: list[_Step]) -> None:
    """A file that is neither old nor new has been edited since, and stays as it is."""
    current = [_digest(read_bytes(bundle, step.path)) for step in steps]
    unfinished = any(
        digest == step.old or os.path.exists(real_path_in(bundle, f"{WORK}/{number}.new"))
        for number, (step, digest) in enumerate(zip(steps, current, strict=True))
    )
    for number, step in enumerate(steps if unfinished else ()):
        if current[number] == step.new:
            _put(bundle, step.path, None if step.old is None else f"{number}.old")
        elif current[number] is None:
            _prune(real_path_in(bundle, step.path))


def _prune(path: str) -> None:
    """Remove the folders that `path`, which is not there, leaves empty."""
    with suppress(OSError):
        os.removedirs(os.path.dirname(path))


def _put(bundle: str, path: str, staged: str | None) -> None:
    target = real_path_in(bundle, path)
    if staged is None:
        retry_if_locked(os.remove, target)
        _prune(target)
    else:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        retry_if_locked(os.replace, real_path_in(bundle, f"{WORK}/{staged}"), target)


def _write(path: str, content: bytes) -> None:
    with open(path, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _digest(content: bytes | None) -> str | None:
    return None if content is None else short_hash(content)


def _cannot_write(bundle: str, error: OSError) -> CannotRun:
    return CannotRun(
        f"Cannot write {error.filename or bundle}: {error.strerror}. Nothing changed. "
        "Check free space and permissions, then run the command again."
    )
