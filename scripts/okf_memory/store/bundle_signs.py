"""Telling a bundle from a folder that only has a bundle's name, such as a help centre."""

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from okf_memory.disk.files import read_any_text
from okf_memory.format.concept import RESERVED

OWN_FOLDER = ".okf-memory"  # within a bundle, for our bookkeeping and settings
WORK = f"{OWN_FOLDER}/work"  # what git ignores of that
JOURNAL = f"{WORK}/journal"  # there only during a write, or after one that was cut off

# How far into a file to look for frontmatter.
_INDEX_HEAD_CHARACTERS = 65_536
_PAGE_HEAD_CHARACTERS = 4096
# Each hook asks again about a folder that is no bundle, so the search for a concept is bounded.
_MOST_PAGES = 200
_MOST_PAGES_IN_FOLDER = 50
_MOST_FOLDERS = 200
# A line such as `type: Fact` or `"type": Fact`.
_TYPE_LINE = r"""(?m)^["']?type["']? *:"""
# Site generators have types too, but write them in lower case, as in `type: docs`.
_CAPITALISED_TYPE_LINE = _TYPE_LINE + r""" *["']?[A-Z]"""
_RULE_LINE = r"""(?mi)^["']?(governance|code.?refs?)["']? *:"""
# A line such as `okf_version: "0.2"` or `"okf_version": 0.2`.
_VERSION_LINE = r"""(?m)^["']?okf_version["']? *:\s*["']?(?P<version>[\d.]+)"""


def is_bundle(folder: str) -> bool:
    """Whether `folder` is a bundle. Neither its name nor an index.md is enough."""
    if is_declared_bundle(folder):
        return True
    if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
        return True  # It may have holds, and whoever opens it says that it cannot be read.
    signs = [_RULE_LINE, _CAPITALISED_TYPE_LINE]
    if any(os.path.exists(os.path.join(folder, name)) for name in ("log.md", OWN_FOLDER)):
        signs.append(_TYPE_LINE)
    pages = islice(_pages_in(folder), _MOST_PAGES)
    if any(_shows_any(signs, page) for page in pages):
        return True
    # Another tool's bundle that has no concept yet.
    return visible_names(folder) == ["index.md", "log.md"]


def is_declared_bundle(folder: str) -> bool:
    """Whether `folder` says that it is a bundle, by our settings or by a version of OKF."""
    if os.path.isfile(os.path.join(folder, OWN_FOLDER, "settings.json")):
        return True
    with suppress(OSError):
        return declared_version(folder) is not None
    return False


def declared_version(bundle: str) -> str | None:
    """The version of OKF that the bundle's index.md declares, if it declares one."""
    return version_in(read_any_text(os.path.join(bundle, "index.md"), _INDEX_HEAD_CHARACTERS))


def version_in(index_text: str) -> str | None:
    if not index_text:
        return None
    # Deferred, here and below: a bundle with our settings is found without reading a file.
    from okf_memory.format.frontmatter_block import split_frontmatter

    frontmatter, _ = split_frontmatter(index_text)
    if match := re.search(_VERSION_LINE, frontmatter or ""):
        return match["version"]
    return None


def visible_names(folder: str) -> list[str]:
    """What `folder` holds, in order, but for names with a leading dot, such as .gitkeep."""
    with suppress(OSError):
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    return []


def _pages_in(top: str) -> Iterator[str]:
    """Some Markdown files of each folder that could be concepts, those nearest to `top` first."""
    folders = deque([top])
    for _ in range(_MOST_FOLDERS):
        if not folders:
            return
        pages = []
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.name.startswith(".") or entry.name in RESERVED:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                elif entry.name.endswith(".md"):
                    pages.append(entry.path)
        yield from pages[:_MOST_PAGES_IN_FOLDER]


def _shows_any(signs: list[str], page: str) -> bool:
    from okf_memory.format.frontmatter_block import opens_with_fence, split_frontmatter

    try:
        head = read_any_text(page, _PAGE_HEAD_CHARACTERS).lstrip()
    except OSError:
        return True  # it may be a hold, which must not fail in silence
    if not opens_with_fence(head):
        return False
    frontmatter, _ = split_frontmatter(head)
    if frontmatter is None:
        # The block is long or was never closed. A hold in such a file still applies.
        frontmatter = head
    return any(re.search(sign, frontmatter) for sign in signs)
