"""Faults in JSON that people have typed or saved, in words that they can act on."""

import json
import re

from okf_memory.format.text import BOM


class RepeatedKeyError(ValueError):
    """An object gives one key two different values. The argument is the key."""


def object_with_unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """For `object_pairs_hook`. By itself, `json` would keep only the last value of a key."""
    members: dict[str, object] = {}
    for key, value in pairs:
        if key in members and repr(members[key]) != repr(value):  # 1 equals True
            raise RepeatedKeyError(key)
        members[key] = value
    return members


def describe_fault(error: json.JSONDecodeError) -> str:
    """The place, the cause and the fix, such as "line 3 has a comment; remove it"."""
    before = error.doc[: error.pos].rstrip()
    rest = error.doc[error.pos :]
    if error.pos == 0 and rest.startswith(BOM):
        return "it starts with a byte order mark; save it as UTF-8 without BOM"
    if not error.doc.strip():
        return "it holds no JSON; add some, or delete the file"
    if rest.startswith(("//", "/*")):
        return f"line {error.lineno} has a comment; remove it"
    # Python 3.13 and later point at a trailing comma. Earlier ones point at the bracket after it.
    if re.match(r",\s*[\]}]", rest):
        return f"line {error.lineno} has a comma after the last item; remove it"
    if before.endswith(",") and rest.startswith(("]", "}")):
        line = before.count("\n") + 1
        return f"line {line} has a comma after the last item; remove it"
    if rest.startswith("<<<<<<<"):
        return f"line {error.lineno} starts a merge conflict; resolve it"
    if error.msg.startswith("Invalid \\"):
        return f"line {error.lineno} has a lone backslash; write it twice"
    cause = error.msg.removesuffix(" at")
    return f"line {error.lineno}, column {error.colno}: {cause}; mend the JSON there"
