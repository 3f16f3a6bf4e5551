"""Finding a bundle."""

import os
import re
from collections.abc import Iterator

from okf_memory.disk.files import read_any_text
from okf_memory.errors import NoBundle
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import is_inside, okf_command

OWN_FOLDER = ".okf-memory"
_HEAD = 4096  # characters in which to look for frontmatter


def find_bundle(start: str) -> str | None:
    return next(bundles_above(start), None)


def bundles_above(start: str) -> Iterator[str]:
    """Bundles from `start` up to the root of its worktree, nearest first."""
    folder = os.path.realpath(start)
    root = worktree_root(folder)
    home = None if root else os.path.realpath(os.path.expanduser("~"))
    while True:
        for name in BUNDLE_NAMES:
            candidate = os.path.join(folder, name)
            if os.path.isdir(candidate):
                candidate = os.path.realpath(candidate)
                # A committed link must not lead us out of the repository.
                if is_inside(candidate, root or folder) and is_bundle(candidate):
                    yield candidate
        folder, below = os.path.dirname(folder), folder
        if below in (root, folder) or folder == home:
            return


def resolve_bundle(given: str | None, start: str) -> str:
    """The bundle that a command means, from its argument or the folder it runs in."""
    if given is None:
        found = find_bundle(start) or (declared_version(start) and os.path.realpath(start))
        if not found:
            raise NoBundle(
                "There is no bundle here. "
                f"Run /okf-init, or create an empty one: {okf_command('init')}"
            )
        return found
    path = os.path.realpath(os.path.join(start, given))
    if not os.path.isdir(path):
        raise NoBundle(
            f"The bundle '{given}' is not a folder. Quote text of several words, "
            f"or create the bundle: {okf_command('init', given)}"
        )
    if not declared_version(path):
        below = find_bundle(path)
        if below and os.path.dirname(below) == path:
            return below
    return path


def is_bundle(folder: str) -> bool:
    """Whether `folder` is more than a folder that happens to bear the name."""
    markers = ("index.md", "log.md", f"{OWN_FOLDER}/settings.json")
    if any(os.path.isfile(os.path.join(folder, marker)) for marker in markers):
        return True
    return any(
        re.match(r"(?s)\W*---.*\ntype:", read_any_text(os.path.join(parent, name), _HEAD))
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(".md")
    )


def declared_version(bundle: str) -> str | None:
    head = read_any_text(os.path.join(bundle, "index.md"), _HEAD)
    match = re.match(r"(?s)---(?:(?!\n---).)*?\nokf_version: *[\"']?([\d.]+)", head)
    return match[1] if match else None
