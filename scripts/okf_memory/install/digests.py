"""Telling whether an installed file is as we left it, has been reformatted, or has been edited.

A digest is two hashes with a space between: one of the file, and one of the file without the
characters that formatters add and remove. Manifests of format 1 have only the first.
"""

import posixpath

from okf_memory.format.text import short_hash
from okf_memory.install.format_1_wordings import FORMAT_1_WORDINGS
from okf_memory.install.planned_changes import Content

# By a file's ending, the characters that formatters change. No formatter touches other files.
_LAYOUT = {
    ".md": b" \t\r\n*_+-|:\\'\"",  # space, bullets, emphasis, tables, escapes and quotes
    ".js": b" \t\r\n,;()'\"",
    ".yml": b" \t\r\n,'\"",
}


def digest_of(name: str, content: bytes) -> str:
    return f"{_exact_hash(content)} {_wording_hash(name, content)}"


def is_exactly(content: Content, digest: str | None) -> bool:
    """Whether `content` is the file that has `digest`, whatever git did to its line ends."""
    if not isinstance(content, bytes) or digest is None:
        return False
    return _exact_hash(content) in digest.split()


def is_unedited(name: str, content: Content, digest: str | None) -> bool:
    """Whether `content` is that file, or that file after a formatter has been over it."""
    if not isinstance(content, bytes) or digest is None:
        return False
    known_hashes = [*digest.split(), FORMAT_1_WORDINGS.get(digest)]
    return is_exactly(content, digest) or _wording_hash(name, content) in known_hashes


def _exact_hash(content: bytes) -> str:
    return short_hash(content.replace(b"\r\n", b"\n"))


def _wording_hash(name: str, content: bytes) -> str:
    _, ending = posixpath.splitext(name)
    return short_hash(content.translate(None, _LAYOUT.get(ending, b"\r")))
