"""Finding the project's bundle, from an argument or from the folder in which a command runs."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress

from okf_memory.disk.fingerprints import fingerprint_of
from okf_memory.errors import NoBundle
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.git.worktrees import is_linked_worktree, may_be_sparse, worktree_root
from okf_memory.locations import cache_folder, is_inside, okf_command
from okf_memory.store.bundle_signs import declared_version, is_bundle, is_declared_bundle

# How the cache's copy of a bundle is named, and the file beside it that has the bundle's path.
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
        held = bundles_in(folder, root or folder)
        yield from held
        if folder == root and not held and is_declared_bundle(root):
            yield root  # The whole repository is the bundle.


def is_whole_repository(bundle: str) -> bool:
    return os.path.lexists(os.path.join(bundle, ".git"))


def bundles_in(folder: str, root: str) -> list[str]:
    """The bundles that `folder` itself holds. A committed link must not lead out of `root`."""
    return [path for path in _candidates_in(folder) if is_inside(path, root) and is_bundle(path)]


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


def far_rules_folder(root: str) -> str:
    """The cache's folder for the notes of far_rules.py. Most repositories have none."""
    return bundle_list_file(root).removesuffix(".json")


def package_of(folder: str) -> str:
    """The package whose bundle is at `folder`, from the root. Empty if it is no package's."""
    package, _, name = folder.rpartition("/")
    if name in BUNDLE_NAMES:
        return package
    return ""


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


def advice_if_unmerged(start: str) -> str:
    """Sentences on a bundle above `start` that only the main checkout has, if any."""
    start = os.path.realpath(start)
    root = worktree_root(start)
    if root is None or not is_linked_worktree(root):
        return ""
    from okf_memory.store.main_checkout import advice_on_unmerged

    return advice_on_unmerged(start, root)


def advice_if_elsewhere(start: str) -> str:
    """Sentences on a bundle above `start` that the repository has and this worktree lacks."""
    return advice_if_sparse(start) or advice_if_unmerged(start)


def place_in_repository(bundle: str) -> str:
    """The bundle's own path or, for a copy of files that are not checked out, where they belong."""
    if bundle.endswith(COPY_SUFFIX) and is_inside(bundle, os.path.realpath(cache_folder())):
        with open(bundle + ORIGIN_SUFFIX, "rb") as file:
            return os.fsdecode(file.read())
    return bundle


def _candidates_in(folder: str) -> list[str]:
    """The real paths of the subfolders that have a bundle's name, the likeliest first."""
    paths = [os.path.join(folder, name) for name in BUNDLE_NAMES]
    candidates = [os.path.realpath(path) for path in paths if os.path.isdir(path)]
    if len(candidates) > 1:
        # A page that gains a `type` must not make a help centre displace the bundle beside it.
        candidates.sort(key=is_declared_bundle, reverse=True)
    return candidates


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
            f"The bundle '{given}' is not a folder. A last extra word is taken for the bundle. "
            "Quote text of several words, and give one id at a time. "
            f"If you did mean a new bundle: {okf_command('init', given)}"
        )
    if not is_declared_bundle(path):
        # The argument may name the folder that holds the bundle, such as a repository.
        nearest = find_bundle(path)
        if nearest and os.path.dirname(nearest) == path:
            return nearest
    return path


def _bundle_at_or_above(start: str) -> str:
    nearest = find_bundle(start)
    if nearest and not is_whole_repository(nearest):
        return nearest
    if declared_version(start):
        return os.path.realpath(start)
    if nearest:
        return nearest
    if advice := advice_if_elsewhere(start):
        raise NoBundle(advice)
    raise NoBundle(
        f"There is no bundle here. Run /okf-init, or create an empty one: {okf_command('init')}"
    )
