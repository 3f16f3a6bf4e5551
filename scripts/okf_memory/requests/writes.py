"""The arguments of each kind of write, as JSON Schema. The CLI, batches and MCP all use them."""

from collections.abc import Mapping
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.format.concept import STATUSES, TIERS

Request = Mapping[str, Any]
Schema = dict[str, Any]

AWAITS_FOLD = "The log and index follow at the next fold."

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
NUMBER: Schema = {"type": "integer"}
TEXTS: Schema = {"type": "array", "items": TEXT}

_FIELDS = {
    "concept_id": TEXT,
    "type": TEXT,
    "title": TEXT,
    "description": TEXT,
    "body": TEXT,
    "tags": TEXTS,
    "status": {**TEXT, "enum": list(STATUSES)},
    "governance": {**TEXT, "enum": list(TIERS)},
    "code_refs": TEXTS,
    "stale_after": TEXT,
    "set": {"type": "object"},
    "change_note": TEXT,
}
_GUARDED = {"expected_hash": TEXT, "change_note": TEXT}
# For each op: its arguments, and how many of the first are required.
WRITES: dict[str, tuple[dict[str, Schema], int]] = {
    "create": ({**_FIELDS, "allow_duplicate": FLAG}, 1),
    "update": ({**_FIELDS, "unset": TEXTS, **_GUARDED}, 1),
    "relate": (
        {"source_id": TEXT, "target_id": TEXT, "description": TEXT, "rel": TEXT, **_GUARDED},
        2,
    ),
    "confirm": ({"concept_id": TEXT, **_GUARDED}, 1),
    "move": ({"concept_id": TEXT, "new_id": TEXT, **_GUARDED}, 2),
    "deprecate": ({"concept_id": TEXT, "by": TEXT, **_GUARDED}, 1),
    "verify": ({"concept_id": TEXT, **_GUARDED}, 1),
}
_TYPES = {"string": str, "boolean": bool, "integer": int, "array": list, "object": dict}


def checked(
    name: str, arguments: object, properties: Mapping[str, Schema], required: int
) -> dict[str, Any]:
    """`arguments` without its nulls, once each has the shape that `properties` gives."""
    if not isinstance(arguments, Mapping):
        raise Refusal(f"{name} takes an object with: {', '.join(properties)}.")
    given = {key: value for key, value in arguments.items() if value is not None}
    for key in list(properties)[:required]:
        if key not in given:
            raise Refusal(f"{name} needs '{key}'.")
    for key, value in given.items():
        if key not in properties:
            raise Refusal(f"{name} has no argument '{key}'. It takes: {', '.join(properties)}.")
        schema = properties[key]
        if not _fits(value, schema):
            items = f" of {schema['items']['type']}s" if "items" in schema else ""
            wanted = " or ".join(schema.get("enum", ())) or f"of type {schema['type']}{items}"
            raise Refusal(f"'{key}' of {name} must be {wanted}.")
    return given


def checked_write(request: object) -> dict[str, Any]:
    op = request.get("op") if isinstance(request, Mapping) else None
    if not isinstance(op, str) or op not in WRITES:
        raise Refusal(f"Each operation is an object whose 'op' is one of: {', '.join(WRITES)}.")
    properties, required = WRITES[op]
    return checked(op, request, {**properties, "op": TEXT}, required)


def _fits(value: Any, schema: Schema) -> bool:
    if value.__class__ != _TYPES[schema["type"]]:
        return False
    if "enum" in schema:
        return value in schema["enum"] or value == ""
    items: Any = value
    return "items" not in schema or all(_fits(item, schema["items"]) for item in items)
