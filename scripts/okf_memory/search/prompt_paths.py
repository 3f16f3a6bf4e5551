"""Telling the paths in a prompt from its words. A folder's name says little of the subject."""

import os
import re

from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import is_inside

# In ASCII only, since Japanese or Chinese text may follow a path with no space between.
_TOKEN = r"(?a)(?<![\w.~-])(?:[\w.~-]*(?:[/\\][\w.~-]*)+|[\w.-]+\.[A-Za-z]\w{0,5}\b)"
_EXTENSION = r"\.[A-Za-z]\w{0,5}$"
_PROMPT_CHARACTERS = 2_000
_MOST_PATHS = 10


def paths_in(prompt: str) -> list[str]:
    """What may be paths, such as `a/b`, `a.py` and `src/`, without a sentence's full stop."""
    tokens = re.findall(_TOKEN, prompt[:_PROMPT_CHARACTERS])
    return list(dict.fromkeys(token.rstrip(".").replace("\\", "/") for token in tokens))


def files_named_in(prompt: str, cwd: str) -> list[str]:
    """The files that the prompt names, from the agent's folder or the root. They may be new."""
    files = []
    for name in paths_in(prompt)[:_MOST_PATHS]:
        root = worktree_root(os.path.realpath(cwd)) or cwd
        places = [os.path.abspath(os.path.join(folder, name)) for folder in (cwd, root)]
        places = [path for path in places if is_inside(path, root) or is_inside(path, cwd)]
        found = [path for path in places if os.path.isfile(path)]
        if not found and "/" in name and os.path.splitext(name)[1]:
            found = [path for path in places if os.path.isdir(os.path.dirname(path))]
        files += found[:1]
    return files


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
