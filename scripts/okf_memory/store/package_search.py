"""Asking git which bundles a repository has. `discovery.repository_bundles` keeps the answer."""

import json
import os
import posixpath
import re
from contextlib import suppress

from okf_memory.codebase.path_kinds import may_have_own_bundle
from okf_memory.disk.files import replace_file
from okf_memory.errors import CannotRun
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.format.refs import is_exclusion, parse_ref
from okf_memory.git.run import TRACKED_AND_UNTRACKED, git_bytes
from okf_memory.git.worktrees import git_folder, worktree_root
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.database import prepare_folder
from okf_memory.store.discovery import bundle_list_file, bundles_in, change_mark, known_bundles
from okf_memory.store.settings import SETTINGS, bundle_settings

# A bundle's name as one part of a path in git's listing. It ends the path if it is a link.
_BUNDLE_NAME = rf"/(?:{'|'.join(map(re.escape, BUNDLE_NAMES))})(?=[/\0])".encode()
# Versions 2 and 3 of git's index spell each path out. Version 4 abbreviates them.
_PLAIN_INDEX_HEADERS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")


def search_for_bundles(root: str, *, afresh: bool) -> list[str] | None:
    """The bundles of the worktree at `root`, from there, outermost first. None if git fails."""
    at_root = bundles_in(root, root)
    choices = _choices_in(at_root)
    # Taken before the listing, so that a change during it brings another.
    watched = {path: change_mark(path) for path in _files_that_decide(root, at_root)}
    if not afresh and _still_has_no_packages(root, watched):
        found = [relative_path(bundle, root) for bundle in at_root]
        _keep(root, found, watched)
        return found
    listing = git_bytes(root, "ls-files", "-z", *TRACKED_AND_UNTRACKED)
    if listing is None:
        return None
    packages = [each for each in _folders_with_bundle_name(listing) if _is_wanted(each, choices)]
    bundles = list(at_root)
    for package in packages:
        for bundle in bundles_in(os.path.join(root, package), root):
            is_part_of_another = any(is_inside(bundle, other) for other in bundles)
            if not is_part_of_another and worktree_root(bundle) == root:
                bundles.append(bundle)
    for folder in _folders_around(root, packages):
        watched[folder] = change_mark(folder)
    found = [relative_path(bundle, root) for bundle in bundles]
    _keep(root, found, watched)
    return found


def _still_has_no_packages(root: str, watched: dict[str, int]) -> bool:
    """Whether only git's index has changed since a search found none, and it names none either.

    That spares an ordinary repository a run of git, and a walk, after every commit.
    """
    known, watched_before = known_bundles(root)
    index, *other_files = watched
    if watched_before.keys() != watched.keys() or any("/" in folder for folder in known):
        return False
    if any(watched[file] != watched_before[file] for file in other_files):
        return False
    with suppress(OSError), open(index, "rb") as file:
        content = file.read()
        is_split = any(name.startswith("sharedindex") for name in os.listdir(git_folder(root)))
        has_whole_paths = content.startswith(_PLAIN_INDEX_HEADERS) and not is_split
        return has_whole_paths and not re.search(_BUNDLE_NAME, content)
    return False


def _is_wanted(package: str, choices: list[str]) -> bool:
    """Whether a bundle in the folder `package` is the project's. The last choice to match wins."""
    for choice in reversed(choices):
        if parse_ref(choice.removeprefix("!")).matches(package):
            return not is_exclusion(choice)
    return may_have_own_bundle(package)


def _choices_in(bundles_at_root: list[str]) -> list[str]:
    """The root bundle's setting: folders to take in and, after `!`, to leave out."""
    if not bundles_at_root:
        return []
    choices = bundle_settings(bundles_at_root[0]).get("packages", [])
    if not isinstance(choices, list) or not all(isinstance(each, str) for each in choices):
        raise CannotRun(
            f'"packages" in {SETTINGS} must be a list of folders, '
            'such as ["examples/shop", "!legacy"]. Mend it.'
        )
    return choices


def _folders_with_bundle_name(listing: bytes) -> list[str]:
    """The subfolders that hold something with a bundle's name, each after its parent."""
    folders = set()
    for name in re.finditer(_BUNDLE_NAME, listing):
        path_start = listing.rfind(b"\0", 0, name.start()) + 1
        folders.add(os.fsdecode(listing[path_start : name.start()]))
    return sorted(folders, key=lambda folder: folder.split("/"))


def _files_that_decide(root: str, bundles_at_root: list[str]) -> list[str]:
    """First git's index, which changes with any add, pull or checkout that brings a bundle."""
    files = [os.path.join(git_folder(root), "index"), os.path.join(root, ".gitignore")]
    return files + [os.path.join(bundle, SETTINGS) for bundle in bundles_at_root]


def _folders_around(root: str, packages: list[str]) -> list[str]:
    """The packages' parents and siblings, where a new bundle is likeliest before git knows it."""
    folders = []
    for parent in {posixpath.dirname(package) for package in packages} - {""}:
        with suppress(OSError), os.scandir(os.path.join(root, parent)) as entries:
            folders += [entry.path for entry in entries if entry.is_dir()]
        folders.append(os.path.join(root, parent))
    return folders


def _keep(root: str, bundles: list[str], watched: dict[str, int]) -> None:
    file = bundle_list_file(root)
    with suppress(OSError):  # then git is asked each time
        if not os.path.exists(file):
            prepare_folder(os.path.dirname(file))
        replace_file(file, json.dumps([root, bundles, watched]).encode())
