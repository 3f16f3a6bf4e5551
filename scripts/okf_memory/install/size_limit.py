"""Noticing that the repository's pre-commit hook on large files will refuse the archive."""

import os
import re

from okf_memory.disk.files import read_any_text
from okf_memory.git.run import git
from okf_memory.install.pack import ARCHIVE

_HOOK = "check-added-large-files"
_DEFAULT_LIMIT_KB = 500


def size_limit_notes(root: str) -> list[str]:
    """How to commit the archive past that hook. The limit is the team's, so it stays."""
    # Not parsed as YAML, since the installer runs on the standard library alone.
    settings = read_any_text(os.path.join(root, ".pre-commit-config.yaml"))
    settings = re.sub(r"#.*", "", settings)
    if _HOOK not in settings:
        return []
    limit_kb = _DEFAULT_LIMIT_KB
    if stated := re.search(r"--maxkb\W+(\d+)", settings):
        limit_kb = int(stated[1])
    if os.path.getsize(os.path.join(root, ARCHIVE)) <= limit_kb * 1024:
        return []
    if git(root, "ls-tree", "HEAD", "--", ARCHIVE):  # the hook looks only at new files
        return []
    return [
        f"Your pre-commit hook refuses new files over {limit_kb} kB, and {ARCHIVE} is one. "
        f"Skip that hook once: SKIP={_HOOK} git commit"
    ]
