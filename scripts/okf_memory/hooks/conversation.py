"""What one conversation has been told and has done. One file a fact, as hooks run in parallel."""

import json
import os
import time
import zlib
from contextlib import suppress
from functools import cached_property
from typing import Any

from okf_memory.disk.files import replace_file
from okf_memory.hooks.events import Event
from okf_memory.locations import cache_folder

_KEPT_SECONDS = 14 * 24 * 3600


class Conversation:
    def __init__(self, event: Event) -> None:
        self._session = event.text("session_id")
        # A subagent shares the session's id but has seen nothing that its parent was shown.
        self.agent = _name(event.text("agent_id"))

    @cached_property
    def _folder(self) -> str:
        folder = os.path.join(cache_folder(), "conversations")
        with suppress(OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
        if not os.access(folder, os.W_OK):
            import getpass
            import tempfile

            folder = os.path.join(tempfile.gettempdir(), f"okf-memory-{getpass.getuser()}")
            os.makedirs(folder, mode=0o700, exist_ok=True)
            os.chmod(folder, 0o700)  # fails if someone else made it
        return os.path.join(folder, _name(self._session))

    def has(self, kind: str, key: str = "") -> bool:
        return os.path.exists(self._path(kind, key))

    def note(self, kind: str, key: str = "", value: object = None) -> None:
        os.makedirs(self._folder, exist_ok=True)
        replace_file(self._path(kind, key), json.dumps(key if value is None else value).encode())

    def is_first(self, kind: str, key: str = "") -> bool:
        """True once for each fact."""
        known = self.has(kind, key)
        if not known:
            self.note(kind, key)
        return not known

    def note_change(self, path: str, commit: str) -> None:
        """`commit` is where HEAD stood before the turn first changed `path`."""
        if not self.has("changed", path):
            self.note("changed", path, [path, commit])

    def take(self, kind: str, key: str = "") -> Any:
        return self._take(self._path(kind, key))

    def take_all(self, kind: str) -> list[Any]:
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        paths = (os.path.join(self._folder, name) for name in names if name.startswith(f"{kind}."))
        return [value for value in map(self._take, paths) if value is not None]

    def clear_out_old(self) -> None:
        import shutil

        with suppress(OSError):
            for entry in os.scandir(os.path.dirname(self._folder)):
                if time.time() - entry.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(entry.path)

    def _take(self, path: str) -> Any:
        with suppress(FileNotFoundError, ValueError):
            with open(path, encoding="ascii") as file:
                content = file.read()
            os.remove(path)
            return json.loads(content)
        return None

    def _path(self, kind: str, key: str) -> str:
        return os.path.join(self._folder, f"{kind}.{_name(key)}")


def _name(key: str) -> str:
    # Checksums, since hashlib takes milliseconds to import.
    data = key.encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"
