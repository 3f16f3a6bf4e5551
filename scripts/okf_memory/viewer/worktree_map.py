"""The links that a page can follow, and the places where its refs are not the whole answer."""

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypedDict

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.guest_tree import tracked_files
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.format.refs import comparable_form, folders_above
from okf_memory.locations import is_inside, relative_path
from okf_memory.secrets.redaction import redact_data
from okf_memory.store.bundle import Bundle
from okf_memory.store.discovery import bundles_in

# How `git ls-files --stage` starts the entry of a link and of a submodule.
_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"


class Link(NamedTuple):
    """The page's script gets this and `UnsurePlace` as arrays."""

    path: str
    target: str  # from the root, with no link left in it


class UnsurePlace(NamedTuple):
    """A file or folder that a rule may govern without the page's knowing."""

    path: str
    sure_names: list[str]  # what lies directly in it, and is not in doubt


class WorktreeMap(TypedDict):
    """It names only what git tracks."""

    links: list[Link]
    linked_folders: list[str]  # those at or below a target, as a glob may reach them by the link
    unsure: list[UnsurePlace]


_UNSURE_EVERYWHERE: WorktreeMap = {
    "links": [],
    "linked_folders": [],
    "unsure": [UnsurePlace(".", [])],
}


def map_worktree(checked: list[Bundle], secrets: list[str]) -> WorktreeMap:
    """The map for a page that shows the rules of the `checked` bundles, or says it does not."""
    if not checked or not checked[0].code.in_git or checked[0].code.git_fault:
        return _UNSURE_EVERYWHERE
    found = _links_and_unsure_places(checked[0].code, {bundle.path for bundle in checked})
    # A path with a secret blanked in it would never match.
    if redact_data(found, bundles=(), known=secrets) is not found:
        return _UNSURE_EVERYWHERE
    return found


def _links_and_unsure_places(code: CodeTree, checked: Collection[str]) -> WorktreeMap:
    untracked = code.untracked()
    files = tracked_files(code.root, code.index_mark)
    tracked = _with_folders(files)
    ignored = code.ask_git("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
    tracked_links = _tracked_with_mode(code, _LINK_MODE)
    modified = code.ask_git("ls-files", "--modified")  # A file may have become a link.

    unsure = _tracked_with_mode(code, _SUBMODULE_MODE)  # It may have rules of its own.
    unsure |= _folders_with_other_bundle(code, tracked | _with_folders(untracked), checked)
    links = []
    for path in sorted({*tracked_links, *modified, *untracked, *ignored}):
        file = os.path.join(code.root, path)
        if not os.path.islink(file):
            if path in tracked_links:  # On Windows, git checks a link out as a plain file.
                unsure.add(path)
            continue
        real_path = os.path.realpath(file)
        target = relative_path(real_path, code.root)
        if path in tracked and target in tracked:
            links.append(Link(comparable_form(path), comparable_form(target)))
        elif path in tracked or is_inside(real_path, code.root):
            unsure.add(path)
    return {
        "links": links,
        "linked_folders": _at_or_below_targets(tracked - files, links),
        "unsure": _as_tracked_places(unsure, tracked),
    }


def _at_or_below_targets(folders: set[str], links: list[Link]) -> list[str]:
    targets = {link.target for link in links}
    found = []
    for folder in sorted(map(comparable_form, folders)):
        if targets.intersection([".", *folders_above(folder), folder]):
            found.append(folder)
    return found


def _with_folders(paths: Iterable[str]) -> set[str]:
    """The paths and every folder above them, the root too."""
    places = {".", *paths}
    for folder in {path.rpartition("/")[0] for path in places} - {""}:
        places.update(folders_above(f"{folder}/"))
    return places


def _tracked_with_mode(code: CodeTree, mode: str) -> set[str]:
    entries = code.ask_git("ls-files", "--stage")
    return {entry.partition("\t")[2] for entry in entries if entry.startswith(mode)}


def _folders_with_other_bundle(
    code: CodeTree, places: set[str], checked: Collection[str]
) -> set[str]:
    """A bundle governs the files below its folder even if it is a sample, or is not checked out."""
    folders = set()
    for place in places:
        folder, _, name = place.rpartition("/")
        if name not in BUNDLE_NAMES:
            continue
        bundles = bundles_in(os.path.join(code.root, folder), code.root)
        is_absent = not os.path.lexists(os.path.join(code.root, place))
        if is_absent or any(bundle not in checked for bundle in bundles):
            folders.add(folder or ".")
    return folders


def _as_tracked_places(paths: set[str], tracked: set[str]) -> list[UnsurePlace]:
    """An untracked path goes as the tracked folder around it, less what git tracks in there."""
    places = [UnsurePlace(comparable_form(path), []) for path in paths & tracked]
    names_by_folder: dict[str, list[str]] = {}
    for path in paths - tracked:
        around = [folder for folder in [".", *folders_above(path)] if folder in tracked]
        names_by_folder[around[-1]] = []
    for path in tracked - {"."}:
        folder, _, name = path.rpartition("/")
        names = names_by_folder.get(folder or ".")
        if names is not None:
            names.append(comparable_form(name))
    for folder, names in names_by_folder.items():
        places.append(UnsurePlace(comparable_form(folder), sorted(names)))
    return sorted(places)
