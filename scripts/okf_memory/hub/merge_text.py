"""Merging two edits of one text. `base` is the text that both began with, or None if both are new.

Unlike git, this merges edits to neighbouring lines, and lines that both add in one place.
"""

from difflib import SequenceMatcher
from typing import Any, NamedTuple, TypeVar

from okf_memory.errors import Refusal
from okf_memory.format.concept import Frontmatter
from okf_memory.format.frontmatter_block import split_frontmatter
from okf_memory.format.splice import set_fields
from okf_memory.format.text import count_common_ends, lines_of, newline_of
from okf_memory.format.yaml_nodes import YamlError, parse_yaml

T = TypeVar("T")


class Conflict(Exception):
    """Both sides changed the same thing, in different ways."""


class _Edit(NamedTuple):
    """New lines for those of the base from `start` up to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


def pick_changed(base: T, ours: T, theirs: T) -> T:
    """Whichever side differs from the base."""
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    raise Conflict


def merge_lists(base: list[T], ours: list[T], theirs: list[T]) -> list[T]:
    """The items that either side has added, and those that both have kept."""
    kept = [item for item in theirs if item in ours or item not in base]
    return kept + [item for item in ours if item not in base and item not in theirs]


def merge_note(base: str | None, ours: str, theirs: str) -> str:
    """Merge the frontmatter key by key, and the rest line by line. Raises Conflict."""
    try:
        fields = _merge_fields(_fields_of(base or ""), _fields_of(ours), _fields_of(theirs))
        # Once all three have the merged values, only comments and layout differ there.
        ours = _with_fields(ours, fields)
        theirs = _with_fields(theirs, fields)
        if base is None:
            if _plain_lines(ours) != _plain_lines(theirs):
                raise Conflict
            return theirs
        merged = _merge_lines(_with_fields(base, fields), ours, theirs, keeps_both=False)
        if _fields_of(merged) != fields:
            raise Conflict
    except (Refusal, YamlError):
        raise Conflict from None
    return merged


def keep_both_edits(base: str | None, ours: str, theirs: str) -> str:
    """Merge line by line. Where both sides changed a line, both new lines stay."""
    if base is None:
        our_lines = _plain_lines(ours)
        matcher = SequenceMatcher(None, our_lines, _plain_lines(theirs))
        base = ""
        for start, _, size in matcher.get_matching_blocks():
            base += "".join(our_lines[start : start + size])
    return _merge_lines(base, ours, theirs, keeps_both=True)


def _fields_of(text: str) -> Frontmatter:
    source, _ = split_frontmatter(text)
    root = parse_yaml(source or "")
    if root is None:
        return {}
    if not isinstance(root.value, dict):
        raise Conflict
    return root.value


def _merge_fields(base: Frontmatter, ours: Frontmatter, theirs: Frontmatter) -> Frontmatter:
    merged = {}
    for key in {**theirs, **ours}:
        value = _merge_value(key, base.get(key), ours.get(key), theirs.get(key))
        if value is not None or (key in ours and key in theirs):
            merged[key] = value
    return merged


def _merge_value(key: str, base: Any, ours: Any, theirs: Any) -> Any:
    try:
        return pick_changed(base, ours, theirs)
    except Conflict:
        if key == "generated" and isinstance(ours, dict) and isinstance(theirs, dict):
            return max(theirs, ours, key=lambda authorship: str(authorship.get("at")))
        values = [base or [], ours, theirs]
        if all(isinstance(value, list) for value in values):
            return merge_lists(*values)
        raise


def _with_fields(text: str, fields: Frontmatter) -> str:
    present = _fields_of(text)
    changes = {}
    for key in {**fields, **present}:
        if fields.get(key) != present.get(key):
            changes[key] = fields.get(key)
    if not changes:
        return text
    return set_fields(text, changes)


def _merge_lines(base: str, ours: str, theirs: str, *, keeps_both: bool) -> str:
    base_lines = _plain_lines(base)
    edits = _edits(base_lines, _plain_lines(theirs)) | _edits(base_lines, _plain_lines(ours))
    merged: list[str] = []
    previous = _Edit(0, 0, ())
    done = 0  # how many lines of the base are copied or replaced
    for edit in sorted(edits):
        lines = list(edit.lines)
        if edit.start < done and not keeps_both:
            raise Conflict
        if edit.start == edit.end == previous.start == previous.end:
            # Both have added lines here, and may have opened them with the same heading.
            same_at_start, same_at_end = count_common_ends(list(previous.lines), lines)
            if "".join(lines[len(lines) - same_at_end :]).strip():
                del merged[len(merged) - same_at_end : len(merged)]
            lines = lines[same_at_start:]
        merged += base_lines[done : edit.start] + lines
        done = max(done, edit.end)
        previous = edit
    text = "".join(merged + base_lines[done:])
    newline = pick_changed(newline_of(base), newline_of(ours), newline_of(theirs))
    return text.replace("\n", newline)


def _plain_lines(text: str) -> list[str]:
    """The lines, each ending in a line feed, whatever an editor has done to their ends."""
    return [line.rstrip("\r\n") + "\n" for line in lines_of(text)]


def _edits(base: list[str], lines: list[str]) -> set[_Edit]:
    edits = set()
    for kind, start, end, new_start, new_end in SequenceMatcher(None, base, lines).get_opcodes():
        if kind != "equal":
            edits.add(_Edit(start, end, tuple(lines[new_start:new_end])))
    return edits
