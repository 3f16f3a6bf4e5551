"""Where a conversation's notes are kept between hook calls.

Each note is a file of its own, because hooks run in parallel. A note has a kind, such as
"approved", a key, such as a path, and a JSON value. Most have the value True, which is an empty
file, so that it can be saved on a full disk too.
"""

import json
import os
import time
import zlib
from contextlib import suppress
from functools import cached_property
from typing import Any

from okf_memory.disk.files import replace_file, retry_if_locked
from okf_memory.locations import cache_folder, spare_cache_folder

_KEPT_SECONDS = 14 * 24 * 3600


class NoteFolder:
    def __init__(self, session: str) -> None:
        self._session = session
        self.failure: OSError | None = None  # why a note could not be saved

    def has(self, kind: str, key: str = "") -> bool:
        return os.path.exists(self._path(kind, key))

    def put(self, kind: str, key: str = "", value: object = True) -> None:
        """Save a note if that can be done. Failing to must change no answer."""
        content = b""
        if value is not True:
            content = json.dumps(value).encode()
        try:
            os.makedirs(self._folder, exist_ok=True)
            replace_file(self._path(kind, key), content)
        except OSError as error:
            self.failure = error

    def put_if_new(self, kind: str, key: str = "", value: object = True) -> bool:
        """Add the note unless it is there. Returns whether it was added."""
        if self.has(kind, key):
            return False
        self.put(kind, key, value)
        return True

    def claim(self, kind: str, key: str) -> bool:
        """As `put_if_new`, but of several hooks that run at once, just one gets True."""
        try:
            os.makedirs(self._folder, exist_ok=True)
            open(self._path(kind, key), "x").close()
        except OSError:
            return not self.has(kind, key)
        return True

    def get(self, kind: str, key: str = "") -> Any:
        """A note's value, or None if there is none."""
        return _read_file(self._path(kind, key))

    def get_all(self, kind: str) -> list[Any]:
        return [value for value in map(_read_file, self._paths(kind)) if value is not None]

    def take(self, kind: str, key: str = "") -> Any:
        """Remove a note and return its value, or None if there is none."""
        return _take_file(self._path(kind, key))

    def take_all(self, kind: str) -> list[Any]:
        """Remove every note of a kind, and return their values."""
        return [value for value in map(_take_file, self._paths(kind)) if value is not None]

    def remove_old_conversations(self) -> None:
        import shutil  # slow to import, and needed only at the start

        with suppress(OSError):
            for entry in os.scandir(os.path.dirname(self._folder)):
                if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(entry.path)

    @cached_property
    def _folder(self) -> str:
        return os.path.join(_writable_parent_folder(), file_name_for(self._session))

    def _paths(self, kind: str) -> list[str]:
        with suppress(OSError):
            names = [name for name in os.listdir(self._folder) if name.startswith(f"{kind}.")]
            return [os.path.join(self._folder, name) for name in names]
        return []

    def _path(self, kind: str, key: str) -> str:
        return os.path.join(self._folder, f"{kind}.{file_name_for(key)}")


def file_name_for(text: str) -> str:
    """A short name that stands for `text`. Two checksums, as hashlib is slow to import."""
    data = text.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def _writable_parent_folder() -> str:
    """A folder in the cache, or failing that a private one among the temporary files."""
    folder = os.path.join(cache_folder(), "conversations")
    with suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        with suppress(OSError):
            return os.path.join(spare_cache_folder(), "conversations")
    return folder


def _read_file(path: str) -> Any:
    with suppress(OSError, ValueError), open(path, encoding="ascii") as file:
        return json.loads(file.read() or "true")
    return None


def _take_file(path: str) -> Any:
    value = _read_file(path)
    # A hook that runs beside this one may take it first.
    with suppress(OSError):
        retry_if_locked(os.remove, path)
        return value
    return None
