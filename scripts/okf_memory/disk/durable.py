"""Changes that survive a power cut.

A file's content and its name reach the disk separately: the first when the file is flushed, and
the second when its folder is. Caches and the hooks' notes can be made again, and use none of this.
"""

import errno
import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from okf_memory.disk.files import replace_file
from okf_memory.errors import CannotRun
from okf_memory.locations import is_inside

_FOLDER_MODE = 0o777  # less the umask
# The folder has been removed, we may not read it, or its file system cannot flush a folder.
_CANNOT_BE_FLUSHED = (errno.ENOENT, errno.ENOTDIR, errno.EACCES, errno.EINVAL, errno.ENOTSUP)


def save_file(file: str, content: bytes, mode: int | None = None) -> None:
    """Replace `file` as `replace_file` does, and return once it is on the disk."""
    replace_file(file, content, mode, flush=True)
    flush_folders([os.path.dirname(os.path.abspath(file))])


def make_folders(folder: str, mode: int = _FOLDER_MODE) -> None:
    """Make `folder` and those above it, and return once any new ones are on the disk."""
    parents = []
    missing = os.path.abspath(folder)
    while not os.path.exists(missing) and missing != os.path.dirname(missing):
        missing = os.path.dirname(missing)
        parents.append(missing)
    os.makedirs(folder, mode, exist_ok=True)
    flush_folders(parents)


def flush_folders_above(files: Iterable[str], top: str) -> None:
    """Flush every folder from those of `files` up to `top`, since any may be new or emptied."""
    folders = set()
    for file in files:
        folder = os.path.dirname(file)
        while folder not in folders and is_inside(folder, top):
            folders.add(folder)
            folder = os.path.dirname(folder)
    flush_folders(sorted(folders, reverse=True))


def flush_tree(top: str) -> None:
    """Flush all that another program has written in the folder `top`."""
    folders = []
    for folder, _, names in os.walk(top):
        folders.append(folder)
        for name in names:
            file = os.path.join(folder, name)
            if not os.path.islink(file):
                with open(file, "r+b") as stream:
                    os.fsync(stream.fileno())
    flush_folders(folders)


def flush_folders(folders: list[str]) -> None:
    """Put on the disk the names that were added to, replaced in or removed from each folder."""
    if sys.platform == "win32":
        return  # A folder cannot be opened there.
    for folder in folders:
        try:
            _flush_folder(folder, is_last=folder == folders[-1])
        except OSError as error:
            if error.errno not in _CANNOT_BE_FLUSHED:
                raise CannotRun(
                    f"Cannot flush {folder} to the disk: {error.strerror}. "
                    "Check the disk, and see with git status what has changed."
                ) from error


def _flush_folder(folder: str, *, is_last: bool) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        # On macOS, fsync stops at the drive's cache. Emptying that is slow, and covers all so far.
        if sys.platform == "darwin" and is_last:
            import fcntl

            with suppress(OSError):  # as on a network drive
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)
