"""Refs: the paths, folders, globs and definitions that `code_refs` names."""

import posixpath
import re
import sys
import unicodedata
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from okf_memory import limits

# Their usual file systems open `SRC/a.py` for `src/a.py`, so a hold must match both.
FOLDS_CASE = sys.platform in ("darwin", "win32")

# A file and a place in it: `a.py#L10-L20`, `a.py:10-20` or `a.py#Class.method`.
_FILE_AND_PLACE = r"(?P<file>.*\.\w+)(?:#L\d+(?:-L?\d+)?|:\d+(?:-\d+)?|#(?P<symbol>[\w.]+))"
_GLOB_SIGN = r"[*?\[{]"
_ABSOLUTE_PATH = r"/|~/|[A-Za-z]:/"

# A pattern split at its slashes, such as ["src", "**", "*.py"].
_Glob = list[str]


class Ref(NamedTuple):
    pattern: str  # from the repository root; "." is all of it
    symbol: str  # the definition after `#`, if any

    @property
    def is_glob(self) -> bool:
        return _has_glob_sign(self.pattern)

    @property
    def fixed_folder(self) -> str:
        """The path that holds every match: `src/api` for both `src/api/*.py` and `src/api`."""
        if not self.is_glob:
            return self.pattern
        before_first_sign = re.split(_GLOB_SIGN, self.pattern)[0]
        folder, _, _ = before_first_sign.rpartition("/")
        return folder or "."

    def matches(self, path: str) -> bool:
        """Whether the ref names `path`, or a folder above it."""
        pattern = _comparable_form(self.pattern)
        path = _comparable_form(path)
        if pattern in (path, ".") or path.startswith(pattern + "/"):
            return True
        if not self.is_glob:
            return False
        segments = path.split("/")
        return any(_glob_matches(glob, segments) for glob in _expand_braces(pattern))

    def lies_in(self, folder: str) -> bool:
        """Whether the ref names something inside `folder`, or is a glob that can match there."""
        pattern = _comparable_form(self.pattern)
        folder = _comparable_form(folder)
        if folder == "." or pattern.startswith(folder + "/"):
            return True
        if not self.is_glob:
            return False
        segments = folder.split("/")
        return any(_can_match_inside(glob, segments) for glob in _expand_braces(pattern))


@lru_cache(maxsize=4096)
def parse_ref(text: str) -> Ref:
    """The ref that an item of `code_refs` means. Line numbers in it are dropped."""
    path = text.strip().replace("\\", "/")
    symbol = ""
    may_name_place = "#" in path or ":" in path
    if may_name_place and (match := re.fullmatch(_FILE_AND_PLACE, path)):
        path = match["file"]
        symbol = match["symbol"] or ""
    # `apps/*/` means all that is in those folders, and normpath would drop its last slash.
    if path.endswith("/") and any(sign in path for sign in "*?{"):
        path += "**"
    return Ref(posixpath.normpath(path.lstrip("/")), symbol)


def ref_fault(text: str) -> str | None:
    """Why `text` is not an acceptable ref, worded to follow the ref. None if it is one."""
    path = text.strip().replace("\\", "/")
    if len(path) > limits.REF_CHARACTERS:
        return f"is over the limit of {limits.REF_CHARACTERS} characters"
    globs = _expand_braces(path)
    if not globs:
        return f"expands past the limit of {limits.REF_EXPANSIONS} patterns"
    if re.match(_ABSOLUTE_PATH, path) or any(".." in glob for glob in globs):
        return "must be relative to the repository root, without '..'"
    if not path or not path.isprintable():
        return "is empty or holds a control character"
    return None


def folders_above(path: str) -> list[str]:
    """The folders that hold `path`: `a` and `a/b`, for both `a/b/c` and `a/b/`."""
    return [path[:offset] for offset, character in enumerate(path) if character == "/"]


def _has_glob_sign(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text or "{" in text


def _comparable_form(path: str) -> str:
    """One spelling for all the paths that open the same file on this system."""
    if not path.isascii():
        path = unicodedata.normalize("NFC", path)
    if FOLDS_CASE:
        return path.lower()
    return path


@lru_cache(maxsize=4096)
def _expand_braces(pattern: str) -> list[_Glob]:
    """The pattern itself and each alternative in its braces. Past a limit, the list is empty."""
    if len(pattern) > limits.REF_CHARACTERS:
        return []
    patterns = [pattern]
    if "{" in pattern:
        import bracex  # deferred: every hook loads this module, and few refs have braces

        try:
            patterns += bracex.expand(pattern, limit=limits.REF_EXPANSIONS)
        except (bracex.ExpansionLimitException, RecursionError):
            return []
    return [alternative.split("/") for alternative in patterns]


def _glob_matches(glob: _Glob, segments: list[str]) -> bool:
    """Whether `glob` matches the path of these segments, or names a folder above it."""
    # Each number of segments that the parts so far can match. Tracking them all at once means
    # that many `**` cannot make this backtrack.
    reached = {0}
    for part in glob:
        if part == "**":
            reached = set(range(min(reached), len(segments) + 1))
        else:
            reached = {
                position + 1
                for position in reached
                if position < len(segments) and _segment_matches(segments[position], part)
            }
        if not reached:
            return False
    # `**/migrations` covers all that is below such a folder, but `src/*` goes no deeper.
    last_part = glob[-1]
    may_name_folder = "*" not in last_part and "?" not in last_part
    return may_name_folder or len(segments) in reached


def _can_match_inside(glob: _Glob, folder_segments: list[str]) -> bool:
    """Whether `glob` can match some path inside the folder of these segments."""
    for segment, part in zip(folder_segments, glob, strict=False):
        if part == "**":
            return True
        if not _segment_matches(segment, part):
            return False
    return len(glob) > len(folder_segments)


def _segment_matches(segment: str, part: str) -> bool:
    if segment == part:
        return True
    # fnmatch would compile a regular expression even for a plain name.
    return _has_glob_sign(part) and fnmatchcase(segment, part)
