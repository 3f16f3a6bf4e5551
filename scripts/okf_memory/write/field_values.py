"""From a request's arguments to frontmatter values."""

import os
import re
from typing import Any

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.concept import STATUSES, TIERS, Concept, as_list, as_text
from okf_memory.format.refs import parse_ref, ref_fault
from okf_memory.format.splice import inline_yaml
from okf_memory.format.times import format_time, moment_from
from okf_memory.format.yaml_nodes import plain_value
from okf_memory.graph.vocabulary import vocabulary_of
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.requests.advice import is_answering_mcp
from okf_memory.requests.declaration import given_values
from okf_memory.requests.writes import ConceptFields
from okf_memory.write.transaction import Write

# The frontmatter keys that have arguments of their own.
_NAMED = [name for name in ConceptFields._fields if name not in ("body", "set")]
_CHOICES = {"status": STATUSES, "governance": TIERS}


def requested_fields(
    write: Write, given: ConceptFields, unset: list[str], before: Concept | None
) -> dict[str, Any]:
    """The keys to change. None removes one."""
    fields = {key: value for key, value in given_values(given).items() if key in _NAMED}
    fields |= (given.set or {}) | dict.fromkeys(unset)
    for key in fields:
        if key == "verified":
            command = okf_command("verify", "ID")
            raise Refusal(f"`verified` records a review. A person adds one with: {command}")
        if key == "generated":
            advice = "Leave it out." if is_answering_mcp() else "Name the writer with --actor."
            raise Refusal(f"`generated` is stamped by each write. {advice}")
        if not re.fullmatch(r"\w[\w-]*", key):
            raise Refusal(f"{key!r} is not a top-level key. Use letters, digits, - and _.")
    return {key: _value(write, key, value, before) for key, value in fields.items()}


def _value(write: Write, key: str, value: Any, before: Concept | None) -> Any:
    _check_value(key, value, limits.YAML_DEPTH)
    if key not in _NAMED:
        return value
    if key in ("tags", "code_refs"):
        items = [as_text(item).strip() for item in as_list(value)]
        if key == "code_refs":
            items = [ref if before and ref in before.refs else _ref(write, ref) for ref in items]
        return list(dict.fromkeys(filter(None, items))) or None
    text = as_text(value)
    if not text.strip():
        if key == "type":
            raise Refusal("A concept needs a type, such as Decision or Convention.")
        return None
    if key == "type":
        return vocabulary_of(write.bundle, write.touched).type(text)
    if text not in _CHOICES.get(key, (text,)):
        raise Refusal(f"'{text}' is not a {key}. Use {', '.join(_CHOICES[key])}.")
    return format_time(moment_from(text, +1)) if key == "stale_after" else text


def _check_value(key: str, value: Any, levels_left: int) -> None:
    if levels_left == 0:
        raise Refusal(f"'{key}' nests past the limit of {limits.YAML_DEPTH} levels. Flatten it.")
    if isinstance(value, int | float) and plain_value(inline_yaml(value)) != value:
        raise Refusal(f"'{key}' holds a number that would not read back. Give it as text.")
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            _check_value(key, item, levels_left - 1)


def _ref(write: Write, text: str) -> str:
    """A ref from the repository root, however the path was given."""
    root, start = write.bundle.root, write.memory.start
    path, mark, symbol = text.replace("\\", "/").partition("#")
    from_here = os.path.normpath(os.path.join(start, path))
    is_local = os.path.exists(from_here) and not os.path.exists(os.path.join(root, path))
    if os.path.isabs(path) or is_local:
        real = os.path.realpath(from_here)
        path = relative_path(real, root) if is_inside(real, root) else path
    ref = path.removeprefix("./") + mark + symbol
    if fault := ref_fault(ref):
        raise Refusal(f"The ref {text[:80]!r} {fault}.")
    if not is_inside(os.path.realpath(os.path.join(root, parse_ref(ref).fixed_folder)), root):
        raise Refusal(f"The ref {text!r} leads outside the repository through a link.")
    return ref
