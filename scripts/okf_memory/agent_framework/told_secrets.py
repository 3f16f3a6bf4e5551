"""Knowing a secret again when a later message repeats it with no name.

The history may be out of reach, so a session keeps a mark of each secret, but not its text.
"""

import hashlib
from collections.abc import Iterable

from okf_memory.locations import OPENED_BUNDLES
from okf_memory.secrets.redaction import values_in, without_values
from okf_memory.secrets.source_files import redact_code

_MOST_CHARACTERS = 40_000  # twice what a turn keeps of a text, since redaction may shorten it

Marks = dict[str, int]  # the length of each secret, by its digest


def marks_in(texts: Iterable[str], salt: str) -> Marks:
    values = [value for text in texts for value in values_in(_valid(text), OPENED_BUNDLES)]
    return {_digest(value, salt): len(value) for value in values}


def without_secrets(text: str, marks: Marks, salt: str) -> str:
    """The start of `text`, without the secrets that it names and those that have a mark."""
    text = redact_code(_valid(text))[:_MOST_CHARACTERS]
    values = []
    for length in sorted(set(marks.values()), reverse=True):  # as one may hold another
        pieces = {text[start : start + length] for start in range(len(text) - length + 1)}
        values += [piece for piece in pieces if _digest(piece, salt) in marks]
    return without_values(text, values)


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def _digest(value: str, salt: str) -> str:
    return hashlib.sha256(f"{salt}{value}".encode()).hexdigest()
