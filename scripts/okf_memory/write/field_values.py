"""From the arguments of a create or an update to checked frontmatter values."""

import os
import re

from okf_memory import limits
from okf_memory.disk.spelling import stored_path
from okf_memory.errors import Refusal
from okf_memory.format.concept import (
    CHECKS_KEY,
    STATUSES,
    TIERS,
    Concept,
    Frontmatter,
    as_list,
    as_text,
)
from okf_memory.format.refs import is_exclusion, parse_ref, ref_fault, ref_for_path
from okf_memory.format.times import format_time, parse_time_or_duration
from okf_memory.format.yaml_nodes import plain_value
from okf_memory.format.yaml_writing import inline_yaml
from okf_memory.graph.vocabulary import vocabulary_of
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.requests.advice import BLANK_PATH, BLANK_TEXT, is_answering_mcp, name_argument
from okf_memory.requests.declaration import given_values
from okf_memory.requests.writes import ConceptFields, UpdateRequest
from okf_memory.write.transaction import Write

# The frontmatter keys that have arguments of their own.
_NAMED_KEYS = [name for name in ConceptFields._fields if name not in ("body", "checks", "set")]
_CHOICES = {"status": STATUSES, "governance": TIERS}
_TOP_LEVEL_KEY = r"\w[\w-]*"  # such as x-okf-progress, but not a.b
_QUOTED_REF_CHARACTERS = 80  # how much of a bad ref a refusal repeats


def requested_fields(
    write: Write, given: ConceptFields, unset: list[str], before: Concept | None
) -> Frontmatter:
    """The frontmatter keys to change, with their new values. A value of None removes its key.

    A key may come from its own argument, from `set` or from `unset`. If from several, they must
    agree.
    """
    own_arguments = {key: value for key, value in given_values(given).items() if key in _NAMED_KEYS}
    set_keys = dict(given.set or {})
    if given.checks is not None and set_keys.setdefault(CHECKS_KEY, given.checks) != given.checks:
        raise Refusal(f"The checks are given both by themselves and as {CHECKS_KEY}. Keep one.")
    if before and "checks" in unset and "checks" not in before.fields:
        unset = [*unset, CHECKS_KEY]
    for key in [*set_keys, *unset]:
        _check_key(key)

    fields = {}
    for key, value in own_arguments.items():
        fields[key] = _value_to_store(write, key, value, before)
    for key, value in set_keys.items():
        if key in own_arguments and value == own_arguments[key]:
            continue  # not worked out again, as "90d" gives another time a moment later
        to_store = _value_to_store(write, key, value, before)
        if key in fields and fields[key] != to_store:
            raise _given_twice(key, key, "set")
        fields[key] = to_store
    for key in unset:
        if fields.get(key) is not None:
            if key in own_arguments:
                raise _given_twice(key, key, "unset")
            raise _given_twice(key, "set", "unset")
        fields[key] = _value_to_store(write, key, None, before)
    return fields


def _given_twice(key: str, argument: str, other_argument: str) -> Refusal:
    one = name_argument(UpdateRequest, argument)
    other = name_argument(UpdateRequest, other_argument)
    return Refusal(f"'{key}' is given by both {one} and {other}, and they disagree. Keep one.")


def _check_key(key: str) -> None:
    """Refuse a key that is malformed, or that only okf itself may set."""
    if key == "verified":
        command = okf_command("verify", "ID")
        raise Refusal(f"`verified` records a review. A person adds one with: {command}")
    if key == "generated":
        advice = "Name the writer with --actor."
        if is_answering_mcp():
            advice = "Leave it out."
        raise Refusal(f"`generated` is stamped by each write. {advice}")
    if not re.fullmatch(_TOP_LEVEL_KEY, key):
        raise Refusal(f"{key!r} is not a top-level key. Use letters, digits, - and _.")


def _value_to_store(write: Write, key: str, value: object, before: Concept | None) -> object:
    """The value in the form that its key takes, or None if the key is to be removed."""
    _check_fits_in_yaml(key, value, limits.YAML_DEPTH)
    if before and key == "description" and value == BLANK_TEXT:
        raise Refusal(f"'{BLANK_TEXT}' is a blank to fill in. Give the new description.")
    if key == CHECKS_KEY:
        return [_check_to_store(write, item, before) for item in as_list(value)] or None
    if key not in _NAMED_KEYS:
        return value
    if key == "tags":
        return _distinct_or_none(_as_texts(value))
    if key == "code_refs":
        return _distinct_or_none(_refs_to_store(write, _as_texts(value), before))
    return _text_to_store(write, key, as_text(value))


def _check_fits_in_yaml(key: str, value: object, levels_left: int) -> None:
    """Refuse a value that nests too deeply, or that holds a number such as NaN."""
    if levels_left == 0:
        raise Refusal(f"'{key}' nests past the limit of {limits.YAML_DEPTH} levels. Flatten it.")
    if isinstance(value, int | float) and plain_value(inline_yaml(value)) != value:
        raise Refusal(f"'{key}' holds a number that would not read back. Give it as text.")
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            _check_fits_in_yaml(key, item, levels_left - 1)


def _text_to_store(write: Write, key: str, text: str) -> str | None:
    if not text.strip():
        if key == "type":
            raise Refusal("A concept needs a type, such as Decision or Convention.")
        return None
    if key == "type":
        return vocabulary_of(write.bundle, write.touched).declared_type(text)
    if key == "stale_after":
        return format_time(parse_time_or_duration(text, +1))  # a duration counts forward from now
    if key in _CHOICES and text not in _CHOICES[key]:
        raise Refusal(f"'{text}' is not a {key}. Use {', '.join(_CHOICES[key])}.")
    return text


def _as_texts(value: object) -> list[str]:
    return [as_text(item).strip() for item in as_list(value)]


def _distinct_or_none(texts: list[str]) -> list[str] | None:
    """Each text that is not empty, once and in order. None if that leaves nothing."""
    distinct = [text for text in dict.fromkeys(texts) if text]
    return distinct or None


def _check_to_store(write: Write, item: object, before: Concept | None) -> object:
    """The check without the keys that a client sent as null. `change_with` is read as a ref is."""
    if not isinstance(item, dict):
        return item
    check = {key: value for key, value in item.items() if value is not None}
    path = check.get("change_with")
    is_kept = before is not None and check in as_list(before.fields.get(CHECKS_KEY))
    if isinstance(path, str) and path and not is_kept:
        check["change_with"] = _path_from_root(path, write.bundle.root, write.memory.start)
    return check


def _refs_to_store(write: Write, given_refs: list[str], before: Concept | None) -> list[str]:
    """The refs from the repository root. One that the concept has already stays as it is."""
    refs = []
    for ref in given_refs:
        if before and ref in before.refs:
            refs.append(ref)
        else:
            refs.append(_check_new_ref(write, ref))
    return refs


def _check_new_ref(write: Write, given_ref: str) -> str:
    """The ref from the repository root. Refuses one that is malformed or leads outside."""
    root = write.bundle.root
    if given_ref == BLANK_PATH and not os.path.exists(os.path.join(root, BLANK_PATH)):
        raise Refusal(f"{BLANK_PATH} is a blank to fill in. Give the path of the code.")
    path, hash_sign, symbol = given_ref.removeprefix("!").replace("\\", "/").partition("#")
    path = _path_from_root(path.strip(), root, write.memory.start).removeprefix("./")
    ref = ref_for_path(path + hash_sign + symbol)
    if symbol and not write.bundle.code.is_file(ref):
        from okf_memory.codebase.nearest_refs import plain_ref  # most refs name no definition

        ref = plain_ref(ref)
    if is_exclusion(given_ref):
        ref = f"!{ref}"
    fault = ref_fault(ref)
    if fault:
        raise Refusal(f"The ref {given_ref[:_QUOTED_REF_CHARACTERS]!r} {fault}.")
    real_folder = os.path.realpath(os.path.join(root, parse_ref(ref).fixed_folder))
    if not is_inside(real_folder, root):
        raise Refusal(f"The ref {given_ref!r} leads outside the repository through a link.")
    return ref


def _path_from_root(path: str, root: str, working_folder: str) -> str:
    """The path from `root`, if it was given in full or from the working folder. Else as given."""
    from_working_folder = os.path.normpath(os.path.join(working_folder, path))
    from_root = os.path.join(root, path)
    is_only_here = os.path.exists(from_working_folder) and not os.path.exists(from_root)
    if os.path.isabs(path) or is_only_here:
        real_path = os.path.realpath(from_working_folder)
        if is_inside(real_path, root):
            return stored_path(root, relative_path(real_path, root))
    return path
