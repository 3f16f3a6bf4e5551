"""Telling the paths in a prompt from its words. A folder's name says little of the subject."""

import os
import re

# In ASCII only, since Japanese or Chinese text may follow a path with no space between.
_TOKEN = r"(?a)(?<![\w.~-])(?:[\w.~-]*(?:[/\\][\w.~-]*)+|[\w.-]+\.[A-Za-z]\w{0,5}\b)"
_EXTENSION = r"\.[A-Za-z]\w{0,5}$"
_PROMPT_CHARACTERS = 2_000


def paths_in(prompt: str) -> list[str]:
    """What may be paths, such as `a/b`, `a.py` and `src/`, without a sentence's full stop."""
    tokens = re.findall(_TOKEN, prompt[:_PROMPT_CHARACTERS])
    return list(dict.fromkeys(token.rstrip(".").replace("\\", "/") for token in tokens))


def without_folders(prompt: str, start: str) -> str:
    """The prompt with each path cut to its file's bare name: `shop/mail.py` becomes `mail`."""

    def shorten(found: re.Match[str]) -> str:
        path = found[0].rstrip(".").replace("\\", "/")
        _, slash, name = path.rpartition("/")
        if not slash:
            return found[0]  # it may as well be Node.js or user.name
        is_path = not name or re.search(_EXTENSION, name)
        if is_path or os.path.exists(os.path.join(start, path.lstrip("/"))):
            return re.sub(_EXTENSION, "", name)
        return found[0]  # such as read/write

    return re.sub(_TOKEN, shorten, prompt[:_PROMPT_CHARACTERS])
