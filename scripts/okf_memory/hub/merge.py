"""Merging this machine's files ("ours") with the hub's ("theirs"), so that no text is lost."""

import posixpath
import re
from typing import NamedTuple

from okf_memory.format.concept import is_markdown
from okf_memory.format.text import short_hash
from okf_memory.hub.changes import Files
from okf_memory.hub.merge_generated import is_generated, merge_generated, tidy_indexes, tidy_log
from okf_memory.hub.merge_lines import Conflict
from okf_memory.hub.merge_text import merge_note, pick_changed
from okf_memory.hub.moves import follow_moves
from okf_memory.locations import fold_name

_CONFLICT_MARK = r"-conflict-[0-9a-f]{8}(?=(\.[^./]*)?$)"
_DEPRECATED = rb"(?m)^status: *deprecated\s"
_MOST_STEM_BYTES = 220  # so that the name of a copy still fits a file system


class Merge(NamedTuple):
    files: Files
    notices: list[str]  # what was settled in a way that the person may not expect


def merge_files(folder: str, base: Files, ours: Files, theirs: Files, outdated: set[str]) -> Merge:
    """`base` is what both sides began with, and `folder` is the scope that holds `ours`.

    Our files at the `outdated` paths give way to whatever the hub has there.
    """
    merge = Merge({}, [])
    current = {path: content for path, content in ours.items() if path not in outdated}
    moved_base, moved_ours, moved_theirs = follow_moves(base, current, theirs, merge.notices)
    for path in sorted(moved_ours.keys() | moved_theirs.keys()):
        _merge_file(merge, path, moved_base.get(path), moved_ours.get(path), moved_theirs.get(path))
    files = _without_clashing_names(merge, theirs)
    tidy_log(files, base, current, theirs)
    if files not in (ours, theirs):
        tidy_indexes(folder, files, ours, theirs)
    return Merge(files, merge.notices)


def conflict_copies(files: Files) -> dict[str, str]:
    """For each copy that a conflict has left and nobody has retired, its original's path."""
    originals = {}
    for path in sorted(files):
        original = re.sub(_CONFLICT_MARK, "", path)
        if original != path and not re.search(_DEPRECATED, files[path]):
            originals[path] = original
    return originals


def _merge_file(
    merge: Merge, path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> None:
    try:
        content = pick_changed(base, ours, theirs)
    except Conflict:
        if ours is None or theirs is None:
            content = ours or theirs
            if content and not is_generated(path):
                merge.notices.append(
                    f"{path} was deleted on one machine and edited on another, so it stays."
                )
        else:
            try:
                content = _merge_contents(path, base, ours, theirs)
            except (Conflict, UnicodeDecodeError):
                content = theirs
                copy = _conflict_path(path, ours)
                merge.files[copy] = ours
                merge.notices.append(f"This machine's text of {path} is now in {copy}.")
    if content is not None:
        merge.files[path] = content


def _merge_contents(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> bytes:
    errors = "strict"
    if is_generated(path):
        errors = "surrogateescape"  # It must merge, whatever has been typed into it.
    base_text = None
    if base is not None:
        base_text = base.decode(errors=errors)
    texts = base_text, ours.decode(errors=errors), theirs.decode(errors=errors)
    if is_generated(path):
        return merge_generated(path, *texts).encode(errors=errors)
    if is_markdown(path):
        return merge_note(*texts).encode()
    raise Conflict


def _conflict_path(path: str, content: bytes) -> str:
    folder, name = posixpath.split(path)
    stem, extension = posixpath.splitext(name)
    stem = stem.encode()[:_MOST_STEM_BYTES].decode(errors="ignore")
    return posixpath.join(folder, f"{stem}-conflict-{short_hash(content)[:8]}{extension}")


def _without_clashing_names(merge: Merge, theirs: Files) -> Files:
    """The files, under names that stay apart on a disk that ignores case. The hub's names win."""
    files: Files = {}
    spellings: dict[str, str] = {}  # of each file and folder so far, by its folded name
    for path in sorted(merge.files, key=lambda path: (path not in theirs, path)):
        content = merge.files[path]
        *folder_names, name = path.split("/")
        folder = ""
        for folder_name in folder_names:
            folder = posixpath.join(folder, folder_name)
            if spellings.get(fold_name(folder)) in files:
                folder += "-folder"
            folder = spellings.setdefault(fold_name(folder), folder)
        new_path = posixpath.join(folder, name)
        if twin := spellings.get(fold_name(new_path)):
            if files.get(twin) == content:
                continue
            if is_generated(twin) and twin in files:
                files[twin] = _merge_contents(twin, None, content, files[twin])
                continue
            new_path = _conflict_path(twin, content)
        if new_path != path and not is_generated(path):
            merge.notices.append(f"{path} is now {new_path}, as its name clashed with another.")
        spellings[fold_name(new_path)] = new_path
        files[new_path] = content
    return files
