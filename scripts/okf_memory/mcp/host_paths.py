"""Keeping the names of this machine's folders out of what a caller is told."""

import os
import re
from typing import TypeVar, cast

from okf_memory.locations import cache_folder, data_folder, display_path, launcher_path

T = TypeVar("T")

# What people wrote stays as it is, or a caller who edits it would store our names.
_CONTENT_KEYS = {
    "body",
    "description",
    "title",
    "type",
    "tags",
    "checks",
    "snippet",
    "text",
    "extra",
    "resource",
    "sources",
    "diff",
    "html",
}


class HostPaths:
    def __init__(self, root: str, user_folder: str) -> None:
        self._root = root
        self._names = {
            os.path.realpath(cache_folder()): "(cache)",
            os.path.realpath(data_folder()): "(data)",
            user_folder: "user:",
            launcher_path(): "okf.py",
            display_path(launcher_path()): "okf.py",
            root: ".",
        }
        paths = [path for path in self._names if os.path.dirname(path) != path]
        longest_first = sorted(paths, key=len, reverse=True)
        self._pattern = re.compile(
            rf"(?<![\w/.-])({'|'.join(map(re.escape, longest_first))})(?![\w-])"
        )

    def hide(self, data: T) -> T:
        """JSON data in which paths start at the repository's root, or at a name for the place."""
        hidden: object = data
        if isinstance(data, str):
            hidden = self._pattern.sub(self._name_of, data)
        elif isinstance(data, list | tuple):
            hidden = list(map(self.hide, data))
        elif isinstance(data, dict):
            others = {key: self.hide(data[key]) for key in data.keys() - _CONTENT_KEYS}
            hidden = {**data, **others}
        return cast(T, hidden)

    def _name_of(self, path: re.Match[str]) -> str:
        # A message quotes a rule in backticks, and then the code. Either may hold a root like /app.
        if path[0] == self._root and path.string.find("`", 0, path.start()) >= 0:
            return path[0]
        return self._names[path[0]]
