"""Refs: the paths, folders, globs and definitions that `code_refs` names.

An item that starts with `!` is an *exclusion*, which takes files out of the other refs. So a
concept's refs are read together, by `parse_refs`.
"""

import posixpath
import re
import sys
from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from okf_memory import limits

# Their usual file systems open `SRC/a.py` for `src/a.py`, so a hold must match both.
FOLDS_CASE = sys.platform in ("darwin", "win32")

# A file and a place in it: `a.py#L10-L20`, `a.py:10-20` or `a.py#Class.method`. A name may
# hold `$` or `#`, as in JavaScript, and `::`, `~`, `-`, `?`, `!` or `=`, as in C++, CSS or Ruby.
# A key in a data file may hold anything, as `package.json#dependencies.@types/node` does.
_FILE_AND_PLACE = (
    r"(?P<file>.*?\.\w+)(?:#L\d+(?:-L?\d+)?|:\d+(?:-\d+)?|#(?P<symbol>[\w.$#:~-]+[?!=]?"
    r"|(?:(?<=\.json#|\.toml#|\.yaml#)|(?<=\.jsonc#)|(?<=\.yml#)).*[^/]))"
)
_GLOB_SIGN = r"[*?\[{]"
_ABSOLUTE_PATH = r"/|~/|[A-Za-z]:/"
# The `src/api/` of `src/api/*.py`: folders whose names every reading of a ref leaves as they are.
_PLAIN_FOLDERS = r"(?:[A-Za-z0-9_-]+/)*"

# A pattern split at its slashes, such as ["src", "**", "*.py"].
_Glob = list[str]


class Ref(NamedTuple):
    pattern: str  # from the repository root; "." is all of it
    symbol: str  # the definition after `#`, if any
    exclusions: tuple["Ref", ...] = ()  # what is taken out of `pattern`
    area: str = ""  # the only folder in which it matches, if it is confined to a package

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

    def in_package(self, package: str) -> "Ref":
        """The ref as the bundle of `package` means it.

        `**/*.ts` and `.` name no place, so they stay within the package. Any other ref holds what
        it names, wherever that is.
        """
        if self.pattern == "." or self.pattern.startswith("**"):
            return self._replace(area=package)
        return self

    def leaves(self, package: str) -> bool:
        """Whether, in the bundle of `package`, the ref may match a file outside it."""
        return not self.in_package(package).area and not _is_within(self.fixed_folder, package)

    def without_braces(self) -> list[str]:
        """The pattern once for each choice in its braces. Past a limit, the list is empty."""
        globs = expand_braces(self.pattern)
        return ["/".join(glob) for glob in globs[1:] or globs]

    def alternatives(self) -> list["Ref"]:
        """A ref for each choice in the braces. Its exclusions have no braces either."""
        exclusions = tuple(each for whole in self.exclusions for each in whole.alternatives())
        patterns = map(posixpath.normpath, self.without_braces())
        return [Ref(pattern, self.symbol, exclusions, self.area) for pattern in patterns]

    def matches(self, path: str) -> bool:
        """Whether the ref names `path` or a folder above it, and no exclusion does."""
        if not self._names(path) or (self.area and not _is_within(path, self.area)):
            return False
        return not any(exclusion.matches(path) for exclusion in self.exclusions)

    def points_at_or_into(self, path: str) -> bool:
        """Whether the ref matches `path` or spells out a place below it, as in a submodule."""
        return self.matches(path) or self.pattern.startswith(f"{path}/")

    def includes(self, other: "Ref") -> bool:
        """Whether this pattern is sure to match every file that `other`'s does."""
        if self.pattern == other.pattern:
            return True
        folder = other.fixed_folder
        # A glob that matches a folder's name need not match the files in it.
        return self._names(folder) and self._names(f"{folder}/any/file")

    def may_overlap(self, other: "Ref") -> bool:
        """Whether some file might match both patterns."""
        folder = Ref(self.fixed_folder, "")
        other_folder = Ref(other.fixed_folder, "")
        return folder.includes(other_folder) or other_folder.includes(folder)

    def _names(self, path: str) -> bool:
        pattern = comparable_form(self.pattern)
        path = comparable_form(path)
        if pattern in (path, ".") or path.startswith(pattern + "/"):
            return True
        if not self.is_glob:
            return False
        segments = path.split("/")
        return any(_glob_matches(glob, segments) for glob in expand_braces(pattern))

    def may_match_in(self, folder: str) -> bool:
        """Whether the ref names something inside `folder`, or is a glob that can match there."""
        if self.area and not (_is_within(folder, self.area) or _is_within(self.area, folder)):
            return False
        if any(exclusion.includes(Ref(folder, "")) for exclusion in self.exclusions):
            return False
        pattern = comparable_form(self.pattern)
        folder = comparable_form(folder)
        if folder == "." or pattern.startswith(folder + "/"):
            return True
        if not self.is_glob:
            return False
        segments = folder.split("/")
        return any(_can_match_inside(glob, segments) for glob in expand_braces(pattern))


def parse_refs(texts: Sequence[str]) -> dict[str, Ref]:
    """The refs among a concept's `code_refs`, by their text, each with its exclusions.

    An exclusion that could take nothing out is read as a name, such as the folder `!archive`.
    """
    refs = {text: parse_ref(text) for text in texts if not is_exclusion(text)}
    if len(refs) == len(texts):
        return refs
    names = {}
    for position, text in enumerate(texts):
        if not is_exclusion(text) or ref_fault(text):
            continue
        exclusion = parse_ref(text.removeprefix("!"))
        overlapping = {key: ref for key, ref in refs.items() if ref.may_overlap(exclusion)}
        if not overlapping:
            names[text] = parse_ref(text)
        earlier = set(texts[:position])
        for key, ref in overlapping.items():
            puts_files_back = key not in earlier and _lies_within(ref, exclusion)
            if not puts_files_back:
                refs[key] = ref._replace(exclusions=(*ref.exclusions, exclusion))
    return refs | names


def is_exclusion(text: str) -> bool:
    return text.startswith("!")


def ref_for_path(path: str) -> str:
    """A path as an item of `code_refs`, where a `!` at the start needs `./` before it."""
    if is_exclusion(path):
        return f"./{path}"
    return path


def any_ref_matches(texts: Sequence[str], paths: Collection[str]) -> bool:
    """Whether a concept with these `code_refs` is bound to one of `paths`."""
    return any(ref.matches(path) for ref in parse_refs(texts).values() for path in paths)


def quick_test_for(paths: Collection[str]) -> Callable[[Sequence[str]], bool]:
    """A test of `code_refs` that parses none. It fails only if no ref matches one of `paths`."""
    leading_folders = re.compile(_PLAIN_FOLDERS)
    places = {""}
    for path in paths:
        folded = comparable_form(path).lower()
        places.update(f"{place}/" for place in [*folders_above(folded), folded])

    def may_match(texts: Sequence[str]) -> bool:
        for text in texts:
            folders = leading_folders.match(text)
            if folders is None or folders[0].lower() in places or ".." in text:
                return True
        return False

    return may_match


def _lies_within(ref: Ref, exclusion: Ref) -> bool:
    names_excluded_file = not ref.is_glob and exclusion.matches(ref.pattern)
    return names_excluded_file or exclusion.includes(ref)


@lru_cache(maxsize=4096)
def parse_ref(text: str) -> Ref:
    """The ref that one path or glob means. Line numbers in it are dropped."""
    path = text.strip().replace("\\", "/")
    # A letter that could not be decoded, as in a file saved as Latin-1, stands for any such.
    path = path.replace("\ufffd", "[! -~]")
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
    path = text.removeprefix("!").strip().replace("\\", "/")
    if len(path) > limits.REF_CHARACTERS:
        return f"is over the limit of {limits.REF_CHARACTERS} characters"
    globs = expand_braces(path)
    if not globs:
        return f"expands past the limit of {limits.REF_EXPANSIONS} patterns"
    if re.match(_ABSOLUTE_PATH, path) or any(".." in glob for glob in globs):
        return "must be relative to the repository root, without '..'"
    if not path or not path.isprintable():
        return "is empty or holds a control character"
    if is_exclusion(text) and re.fullmatch(_FILE_AND_PLACE, path):
        return "excludes a part of a file, and only whole files can be excluded"
    return None


def folders_above(path: str) -> list[str]:
    """The folders that hold `path`: `a` and `a/b`, for both `a/b/c` and `a/b/`."""
    return [path[:offset] for offset, character in enumerate(path) if character == "/"]


def is_at_or_below(path: str, place: str) -> bool:
    """Whether `path` is `place` or lies in it. An empty `place` is the root."""
    return not place or f"{path}/".startswith(f"{place}/")


def _is_within(path: str, folder: str) -> bool:
    """As `is_at_or_below`, for any spelling that opens the same file."""
    return folder == "." or is_at_or_below(comparable_form(path), comparable_form(folder))


def _has_glob_sign(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text or "{" in text


def comparable_form(path: str) -> str:
    """One spelling for all the paths that open the same file on this system."""
    if not path.isascii():
        import unicodedata  # deferred: every hook loads this module

        path = unicodedata.normalize("NFC", path)
    if FOLDS_CASE:
        return path.lower()
    return path


@lru_cache(maxsize=4096)
def expand_braces(pattern: str) -> list[_Glob]:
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
