"""Expanding the braces, `~` and globs of a word, as the shell would."""

import os
from itertools import islice

from okf_memory.shell.arguments import UNKNOWN

_MOST_WORDS = 5_000
# A quoted sign has no meaning, so a private-use character stands in for it until the end.
_SIGNS = "*?[]{},~\\"
_STAND_INS = "".join(chr(0xF0000 + ord(sign)) for sign in _SIGNS)
_HIDE_SIGNS = str.maketrans(_SIGNS, _STAND_INS)
_SHOW_SIGNS = str.maketrans(_STAND_INS, _SIGNS)
_SHOW_SIGNS_TO_GLOB = _SHOW_SIGNS | {
    ord(sign.translate(_HIDE_SIGNS)): f"[{sign}]" for sign in "*?["
}


def quoted(text: str) -> str:
    """`text` as part of a word, in a form that `expand` leaves as it is."""
    return text.translate(_HIDE_SIGNS)


def unexpanded(word: str) -> str:
    """The text of a word in a place where the shell expands no glob, such as an assignment."""
    if word.startswith("~") and UNKNOWN not in word:
        word = os.path.expanduser(word)
    return word.translate(_SHOW_SIGNS)


def expand(word: str, folder: str) -> list[str]:
    """The arguments that a word becomes. A glob that matches nothing stays as it is."""
    arguments = []
    for alternative in _expand_braces(word):
        arguments += _files_matching(alternative, folder) or [unexpanded(alternative)]
    return arguments


def _expand_braces(word: str) -> list[str]:
    if "{" not in word or not ("," in word or ".." in word):
        return [word]
    import bracex  # few commands have braces

    try:
        return bracex.expand(word, limit=_MOST_WORDS)
    except bracex.ExpansionLimitException:
        return [UNKNOWN]


def _files_matching(word: str, folder: str) -> list[str]:
    if UNKNOWN in folder + word or not any(sign in word for sign in "*?["):
        return []
    import glob  # few commands have one

    pattern = os.path.expanduser(word).translate(_SHOW_SIGNS_TO_GLOB)
    return sorted(islice(glob.iglob(pattern, root_dir=folder), _MOST_WORDS))
