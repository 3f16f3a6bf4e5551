"""Finding the project's bundle, from an argument or from the folder in which a command runs."""

import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress

from okf_memory.disk.files import read_any_text
from okf_memory.disk.fingerprints import fingerprint_of
from okf_memory.errors import NoBundle
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.git.worktrees import may_be_sparse, worktree_root
from okf_memory.locations import cache_folder, is_inside, okf_command

OWN_FOLDER = ".okf-memory"  # within a bundle, for our bookkeeping and settings
_MARKERS = ("index.md", "log.md", f"{OWN_FOLDER}/settings.json")
_HEAD_CHARACTERS = 4096  # how far into a file to look for frontmatter
# A file that opens with "---", and has a line such as "type: Fact".
_TYPED_FRONTMATTER = r"(?s)\W*---.*\ntype:"
# A line such as `okf_version: "0.2"`, before the "---" that closes the frontmatter.
_DECLARED_VERSION = r"(?s)---(?:(?!\n---).)*?\nokf_version: *[\"']?(?P<version>[\d.]+)"
# How left_out.py names its copy of a bundle, and the file beside it that has the bundle's path.
COPY_SUFFIX = ".left-out"
ORIGIN_SUFFIX = ".origin"


def find_bundle(start: str) -> str | None:
    """The nearest bundle in the folder `start` or above it, if there is one."""
    return next(bundles_above(start), None)


def bundles_above(start: str) -> Iterator[str]:
    """The bundles from `start` up to the root of its worktree, nearest first."""
    start = os.path.realpath(start)
    root = worktree_root(start)
    for folder in _folders_up_from(start, root):
        yield from bundles_in(folder, root or folder)


def bundles_in(folder: str, root: str) -> list[str]:
    """The bundles that `folder` itself holds. A committed link must not lead out of `root`."""
    paths = [os.path.join(folder, name) for name in BUNDLE_NAMES]
    candidates = [os.path.realpath(path) for path in paths if os.path.isdir(path)]
    return [path for path in candidates if is_inside(path, root) and is_bundle(path)]


def repository_bundles(root: str, *, afresh: bool = False) -> list[str]:
    """The root's bundles and its packages', as paths from `root`, outermost first.

    Git is asked only when something has changed that may have brought or removed one.
    """
    known, watched = known_bundles(root)
    is_current = watched and all(change_mark(path) == mark for path, mark in watched.items())
    if is_current and not afresh:
        return known
    from okf_memory.store.package_search import search_for_bundles  # it runs git

    found = search_for_bundles(root, afresh=afresh)
    if found is None:
        return known
    return found


def notice_bundle(root: str, folder: str) -> None:
    """Have the bundles listed again if `folder`, a bundle's path from `root`, is a new one."""
    known, _ = known_bundles(root)
    if folder not in known:
        with suppress(OSError):
            os.remove(bundle_list_file(root))


def bundle_list_file(root: str) -> str:
    """The cache's file with `root`, its bundles, and the change marks of what decided them."""
    return os.path.join(cache_folder(), "worktrees", f"{zlib.crc32(os.fsencode(root)):08x}-1.json")


def change_mark(path: str) -> int:
    """A number that changes when the file does, or the names in the folder. 0 if it is missing."""
    try:
        return fingerprint_of(os.stat(path))
    except OSError:
        return 0


def known_bundles(root: str) -> tuple[list[str], dict[str, int]]:
    """The bundles that were last found, and the change marks that files had then."""
    with suppress(OSError, ValueError, TypeError):  # missing or damaged
        with open(bundle_list_file(root), "rb") as file:
            listed_root, bundles, watched = json.loads(file.read().decode())
        if listed_root == root:
            return list(bundles), dict(watched)
    return [], {}


def advice_if_sparse(start: str) -> str:
    """Sentences on a bundle above `start` that a sparse checkout leaves files out of, if any."""
    start = os.path.realpath(start)
    root = worktree_root(start)
    if root is None or not may_be_sparse(root):
        return ""
    from okf_memory.store.left_out import advice_on_left_out

    return advice_on_left_out(start, root)


def place_in_repository(bundle: str) -> str:
    """The bundle's own path or, for a copy of files that are not checked out, where they belong."""
    if bundle.endswith(COPY_SUFFIX) and is_inside(bundle, os.path.realpath(cache_folder())):
        with open(bundle + ORIGIN_SUFFIX, "rb") as file:
            return os.fsdecode(file.read())
    return bundle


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
    if advice := advice_if_sparse(start):
        raise NoBundle(advice)
    raise NoBundle(
        f"There is no bundle here. Run /okf-init, or create an empty one: {okf_command('init')}"
    )


def is_bundle(folder: str) -> bool:
    """Whether `folder` holds an index, a log, our settings or a concept. Its name is not enough."""
    if any(os.path.isfile(os.path.join(folder, marker)) for marker in _MARKERS):
        return True
    if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
        return True  # It may have holds, and whoever opens it says that it cannot be read.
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
