"""Adding to and removing from a JSON document by splicing, so that the rest keeps every byte.

A "container" is an object or an array, and a "member" is one of its pairs or items. Positions are
found in a strict copy of the text, in which comments and trailing commas have become spaces.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from okf_memory.format.commented_json import blank_comments, strict_copy
from okf_memory.install.json_layout import fits_on_line, format_json

_TOKEN_START = re.compile(r"[^\s,:\ufeff]")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int  # an array's items go by index
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    opening: int  # the position of its { or [
    members: list[_Member]
    closing: int


def add_member(
    text: str, keys: Sequence[str], key: str | None, value: object, indent_step: str = "  "
) -> str:
    """`text` with `value` last in the container at `keys`. An array's item has no `key`."""
    opening, members, closing = _find_container(strict_copy(text), keys)
    label = ""
    if key is not None:
        label = f"{json.dumps(key)}: "
    if members:
        position = members[-1].end
        comma = ","
        on_one_line = "\n" not in text[opening : members[0].start]
        indent = _indent_at(text, members[0].start)
    else:
        position = opening + 1
        comma = ""
        is_plain_item = key is None and not isinstance(value, dict | list)
        # A file that is on one line stays so, unless it is just `{}`.
        is_one_line_file = bool(keys) and "\n" not in text.strip()
        on_one_line = is_plain_item or is_one_line_file
        indent = _indent_at(text, opening) + indent_step

    if on_one_line:
        insert = f"{comma} {label}{json.dumps(value)}".lstrip()
    else:
        insert = f"{comma}\n{indent}{label}{format_json(value, indent_step, indent, label)}"
        if not members and "\n" not in text[opening:closing]:
            # The closing bracket needs a line of its own now.
            insert += "\n" + _indent_at(text, opening)
    return text[:position] + _in_line_ends_of(text, insert) + text[position:]


def remove_member(text: str, keys: Sequence[str], key: str | int) -> str:
    """`text` without a member of the container at `keys`. It undoes `add_member`; comments stay."""
    opening, members, closing = _find_container(strict_copy(text), keys)
    # Of a repeated key, the last is the one that counts.
    index = max(index for index, member in enumerate(members) if member.key == key)
    member = members[index]
    uncommented = blank_comments(text)
    if index > 0:
        # It goes with the comma before it.
        comma = uncommented.index(",", members[index - 1].end)
        return text[:comma] + _only_if_comments(text[comma + 1 : member.start]) + text[member.end :]

    # The first member goes with the comma after it, if there is one.
    after = text[member.end :]
    comma = uncommented.find(",", member.end, closing)
    if comma >= 0:
        after = text[member.end : comma] + text[comma + 1 :]
    after = after.lstrip()
    is_left_empty = len(members) == 1 and after[0] in "]}"
    if is_left_empty:
        return text[: opening + 1] + _only_if_comments(text[opening + 1 : member.start]) + after
    return text[: member.start] + after


def wrap_long_array(text: str, keys: Sequence[str], indent_step: str) -> str:
    """`text` with the array at `keys` as one item to a line, if it has outgrown its line."""
    opening, members, closing = _find_container(strict_copy(text), keys)
    items = [text[member.start : member.end] for member in members]
    array = text[opening : closing + 1]
    line_start = text[text.rfind("\n", 0, opening) + 1 : opening]
    has_own_line = line_start.lstrip() == f"{json.dumps(keys[-1])}: "
    if not has_own_line or array != f"[{', '.join(items)}]" or fits_on_line(line_start + array):
        return text
    indent = _indent_at(text, opening)
    lines = ",".join(f"\n{indent}{indent_step}{item}" for item in items)
    return text[:opening] + _in_line_ends_of(text, f"[{lines}\n{indent}]") + text[closing + 1 :]


def unwrap_array(text: str, keys: Sequence[str]) -> str:
    """The reverse of `wrap_long_array`, if the array fits a line again and has no comment."""
    strict = strict_copy(text)
    opening, members, closing = _find_container(strict, keys)
    array = f"[{', '.join(text[member.start : member.end] for member in members)}]"
    line_start = text[text.rfind("\n", 0, opening) + 1 : opening]
    if text[opening:closing] != strict[opening:closing] or not fits_on_line(line_start + array):
        return text
    return text[:opening] + array + text[closing + 1 :]


def _in_line_ends_of(text: str, addition: str) -> str:
    if "\r\n" in text:
        return addition.replace("\n", "\r\n")
    return addition


def _only_if_comments(gap: str) -> str:
    """The text between two tokens if it holds a comment, and nothing if it is only space."""
    if gap.isspace():
        return ""
    return gap


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _find_container(strict: str, keys: Sequence[str]) -> _Container:
    container = _read_container(strict, _next_token(strict, 0))
    for key in keys:
        by_key = {member.key: member for member in container.members}
        container = _read_container(strict, by_key[key].value_start)
    return container


def _read_container(strict: str, opening: int) -> _Container:
    members: list[_Member] = []
    start = _next_token(strict, opening + 1)
    while strict[start] not in "]}":
        if strict[opening] == "{":
            key, key_end = _DECODER.raw_decode(strict, start)
            value_start = _next_token(strict, key_end)
        else:
            key = len(members)
            value_start = start
        _, end = _DECODER.raw_decode(strict, value_start)
        members.append(_Member(key, start, value_start, end))
        start = _next_token(strict, end)
    return _Container(opening, members, closing=start)


def _next_token(strict: str, position: int) -> int:
    return next(_TOKEN_START.finditer(strict, position)).start()
