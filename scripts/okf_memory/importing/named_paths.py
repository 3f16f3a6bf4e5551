"""The repository's files that a note names."""

import posixpath
import re
from collections import Counter

from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.format.refs import ref_fault
from okf_memory.importing.discover import is_instructions
from okf_memory.importing.notes import Note

# A concept bound to more than this would come with every read, and always be `changed`.
MOST_REFS = 20
MOST_FILES_IN_FOLDER = 200

_URL = r"[a-z]+://\S+"
_LINKED_PAGE = r"\]\((?!mdc:)[^()\s]+\.md(?:#[^()\s]*)?\)"
_WORD = r"(?<![\w./*<>{}$~-])[\w.][\w.@/+-]*+(?![*<{])"


class NamedPaths:
    def __init__(self, code: CodeTree) -> None:
        self._tree = ProjectFiles(code.root)
        self._files = self._tree.files.intersection(code.files)
        self._sizes: Counter[str] = Counter()
        for path in self._files:
            while path := posixpath.dirname(path):
                self._sizes[path] += 1

    def of(self, note: Note) -> list[str]:
        text = re.sub(f"{_URL}|{_LINKED_PAGE}", " ", note.body)
        quoted = re.findall(r"`([^`\n]+)`", text)
        words = [word.rstrip(".") for word in re.findall(_WORD, text)]
        # A bare word is a path only in a code span: "LICENSE" and "Node.js" are also prose.
        names = dict.fromkeys([*quoted, *(word for word in words if "/" in word)])
        folder = posixpath.dirname(note.source.path)
        found = (self._resolve(name, folder, name in quoted) for name in names)
        refs = [
            ref
            for ref in dict.fromkeys(found)
            if ref and ref != note.source.path and not is_instructions(ref) and not ref_fault(ref)
        ]
        if not refs and note.fallback_ref:
            return [note.fallback_ref]
        return refs[:MOST_REFS]

    def _resolve(self, name: str, folder: str, is_quoted: bool) -> str | None:
        name = re.sub(r"(?:/\*\*(?:/\*)?|/\*)$", "/", re.sub(r":[\w:-]+$|#\w+$", "", name))
        paths = [posixpath.normpath(posixpath.join(base, name)) for base in (folder, "")]
        # Authors leave out the folders they have just named.
        if is_quoted and re.search(r"\w\.\w+$", name):
            namesakes = self._tree.ending_in(name)
            paths += namesakes if len(namesakes) == 1 else []
        for path in paths:
            if path in self._files:
                return path
            if "/" in name and path in self._sizes:
                return f"{path}/" if self._sizes[path] <= MOST_FILES_IN_FOLDER else None
        return None
