"""Changes to a folder, gathered first so that a refusal or a dry run writes nothing."""

import os
from contextlib import suppress
from typing import NamedTuple

from okf_memory.disk.files import replace_file
from okf_memory.errors import Refusal
from okf_memory.locations import is_inside, relative_path


class Link(NamedTuple):
    target: str


Content = bytes | Link | None


class Changes:
    """Paths are relative to the root, with forward slashes. Reads see earlier changes."""

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self.notes: list[str] = []
        self._before: dict[str, Content] = {}
        self._after: dict[str, Content] = {}

    def full(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def resolve(self, path: str) -> str | None:
        """Where links lead `path`, or None if that is outside the root or in git's own folder."""
        real = os.path.realpath(self.full(path))
        if not is_inside(real, self.root):
            return None
        inside = relative_path(real, self.root)
        return None if ".git" in inside.lower().split("/") else inside

    def get(self, path: str) -> Content:
        if path in self._after:
            return self._after[path]
        if self.is_replaced(path):
            return None
        full = self.full(path)
        if os.path.islink(full):
            return Link(os.readlink(full).replace(os.sep, "/"))
        if not os.path.isfile(full):
            return None
        with open(full, "rb") as file:
            return file.read()

    def text(self, path: str) -> str | None:
        content = self.get(path)
        try:
            return content.decode() if isinstance(content, bytes) else None
        except UnicodeDecodeError as error:
            raise Refusal(f"{path} is not UTF-8. Save it as UTF-8 and run this again.") from error

    def put(self, path: str, content: Content | str) -> None:
        self._before.setdefault(path, self.get(path))
        self._after[path] = content.encode() if isinstance(content, str) else content

    def note_kept(self, what: str) -> None:
        self.notes.append(f"Kept your own {what}. To have ours, delete it and run this again.")

    def note_outside(self, name: str) -> None:
        note = f"{name} leads outside the repository, so it was left alone."
        if note not in self.notes:
            self.notes.append(note)

    def summary(self) -> dict[str, list[str]]:
        done: dict[str, list[str]] = {"created": [], "updated": [], "removed": []}
        for path, after in self._after.items():
            before = self._before[path]
            if before != after:
                kind = "created" if before is None else "removed" if after is None else "updated"
                done[kind].append(path)
        return done

    def apply(self) -> None:
        """Make every change, or on a failure put back what was there."""
        made: list[str] = []
        try:
            for path, content in self._after.items():
                if content != self._before[path]:
                    made.append(path)
                    self._write(path, content)
        except BaseException:
            for path in reversed(made):
                with suppress(OSError):
                    self._write(path, self._before[path])
            raise

    def is_replaced(self, path: str) -> bool:
        """Whether a folder on the way to `path` is a link or file that these changes remove."""
        while path := path.rpartition("/")[0]:
            if path in self._after:
                return True
        return False

    def _write(self, path: str, content: Content) -> None:
        full = self.full(path)
        folder = os.path.dirname(full)
        if content is None:
            with suppress(FileNotFoundError):
                os.remove(full)
            with suppress(OSError):
                while folder != self.root:
                    os.rmdir(folder)
                    folder = os.path.dirname(folder)
            return
        os.makedirs(folder, exist_ok=True)
        if isinstance(content, Link):
            _replace_with_link(full, content.target)
        else:
            replace_file(full, content)


def _replace_with_link(path: str, target: str) -> None:
    staged = f"{path}.{os.getpid()}.tmp"
    to_folder = os.path.isdir(os.path.join(os.path.dirname(path), target))
    try:
        os.symlink(os.path.normpath(target), staged, to_folder)
        os.replace(staged, path)
    finally:
        with suppress(OSError):
            os.remove(staged)
