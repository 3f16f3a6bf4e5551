"""The file that Gemini's tools take a path for. It corrects a path only after the hook has run.

This follows `resolveDefensiveToolPath`, `resolveToRealPath` and `correctPath` in its source.
"""

import os
import re
from contextlib import suppress

from okf_memory.locations import plain_path


def corrected_path(name: str, cwd: str, must_exist: bool) -> str:
    """The absolute path. With `must_exist`, a relative `name` may be just the end of one."""
    name = plain_path(name.replace("\0", ""))
    first_part, *_ = re.split(r"[\\/]", name)
    if name.startswith("@") and not os.path.exists(os.path.join(cwd, first_part)):
        name = name[1:].lstrip("\\/")
    path = _without_escapes(os.path.normpath(os.path.join(cwd, name)))
    if must_exist and not os.path.isabs(name) and not os.path.exists(path):
        return _nearest_file_ending_in(name, cwd) or path
    return path


def _without_escapes(path: str) -> str:
    """A path with `%20` and its like decoded, unless one of them is malformed."""
    if "%" in path and not re.search("%(?![0-9a-fA-F]{2})", path):
        from urllib.parse import unquote  # slow to import

        with suppress(UnicodeDecodeError):
            return os.path.normpath(unquote(path, errors="strict"))
    return path


def _nearest_file_ending_in(name: str, cwd: str) -> str:
    """Gemini looks in the nearest 50 folders, and changes nothing if it finds several there."""
    from okf_memory.git.run import TRACKED_AND_UNTRACKED, git_paths

    ending = "/" + os.path.basename(name)
    found = []
    for file in git_paths(cwd, "ls-files", *TRACKED_AND_UNTRACKED):
        path = f"{cwd}/{file}".replace(os.sep, "/")
        if path.endswith(ending) and path.endswith(name.replace("\\", "/")):
            found.append(path.split("/"))
    nearest = min(found, key=lambda parts: (len(parts), parts), default=[])
    return os.sep.join(nearest)
