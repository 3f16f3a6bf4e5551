"""Replacing several files whole or not at all, even across `kill -9` or a power cut.

New and old contents are staged first, in the work folder: those of the third file as 2.new and
2.old. The journal then names the files, they are renamed into place, and the journal goes.
Whoever finds a journal left behind with files still to replace puts the old contents back.
Each of those stages is on the disk before the next begins.
"""

import errno
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

from okf_memory.disk.durable import flush_folders, flush_folders_above, make_folders
from okf_memory.disk.files import read_bytes, real_path_in, retry_if_locked
from okf_memory.disk.lock import hold_lock
from okf_memory.errors import CannotRun, Refusal
from okf_memory.format.text import short_hash
from okf_memory.store.bundle_signs import JOURNAL, WORK

_LOCK = f"{WORK}/lock"
_STAGED_JOURNAL = f"{WORK}/journal.new"
_WRITTEN = f"{WORK}/written"  # the short hash of every Markdown file that was written here
_GITIGNORE = f"{WORK}/.gitignore"
_IGNORE_EVERYTHING = b"*\n"
_SHORT_HASH_LENGTH = 16
_FORMAT = 1

# A file's content before and after. None means that it does not exist.
Replacement = tuple[bytes | None, bytes | None]


class _Step(NamedTuple):
    """What the journal says of one file. A hash of None means that the file does not exist."""

    path: str
    old_hash: str | None
    new_hash: str | None


@contextmanager
def hold_write_lock(bundle: str) -> Iterator[None]:
    """Hold the bundle's write lock, with any interrupted write undone."""
    work = real_path_in(bundle, WORK)
    try:
        make_folders(work)
        if read_bytes(bundle, _GITIGNORE) != _IGNORE_EVERYTHING:
            _write_durably(real_path_in(bundle, _GITIGNORE), _IGNORE_EVERYTHING)
    except OSError as error:
        raise _cannot_write(bundle, error) from error
    with hold_lock(real_path_in(bundle, _LOCK)):
        _recover(bundle)
        yield


def await_or_undo_write(bundle: str) -> None:
    """Before a read that finds a journal: wait for its write, or undo it if it was cut off."""
    with suppress(CannotRun), hold_write_lock(bundle):
        pass  # Taking the lock does both.


def replace_files(
    bundle: str, replacements: Mapping[str, Replacement], origins: Mapping[str, str] | None = None
) -> None:
    """Make all the replacements, which are by path, or none. Call within `hold_write_lock`.

    `origins` has, by the path of each moved file, the path of the one whose permissions it keeps.
    """
    try:
        _stage_files(bundle, replacements, origins or {})
        _stage_journal(bundle, replacements)
        _note_written(bundle, replacements)
        _refuse_if_edited(bundle, replacements)
        journal_file = real_path_in(bundle, JOURNAL)
        retry_if_locked(os.replace, real_path_in(bundle, _STAGED_JOURNAL), journal_file)
        flush_folders([os.path.dirname(journal_file)])
        for number, (path, (_, new)) in enumerate(replacements.items()):
            if new is None:
                _remove(bundle, path)
            else:
                _move_into_place(bundle, _staged_file(bundle, number, "new"), path)
        _close_journal(bundle, replacements)
    except OSError as error:
        raise _cannot_write(bundle, error) from error
    finally:
        _recover(bundle)


def was_written_here(bundle: str, content_hash: str) -> bool:
    """Whether a write in this worktree produced the concept file with this SHA-256."""
    written = read_bytes(bundle, _WRITTEN) or b""
    return content_hash[:_SHORT_HASH_LENGTH].encode() in written


def time_of_last_write(bundle: str) -> float:
    """When a write in this worktree last changed a Markdown file, or 0."""
    with suppress(OSError):
        return os.path.getmtime(os.path.join(bundle, _WRITTEN))
    return 0


def _stage_files(
    bundle: str, replacements: Mapping[str, Replacement], origins: Mapping[str, str]
) -> None:
    for number, (path, (old, new)) in enumerate(replacements.items()):
        target = real_path_in(bundle, path)
        mode = None
        if old is not None:
            if not os.access(target, os.W_OK):
                raise PermissionError(errno.EACCES, "Permission denied", target)
            mode = os.stat(target).st_mode
            _write_durably(_staged_file(bundle, number, "old"), old, mode)
        if path in origins:
            with suppress(FileNotFoundError):  # the same write made it
                mode = os.stat(real_path_in(bundle, origins[path])).st_mode
        if new is not None:
            _write_durably(_staged_file(bundle, number, "new"), new, mode)


def _stage_journal(bundle: str, replacements: Mapping[str, Replacement]) -> None:
    steps = [_Step(path, _hash_of(old), _hash_of(new)) for path, (old, new) in replacements.items()]
    text = json.dumps({"format": _FORMAT, "steps": steps})
    _write_durably(real_path_in(bundle, _STAGED_JOURNAL), text.encode())


def _note_written(bundle: str, replacements: Mapping[str, Replacement]) -> None:
    with open(real_path_in(bundle, _WRITTEN), "a", encoding="ascii") as file:
        for path, (_, new) in replacements.items():
            if new and path.endswith(".md"):
                file.write(f"{short_hash(new)}\n")


def _refuse_if_edited(bundle: str, replacements: Mapping[str, Replacement]) -> None:
    for path, (old, _) in replacements.items():
        if read_bytes(bundle, path) != old:
            raise Refusal(f"{path} was edited during this write. Nothing changed; try again.")


def _close_journal(bundle: str, paths: Iterable[str]) -> None:
    """Remove the journal, once the files that it names are on the disk as they now are."""
    files = [real_path_in(bundle, path) for path in paths]
    flush_folders_above(files, os.path.realpath(bundle))
    journal_file = real_path_in(bundle, JOURNAL)
    retry_if_locked(os.remove, journal_file)
    # A journal that came back after a power cut could undo a write that had reported success.
    flush_folders([os.path.dirname(journal_file)])


def _recover(bundle: str) -> None:
    """Undo the write that a journal describes, unless it finished, and clear the staged files."""
    try:
        if recorded := read_bytes(bundle, JOURNAL):
            steps = _parse_journal(bundle, recorded)
            _undo_if_unfinished(bundle, steps)
            _close_journal(bundle, [step.path for step in steps])
        with suppress(FileNotFoundError):
            retry_if_locked(os.remove, real_path_in(bundle, JOURNAL))
        for entry in os.scandir(real_path_in(bundle, WORK)):
            if entry.name.endswith((".old", ".new")):
                retry_if_locked(os.remove, entry.path)
    except OSError as error:
        raise CannotRun(
            f"Cannot undo an interrupted write: {error.filename}: {error.strerror}. "
            "Check free space and permissions; the next command will undo it."
        ) from error


def _parse_journal(bundle: str, recorded: bytes) -> list[_Step]:
    with suppress(ValueError, LookupError, TypeError):
        journal = json.loads(recorded)
        if journal["format"] == _FORMAT:
            return [_Step._make(step) for step in journal["steps"]]
    raise CannotRun(
        f"{os.path.join(bundle, JOURNAL)} is damaged, or a newer okf wrote it. "
        "Upgrade okf-memory, or check the bundle with git status and delete that file."
    )


def _undo_if_unfinished(bundle: str, steps: list[_Step]) -> None:
    """Put back the old contents. A file that is neither old nor new was edited since, and stays."""
    hashes = {step.path: _hash_of(read_bytes(bundle, step.path)) for step in steps}
    if _is_finished(bundle, steps, hashes):
        return
    for number, step in enumerate(steps):
        current_hash = hashes[step.path]
        if current_hash == step.new_hash:
            _undo_step(bundle, number, step)
        elif current_hash is None:
            _remove_empty_parents(real_path_in(bundle, step.path))


def _is_finished(bundle: str, steps: list[_Step], hashes: dict[str, str | None]) -> bool:
    for number, step in enumerate(steps):
        is_still_old = hashes[step.path] == step.old_hash
        if is_still_old or os.path.exists(_staged_file(bundle, number, "new")):
            return False
    return True


def _undo_step(bundle: str, number: int, step: _Step) -> None:
    if step.old_hash is None:
        _remove(bundle, step.path)
    else:
        _move_into_place(bundle, _staged_file(bundle, number, "old"), step.path)


def _staged_file(bundle: str, number: int, version: Literal["old", "new"]) -> str:
    return real_path_in(bundle, f"{WORK}/{number}.{version}")


def _move_into_place(bundle: str, staged_file: str, path: str) -> None:
    target = real_path_in(bundle, path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    retry_if_locked(os.replace, staged_file, target)


def _remove(bundle: str, path: str) -> None:
    target = real_path_in(bundle, path)
    retry_if_locked(os.remove, target)
    _remove_empty_parents(target)


def _remove_empty_parents(file: str) -> None:
    with suppress(OSError):
        os.removedirs(os.path.dirname(file))


def _write_durably(file: str, content: bytes, mode: int | None = None) -> None:
    with open(file, "wb") as stream:
        stream.write(content)
        stream.flush()
        if mode is not None:
            os.chmod(file, mode)
        os.fsync(stream.fileno())


def _hash_of(content: bytes | None) -> str | None:
    if content is None:
        return None
    return short_hash(content)


def _cannot_write(bundle: str, error: OSError) -> CannotRun:
    return CannotRun(
        f"Cannot write {error.filename or bundle}: {error.strerror}. Nothing changed. "
        "Check free space and permissions, then run the command again."
    )
