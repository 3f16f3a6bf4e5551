"""Merging two edits of one note. `base` is what both began with, or None if both are new."""

from typing import Any, TypeVar

from okf_memory.errors import Refusal
from okf_memory.format.concept import Frontmatter
from okf_memory.format.frontmatter_block import split_frontmatter
from okf_memory.format.splice import set_fields
from okf_memory.format.yaml_nodes import YamlError, parse_yaml
from okf_memory.hub.merge_lines import Conflict, merge_lines, plain_lines

T = TypeVar("T")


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
            if plain_lines(ours) != plain_lines(theirs):
                raise Conflict
            return theirs
        merged = merge_lines(_with_fields(base, fields), ours, theirs)
        if _fields_of(merged) != fields:
            raise Conflict
    except (Refusal, YamlError):
        raise Conflict from None
    return merged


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
