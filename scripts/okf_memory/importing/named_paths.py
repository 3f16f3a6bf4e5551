"""Finding the repository's files and folders that a note names, which become its refs."""

import posixpath
import re
from collections import Counter

from okf_memory.agents_md.project_files import ProjectFiles
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.format.refs import ref_fault, ref_for_path
from okf_memory.importing.discover import is_instructions
from okf_memory.importing.notes import Note

# A concept bound to more than this would come with every read, and always be `changed`.
_MOST_REFS = 20
_MOST_FILES_IN_FOLDER = 200

_URL = r"[a-z]+://\S+"
# The target in `[the guide](docs/guide.md#top)`. Cursor's `mdc:` links do name the rule's subject.
_LINKED_PAGE = r"\]\((?!mdc:)[^()\s]+\.md(?:#[^()\s]*)?\)"
_CODE_SPAN = r"`([^`\n]+)`"
# A word that could be a path, and is no piece of a glob or of a template such as src/<name>.py.
_WORD = r"(?<![\w./*<>{}$~-])[\w.][\w.@/+-]*+(?![*<{])"
_PLACE_IN_FILE = r":[\w:-]+$|#\w+$"  # as in a.py:12, a.py::test_one and a.py#main
_ALL_IN_FOLDER = r"(?:/\*\*(?:/\*)?|/\*)$"  # as in src/*, src/** and src/**/*
_EXTENSION = r"\w\.\w+$"


class NamedPaths:
    """Looks up the names in notes among one repository's files."""

    def __init__(self, code: CodeTree) -> None:
        self._project = ProjectFiles(code.root)
        self._files = self._project.files.intersection(code.files)
        self._files_in_folder: Counter[str] = Counter()
        for path in self._files:
            folder = posixpath.dirname(path)
            while folder:
                self._files_in_folder[folder] += 1
                folder = posixpath.dirname(folder)

    def refs_for(self, note: Note) -> list[str]:
        """The existing paths that the note's text names, or else its fallback ref."""
        text = re.sub(f"{_URL}|{_LINKED_PAGE}", " ", note.body)
        quoted = re.findall(_CODE_SPAN, text)
        # A word with no slash is a path only in a code span: "LICENSE" and "Node.js" are prose too.
        unquoted = [word.rstrip(".") for word in re.findall(_WORD, text) if "/" in word]
        folder = posixpath.dirname(note.source.path)
        refs = []
        for name in dict.fromkeys(quoted + unquoted):
            ref = self._resolve(name, folder, is_quoted=name in quoted)
            if ref and ref not in refs and _may_bind(note, ref):
                refs.append(ref)
            if len(refs) == _MOST_REFS:
                break
        if not refs and note.fallback_ref:
            return [note.fallback_ref]
        return refs

    def _resolve(self, name: str, folder: str, *, is_quoted: bool) -> str | None:
        """The ref for a name that is read from `folder` or from the root, if it exists."""
        name = re.sub(_PLACE_IN_FILE, "", name)
        name = re.sub(_ALL_IN_FOLDER, "/", name)
        candidates = [posixpath.normpath(posixpath.join(folder, name)), posixpath.normpath(name)]
        if is_quoted and re.search(_EXTENSION, name):
            # Authors leave out the folders they have just named.
            namesakes = self._project.ending_in(name)
            if len(namesakes) == 1:
                candidates += namesakes
        for path in candidates:
            if path in self._files:
                return ref_for_path(path)
            if "/" in name and path in self._files_in_folder:
                if self._files_in_folder[path] > _MOST_FILES_IN_FOLDER:
                    return None
                return ref_for_path(f"{path}/")
        return None


def _may_bind(note: Note, ref: str) -> bool:
    """False for the note's own file, for agent instructions, and for what is no valid ref."""
    return ref != note.source.path and not is_instructions(ref) and not ref_fault(ref)
