"""Finding the project's bundle, from an argument or from the folder in which a command runs."""

import os
import re
from collections.abc import Iterator

from okf_memory.disk.files import read_any_text
from okf_memory.errors import NoBundle
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import is_inside, okf_command

OWN_FOLDER = ".okf-memory"  # within a bundle, for our bookkeeping and settings
_MARKERS = ("index.md", "log.md", f"{OWN_FOLDER}/settings.json")
_HEAD_CHARACTERS = 4096  # how far into a file to look for frontmatter
# A file that opens with "---", and has a line such as "type: Fact".
_TYPED_FRONTMATTER = r"(?s)\W*---.*\ntype:"
# A line such as `okf_version: "0.2"`, before the "---" that closes the frontmatter.
_DECLARED_VERSION = r"(?s)---(?:(?!\n---).)*?\nokf_version: *[\"']?(?P<version>[\d.]+)"


def find_bundle(start: str) -> str | None:
    """The nearest bundle in the folder `start` or above it, if there is one."""
    return next(bundles_above(start), None)


def bundles_above(start: str) -> Iterator[str]:
    """The bundles from `start` up to the root of its worktree, nearest first."""
    start = os.path.realpath(start)
    root = worktree_root(start)
    for folder in _folders_up_from(start, root):
        for name in BUNDLE_NAMES:
            candidate = os.path.join(folder, name)
            if not os.path.isdir(candidate):
                continue
            candidate = os.path.realpath(candidate)
            # A committed link must not lead us out of the repository.
            if is_inside(candidate, root or folder) and is_bundle(candidate):
                yield candidate


def _folders_up_from(folder: str, root: str | None) -> Iterator[str]:
    """`folder` and its parents, as far as `root`. Outside git, they stop short of the home."""
    home = None
    if not root:
        home = os.path.realpath(os.path.expanduser("~"))
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if folder == root or parent in (folder, home):
            return
        folder = parent


def resolve_bundle(given: str | None, start: str) -> str:
    """The bundle that a command means, from its argument or else from the folder it runs in."""
    if given is None:
        return _bundle_at_or_above(start)
    path = os.path.realpath(os.path.join(start, given))
    if not os.path.isdir(path):
        raise NoBundle(
            f"The bundle '{given}' is not a folder. Quote text of several words, "
            f"or create the bundle: {okf_command('init', given)}"
        )
    if not declared_version(path):
        # The argument may name the folder that holds the bundle, such as a repository.
        nearest = find_bundle(path)
        if nearest and os.path.dirname(nearest) == path:
            return nearest
    return path


def _bundle_at_or_above(start: str) -> str:
    if nearest := find_bundle(start):
        return nearest
    if declared_version(start):
        return os.path.realpath(start)
    raise NoBundle(
        f"There is no bundle here. Run /okf-init, or create an empty one: {okf_command('init')}"
    )


def is_bundle(folder: str) -> bool:
    """Whether `folder` holds an index, a log, our settings or a concept. Its name is not enough."""
    if any(os.path.isfile(os.path.join(folder, marker)) for marker in _MARKERS):
        return True
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.endswith(".md") and _has_type(os.path.join(parent, name)):
                return True
    return False


def _has_type(file: str) -> bool:
    head = read_any_text(file, _HEAD_CHARACTERS)
    return bool(re.match(_TYPED_FRONTMATTER, head))


def declared_version(bundle: str) -> str | None:
    """The version of OKF that the bundle's index.md declares, if it declares one."""
    head = read_any_text(os.path.join(bundle, "index.md"), _HEAD_CHARACTERS)
    if match := re.match(_DECLARED_VERSION, head):
        return match["version"]
    return None
