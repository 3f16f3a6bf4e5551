"""The files that a `*** Begin Patch` text changes. Codex, Copilot and OpenCode all edit so.

Each client forgives other slips in a patch, so whatever looks like a file's header counts as one.
"""

import os
import re
from functools import cache, partial
from typing import NamedTuple

from okf_memory.clients.events import FileChange
from okf_memory.locations import plain_path

_HEADER = r"(?i)\s*\*\*\* (add file|update file|delete file|move to):(.*)"


class _Section(NamedTuple):
    """What a patch says about one file."""

    action: str  # "add file", "update file" or "delete file"
    path: str
    destination: str  # the same as `path`, unless the file moves
    lines: list[str]


def changes_in_patch(patch_text: str, cwd: str) -> list[FileChange]:
    """One change for each file that the patch names. A move changes both of its paths."""
    sections = _sections_in(patch_text, cwd)
    is_removed: dict[str, bool] = {}
    sources = {}
    for section in sections:
        if section.destination != section.path:
            sources[section.destination] = section.path
        is_removed[section.path] = True
        is_removed[section.destination] = section.action == "delete file"
    # Most edits are to files without checks, whose new text nobody asks for.
    texts = cache(partial(_texts_after, sections))

    def text_of(path: str, _text_before: str) -> str | None:
        return texts()[path]

    return [
        FileChange(path, partial(text_of, path), removes, sources.get(path, ""))
        for path, removes in is_removed.items()
    ]


def _sections_in(patch_text: str, cwd: str) -> list[_Section]:
    sections: list[_Section] = []
    lines: list[str] = []
    for line in re.split(r"\r?\n", patch_text):
        header = re.fullmatch(_HEADER, line)
        if line.rstrip() == "*** End Patch":
            lines = []  # what follows, such as the end of a here-document, belongs to no file
        elif header is None or "\0" in line:
            lines.append(line)
        else:
            action = header[1].lower()
            path = _absolute(header[2].strip(), cwd)
            if action == "move to" and sections:
                sections[-1] = sections[-1]._replace(destination=path)
            else:
                lines = []
                sections.append(_Section(action, path, path, lines))
    return sections


def _absolute(name: str, cwd: str) -> str:
    return os.path.normpath(os.path.join(cwd, plain_path(os.path.expanduser(name))))


def _texts_after(sections: list[_Section]) -> dict[str, str | None]:
    """Each file's text once all sections have run, in order. None where that cannot be told."""
    from okf_memory.clients.patch_hunks import text_after_hunks
    from okf_memory.disk.files import read_any_text

    texts: dict[str, str | None] = {}
    for action, path, destination, lines in sections:
        text: str | None = ""
        if action == "add file":
            text = "".join(f"{line[1:]}\n" for line in lines if line.startswith("+"))
        elif action == "update file":
            if path not in texts:
                texts[path] = read_any_text(path)
            text = texts[path]
            if text is not None:
                text = text_after_hunks(text, lines)
        texts[path] = ""
        texts[destination] = text
    return texts
