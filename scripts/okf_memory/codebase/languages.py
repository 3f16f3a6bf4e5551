"""The languages that we parse, and parsing a file with ast-grep.

ast-grep is compiled and optional. Only `parse` imports it, and gives None where it is missing.
"""

import os
from typing import TYPE_CHECKING, NamedTuple

from okf_memory import dependencies
from okf_memory.format.text import decode_any

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A larger file is generated, and would take seconds.
MOST_BYTES_PARSED = 1_000_000


class Language(NamedTuple):
    name: str  # as ast-grep knows it. Any name that it does not know makes it panic.
    endings: str  # of file names, with spaces between them


LANGUAGES = (
    Language("c", ".c"),
    Language("cpp", ".cc .cpp .cxx .h .hh .hpp .hxx"),
    Language("csharp", ".cs"),
    Language("go", ".go"),
    Language("java", ".java"),
    Language("javascript", ".js .jsx .cjs .mjs"),
    Language("kotlin", ".kt .kts"),
    Language("php", ".php"),
    Language("python", ".py .pyi"),
    Language("ruby", ".rb .rake"),
    Language("rust", ".rs"),
    Language("swift", ".swift"),
    Language("tsx", ".tsx"),
    Language("typescript", ".ts .cts .mts"),
)


class Parsed(NamedTuple):
    language: Language
    root: "SgNode"

    @property
    def has_errors(self) -> bool:
        """Whether the grammar could not read some part. Valid code can have that too."""
        return self.root.kind() == "ERROR" or self.root.find(kind="ERROR") is not None


def language_of(path: str) -> Language | None:
    """The language of the file at `path`, by its ending. None if it is not one that we know."""
    _, ending = os.path.splitext(path)
    for language in LANGUAGES:
        if ending.lower() in language.endings.split():
            return language
    return None


def parse(path: str, data: bytes) -> Parsed | None:
    """The syntax tree of a file whose content is `data`.

    None in a language that we do not know, for a huge file, and where there is no parser yet.
    """
    language = language_of(path)
    if language is None or len(data) > MOST_BYTES_PARSED:
        return None
    return parse_text(language, decode_any(data))


def parse_text(language: Language, text: str) -> Parsed | None:
    """The syntax tree of `text`. None where there is no parser yet, which this never waits for."""
    if not dependencies.provide_optional(dependencies.CODE_PARSER):
        return None
    try:
        from ast_grep_py import SgRoot
    except ImportError:  # it is installed, but does not load on this system
        return None
    # A lone surrogate cannot be passed to the parser.
    text = text.replace("\r\n", "\n").encode(errors="replace").decode()
    return Parsed(language, SgRoot(text, language.name).root())
