"""The folders of a large worktree before a shell command, and the files that were gone or new.

A file's times do not tell when it was removed, or moved along with its folder. Either changes a
folder, so the survey is kept, and git is asked again only about the folders that have changed.
"""

import os
from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.disk.fingerprints import fingerprint_of, is_settled
from okf_memory.format.refs import folders_above
from okf_memory.git.run import git_paths
from okf_memory.hooks.shell_changed_files import differing_files
from okf_memory.hooks.shell_places import EVERYWHERE, few_places, lies_in
from okf_memory.store.discovery import change_mark

_MEMO_KEY = "survey"
_LOOK_AGAIN = -1  # in place of the change mark of a folder that has only just changed


class Survey(NamedTuple):
    inodes: dict[str, int]  # of each folder
    differing: list[str]  # from HEAD. A file that was only written in place may be left out.


def survey_of(tree: CodeTree, places: list[str]) -> Survey:
    """The survey of at least `places`, as they are now."""
    inputs = [tree.index_mark, places]
    inodes: dict[str, int]
    marks: dict[str, int]
    known_inputs, marks, inodes, differing = tree.memo.get(_MEMO_KEY) or (None, {}, {}, [])
    within = places
    if known_inputs == inputs:
        changed = {each for each in marks if change_mark(f"{tree.root}/{each}") != marks[each]}
        if not changed:
            return Survey(inodes, differing)
        if few_places(changed) != EVERYWHERE:
            within = few_places(changed)
    if within == places:
        differing = []
    differing = [path for path in differing if not lies_in(path, within)]
    differing += differing_files(tree, within)
    marks = {}
    inodes = {}
    for folder in _folders_of(tree, places, differing):
        marks[folder], inodes[folder] = _mark_and_inode(os.path.join(tree.root, folder))
    tree.memo.put(_MEMO_KEY, [inputs, marks, inodes, differing])
    return Survey(inodes, differing)


def _folders_of(tree: CodeTree, places: list[str], differing: list[str]) -> set[str]:
    """The folders in and above `places` that have files which git sees."""
    folders = {"."}
    committed = git_paths(tree.root, "ls-tree", "-r", "-d", "--name-only", "HEAD")
    # A file whose name has some text may be in any folder.
    if not any(place.startswith("*") for place in places):
        committed = [folder for folder in committed if lies_in(folder, places)]
    for path in places + differing:
        folders.update(folders_above(path))
    return folders.union(committed)


def _mark_and_inode(folder: str) -> tuple[int, int]:
    try:
        status = os.stat(folder)
    except OSError:
        return 0, 0
    if is_settled(status):
        return fingerprint_of(status), status.st_ino
    return _LOOK_AGAIN, status.st_ino
