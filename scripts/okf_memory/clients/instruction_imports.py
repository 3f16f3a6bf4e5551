"""What an instruction file imports, and the ways in which it can lead to AGENTS.md."""

import os
import re
from collections.abc import Iterator

from okf_memory.disk.files import read_any_text
from okf_memory.format.code_blocks import without_code

# An import, such as "@docs/rules.md" or "@my\ rules.md". It starts a word, emphasis or a link.
_IMPORT = r"(?:(?<![^\s*\[|])|(?<=\s_)|(?<=^_))@((?:[^\s\\*\]|#]|\\ )+)"
# What may follow an import in a sentence, and is no part of its path.
_PUNCTUATION = ".,;:!?)_"
# An imported file may import others. Claude Code follows a chain of this many.
MOST_IMPORT_HOPS = 4


def leads_to(file: str, agents_file: str, can_import: bool) -> bool:
    """Whether a client that loads `file` thereby loads `agents_file`."""
    if can_import:
        return _is_or_imports(file, agents_file, MOST_IMPORT_HOPS)
    return _is_same_file(file, agents_file)


def imports_of(file: str) -> Iterator[tuple[int, str]]:
    """The line and the path, as written, of all that Claude Code tries to import for `file`."""
    prose = without_code(read_any_text(file))
    for number, line in enumerate(prose.split("\n"), 1):
        if "@" in line:
            for word in re.findall(_IMPORT, line):
                yield number, word.replace("\\ ", " ").rstrip(_PUNCTUATION)


def imported_file(file: str, path: str) -> str:
    """The file that `file` means by importing `path`. A symlink imports from beside its target."""
    folder = os.path.dirname(os.path.realpath(file))
    return os.path.normpath(os.path.join(folder, path))


def is_link_as_text(file: str, target: str) -> bool:
    """Whether git checked out a symlink as a file that holds its target, as on Windows."""
    return read_any_text(file) == target


def _is_or_imports(file: str, agents_file: str, hops_left: int) -> bool:
    if _is_same_file(file, agents_file):
        return True
    if hops_left == 0:
        return False
    for path in {path for _line, path in imports_of(file) if path.endswith(".md")}:
        if _is_or_imports(imported_file(file, path), agents_file, hops_left - 1):
            return True
    return False


def _is_same_file(path: str, other: str) -> bool:
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)
