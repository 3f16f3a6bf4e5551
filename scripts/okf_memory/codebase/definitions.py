"""The part of a file that a ref names, and its hash.

A ref such as `app.py#Server.start` names one definition, and `Server.start` is its symbol. That
works for the languages in `_LANGUAGES`. In any other, the ref names the whole file.
"""

from collections.abc import Callable
from typing import NamedTuple

from okf_memory.format.text import short_hash

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Language(NamedTuple):
    """What is known of a programming language."""

    # Takes a file's content and a symbol. Gives the definition's text, or None if there is none.
    find_definition: Callable[[bytes, str], bytes | None]
    # A definition that has left its file is looked for in the files with these endings.
    source_endings: tuple[str, ...]


def _find_python_definition(data: bytes, symbol: str) -> bytes | None:
    from okf_memory.codebase.python_definitions import find_definition  # loads ast

    return find_definition(data, symbol)


_PYTHON = Language(_find_python_definition, source_endings=(".py",))
_LANGUAGES = {
    ".py": _PYTHON,
    ".pyi": _PYTHON,
}


def language_of(path: str) -> Language | None:
    """The language of the file at `path`, by its ending. None if it is not one that we know."""
    for ending, language in _LANGUAGES.items():
        if path.endswith(ending):
            return language
    return None


def named_part(path: str, data: bytes, symbol: str) -> bytes | None:
    """The definition of `symbol` in a file whose content is `data`, or None if it is not there.

    With no symbol, or in a language that we do not know, this is the whole file.
    """
    if not symbol:
        return data
    language = language_of(path)
    if language is None:
        return data
    return language.find_definition(data, symbol)


def content_hash(path: str, data: bytes, symbol: str = "") -> str | None:
    """The hash of a file, or of the definition of `symbol` in it. None if that is not there.

    Line ends and trailing space do not count. Users' baselines store these hashes, so any change
    to the result would flag their concepts.
    """
    part = named_part(path, data.removeprefix(_BYTE_ORDER_MARK), symbol)
    if part is None:
        return None
    lines = [line.rstrip() for line in part.splitlines()]
    return short_hash(b"\n".join(lines).rstrip())
