"""The ways in which a client's own instruction file can lead to AGENTS.md."""

import os
import re

from okf_memory.disk.files import read_any_text
from okf_memory.format.code_blocks import without_code

# An import, such as "@docs/rules.md", standing as a word of its own.
_IMPORT = r"(?<!\S)@(\S+\.md)(?!\S)"
# An imported file may import others. Claude Code follows a chain of this many.
_MOST_IMPORT_HOPS = 4


def leads_to(file: str, agents_file: str, can_import: bool) -> bool:
    """Whether a client that loads `file` thereby loads `agents_file`."""
    if can_import:
        return _is_or_imports(file, agents_file, _MOST_IMPORT_HOPS)
    return _is_same_file(file, agents_file)


def is_link_as_text(file: str, target: str) -> bool:
    """Whether git checked out a symlink as a file that holds its target, as on Windows."""
    return read_any_text(file) == target


def _is_or_imports(file: str, agents_file: str, hops_left: int) -> bool:
    if _is_same_file(file, agents_file):
        return True
    if hops_left == 0:
        return False
    folder = os.path.dirname(file)
    prose = without_code(read_any_text(file))
    for imported in set(re.findall(_IMPORT, prose)):
        if _is_or_imports(os.path.join(folder, imported), agents_file, hops_left - 1):
            return True
    return False


def _is_same_file(path: str, other: str) -> bool:
    return os.path.exists(path) and os.path.exists(other) and os.path.samefile(path, other)
