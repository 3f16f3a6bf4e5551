"""Changes to a folder, gathered first so that a refusal or a dry run writes nothing."""

import os
import posixpath
from contextlib import suppress
from typing import NamedTuple

from okf_memory.disk.durable import flush_folders_above, make_folders
from okf_memory.disk.files import make_symlink, replace_file, retry_if_locked
from okf_memory.errors import Refusal
from okf_memory.format.refs import folders_above
from okf_memory.locations import is_inside, relative_path


class Symlink(NamedTuple):
    target: str


Content = bytes | Symlink | None  # None where there is no file


class ChangedPaths(NamedTuple):
    created: list[str]
    updated: list[str]
    removed: list[str]


class PlannedChanges:
    """Paths start at the root, with forward slashes. Reads see the changes planned so far."""

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self.notes: list[str] = []  # for the user
        self._before: dict[str, Content] = {}
        self._after: dict[str, Content] = {}

    def full_path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.root, path))

    def resolve(self, path: str) -> str | None:
        """Where links lead `path`, or None if that is outside the root or in git's own folder."""
        real_path = os.path.realpath(self.full_path(path))
        if not is_inside(real_path, self.root):
            return None
        inside = relative_path(real_path, self.root)
        if ".git" in inside.lower().split("/"):
            return None
        return inside

    def resolve_up_to_name(self, path: str) -> str | None:
        """`path` with the links in its folders resolved. A link at `path` itself is not followed.

        None where `resolve` gives None, or if a file stands where the folder should be.
        """
        if self._replaces_folder_of(path):
            return path
        folder, name = posixpath.split(path)
        # A manifest comes with the repository, so it may name anything.
        if name in ("", ".", "..") or "\\" in name:
            return None
        real_folder = self.resolve(folder)
        if real_folder is None or os.path.isfile(self.full_path(real_folder)):
            return None
        return posixpath.normpath(f"{real_folder}/{name}")

    def get(self, path: str) -> Content:
        if path in self._after:
            return self._after[path]
        if self._replaces_folder_of(path):
            return None
        full_path = self.full_path(path)
        if os.path.islink(full_path):
            return Symlink(os.readlink(full_path).replace(os.sep, "/"))
        if not os.path.isfile(full_path):
            return None
        with open(full_path, "rb") as file:
            return file.read()

    def get_text(self, path: str) -> str | None:
        """The file's text, or None if it is missing or is a link."""
        content = self.get(path)
        if not isinstance(content, bytes):
            return None
        try:
            return content.decode()
        except UnicodeDecodeError as error:
            raise Refusal(f"{path} is not UTF-8. Save it as UTF-8 and run this again.") from error

    def put(self, path: str, content: Content | str) -> None:
        """Plan to give `path` this content. None removes it."""
        if isinstance(content, str):
            content = content.encode()
        self._before.setdefault(path, self.get(path))
        self._after[path] = content

    def note_kept(self, what: str) -> None:
        self.notes.append(f"Kept your own {what}. To have ours, delete it and run this again.")

    def note_outside(self, path: str) -> None:
        note = f"{path} leads outside the repository, so it was left alone."
        if note not in self.notes:
            self.notes.append(note)

    def changed_paths(self) -> ChangedPaths:
        changed = ChangedPaths(created=[], updated=[], removed=[])
        for path, after in self._after.items():
            before = self._before[path]
            if before == after:
                continue
            if before is None:
                changed.created.append(path)
            elif after is None:
                changed.removed.append(path)
            else:
                changed.updated.append(path)
        return changed

    def apply(self) -> None:
        """Make every change, or on a failure put back what was there."""
        begun: list[str] = []
        try:
            for path, content in self._after.items():
                if content != self._before[path]:
                    begun.append(path)
                    self._write(path, content)
        except BaseException:
            for path in reversed(begun):
                with suppress(OSError):
                    self._write(path, self._before[path])
            raise
        files = [self.full_path(path) for path in begun]
        flush_folders_above(files, self.root)

    def _replaces_folder_of(self, path: str) -> bool:
        """Whether a folder on the way to `path` is now a link or file that the plan changes."""
        return any(folder in self._after for folder in folders_above(path))

    def _write(self, path: str, content: Content) -> None:
        full_path = self.full_path(path)
        folder = os.path.dirname(full_path)
        if content is None:
            with suppress(FileNotFoundError):
                retry_if_locked(os.remove, full_path)
            self._remove_empty_folders(folder)
            return
        make_folders(self.root)
        os.makedirs(folder, exist_ok=True)  # `apply` flushes these, each once
        if isinstance(content, Symlink):
            _replace_with_link(full_path, content.target)
        else:
            replace_file(full_path, content, flush=True)

    def _remove_empty_folders(self, folder: str) -> None:
        with suppress(OSError):  # at the first folder that is not empty
            while folder != self.root:
                os.rmdir(folder)
                folder = os.path.dirname(folder)


def _replace_with_link(path: str, target: str) -> None:
    staged = f"{path}.{os.getpid()}.tmp"
    leads_to_folder = os.path.isdir(os.path.join(os.path.dirname(path), target))
    try:
        make_symlink(target, staged, to_folder=leads_to_folder)
        os.replace(staged, path)
    finally:
        with suppress(OSError):
            os.remove(staged)
