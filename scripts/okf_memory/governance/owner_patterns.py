"""Refs in the syntax of CODEOWNERS, which has `*`, `**` and `?`, but no braces, brackets or `!`."""

import re
import string
from fnmatch import fnmatchcase
from itertools import product
from math import prod

from okf_memory import limits
from okf_memory.format.refs import Ref, folders_above

_BRACKETS = r"(\[!?+.[^\]]*\])"  # as fnmatch reads them: a `]` that comes first is a member
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-."
_SPECIAL_BESIDE_WILDCARDS = r"[\\ \[\]{}]"


class FileList:
    """The files that exist, and their folders."""

    def __init__(self, files: set[str]) -> None:
        self.files = files
        self.folders: set[str] = set()
        for path in files:
            self.folders.update(folders_above(path))
        self.names = {path.rpartition("/")[2] for path in files | self.folders}


def patterns_for(ref: Ref, existing: FileList) -> tuple[list[str], bool]:
    """Patterns that own no more than `ref` matches, and whether they own all that it does.

    If they do not, they still name each of its files that exists, where CODEOWNERS can.
    """
    globs, is_complete = _plain_globs(ref, existing)
    kept = [glob for glob in globs if _can_write(glob) and not _owns_more(glob, ref, existing)]
    patterns = [_glob_pattern(glob) for glob in kept]
    if not ref.is_glob and kept:
        return patterns, True
    # Unlike a ref, `a/**` does not own a file or a submodule that is named `a`.
    owned = [_as_ref(re.sub(r"/\*\*$", "/**/*", glob)) for glob in kept]
    missed = []
    for path in existing.files:
        if ref.matches(path) and not any(each.matches(path) for each in owned):
            missed.append(path)
    places = {_largest_held_place(path, ref) for path in missed}
    patterns += [_literal_pattern(path) for path in sorted(places) if _can_write(path)]
    return patterns, is_complete and kept == globs and not missed


def _literal_pattern(path: str) -> str:
    return re.sub(r"[*?]", r"\\\g<0>", _glob_pattern(path))


def _glob_pattern(glob: str) -> str:
    if glob == ".":
        return "*"
    return "/" + re.sub(_SPECIAL_BESIDE_WILDCARDS, r"\\\g<0>", glob)


def _can_write(path: str) -> bool:
    """A `#` starts a comment, and GitHub has no way to escape it."""
    return path.isprintable() and "#" not in path


def _plain_globs(ref: Ref, existing: FileList) -> tuple[list[str], bool]:
    """The ref spelled out with only `*`, `**` and `?`, and whether all of it could be."""
    if not ref.is_glob:
        return [ref.pattern], True
    alternatives = ref.without_braces()
    is_complete = bool(alternatives)
    globs = []
    for alternative in alternatives:
        choices = [_spell_out(part, existing) for part in alternative.split("/")]
        if 0 < prod(map(len, choices)) <= limits.REF_EXPANSIONS:
            globs += ["/".join(parts) for parts in product(*choices)]
        else:
            is_complete = False
    # A choice such as `a//b` or `.` matches nothing, but GitHub might tidy it into one that does.
    return [glob for glob in globs if {"", "."}.isdisjoint(glob.split("/"))], is_complete


def _spell_out(part: str, existing: FileList) -> list[str]:
    """One part of a path, once for each character in its brackets. Empty if that cannot be done."""
    if part == "**":
        return [part]
    is_name = not _has_wildcard(part)
    if is_name and part in existing.names:
        return [part]  # such as the route `[id]`
    choices = []
    for piece in re.split(_BRACKETS, re.sub(r"\*+", "*", part)):
        if not re.fullmatch(_BRACKETS, piece):
            choices.append([piece])
        elif piece.startswith("[!") or not piece.isascii():
            return []
        else:
            choices.append([each for each in _NAME_CHARACTERS if fnmatchcase(each, piece)])
    if prod(map(len, choices)) > limits.REF_EXPANSIONS:
        return []
    spellings = ["".join(pieces) for pieces in product(*choices)]
    if is_name and part not in spellings:
        spellings.insert(0, part)  # the brackets may be in the name of a file yet to be made
    return spellings


def _owns_more(glob: str, ref: Ref, existing: FileList) -> bool:
    """Whether a line for `glob` would take files from their owners that `ref` does not match."""
    if glob in existing.files and not _has_wildcard(glob):
        return not ref.matches(glob)
    as_ref = _as_ref(glob)
    # A line with no owner could take an exclusion out, but would leave it with no owner at all.
    if any(_may_share_files(as_ref, exclusion) for exclusion in ref.exclusions):
        return True
    # Unlike a ref, `test_*` also owns all that is in a folder of such a name. Only `*` does not.
    last_part = glob.rpartition("/")[2]
    if last_part in ("*", "**") or not _has_wildcard(last_part):
        return False
    folders = tuple(f"{folder}/" for folder in existing.folders if as_ref.matches(folder))
    return any(path.startswith(folders) and not ref.matches(path) for path in existing.files)


def _may_share_files(ref: Ref, exclusion: Ref) -> bool:
    if ref.is_glob:
        return ref.may_overlap(exclusion)
    return exclusion.matches(ref.pattern) or exclusion.may_match_in(ref.pattern)


def _as_ref(glob: str) -> Ref:
    """The ref that matches what a plain glob does. Its brackets stand for themselves."""
    return Ref(glob.replace("[", "[[]"), "")


def _largest_held_place(path: str, ref: Ref) -> str:
    """The highest folder above `path` of which `ref` holds all, or else `path`."""
    for folder in folders_above(path):
        is_named = any(_names_folder(glob, folder) for glob in ref.without_braces())
        if is_named and not any(exclusion.may_match_in(folder) for exclusion in ref.exclusions):
            return folder
    return path


def _names_folder(glob: str, folder: str) -> bool:
    """Whether `glob` matches `folder` in a way that takes in all that is below it."""
    last_part = glob.rpartition("/")[2]
    takes_contents = last_part == "**" or not _has_wildcard(last_part)
    return takes_contents and Ref(glob, "").matches(folder)


def _has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text
