"""A request as JSON, for MCP and batches: its schema, and reading one that a caller sent."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from okf_memory.errors import Refusal
from okf_memory.requests.declaration import Field, R, Request, fields_of, make_request

_JSON_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    list: "array",
    dict: "object",
}


class PropertySchema(TypedDict):
    type: str
    enum: NotRequired[list[str]]
    items: NotRequired[dict[str, str]]


def json_fields(request_type: type[Request]) -> list[Field]:
    """The arguments that a request takes as JSON."""
    return [field for field in fields_of(request_type) if not field.argument.cli_only]


def schema_of(field: Field) -> PropertySchema:
    schema: PropertySchema = {"type": _JSON_TYPES[field.kind]}
    if field.choices:
        schema["enum"] = _named_choices(field)
    if field.item_kind:
        schema["items"] = {"type": _JSON_TYPES[field.item_kind]}
    return schema


def read_request(request_type: type[R], name: str, arguments: object) -> R:
    """The request that `arguments` gives. `name` is what the caller knows it by."""
    values = check_arguments(name, arguments, json_fields(request_type))
    return make_request(request_type, values)


def check_arguments(name: str, arguments: object, fields: Sequence[Field]) -> dict[str, object]:
    """The values by field name, once each has its field's shape. A null is as if left out."""
    by_key = {field.key: field for field in fields}
    if not isinstance(arguments, Mapping):
        raise Refusal(f"{name} takes an object with: {', '.join(by_key)}.")
    for field in fields:
        if field.required and arguments.get(field.key) is None:
            raise Refusal(f"{name} needs '{field.key}'.")
    values = {}
    for key, value in arguments.items():
        if value is None:
            continue
        if key not in by_key:
            raise Refusal(f"{name} has no argument '{key}'. It takes: {', '.join(by_key)}.")
        check_value(f"'{key}' of {name}", value, by_key[key])
        values[by_key[key].name] = value
    return values


def check_value(label: str, value: object, field: Field) -> None:
    """Refuse a value that lacks the field's type. `label` names the argument to the caller."""
    if field.choices and value not in field.choices:
        raise Refusal(f"{label} must be {' or '.join(_named_choices(field))}.")
    # Not isinstance, to which True is an int.
    fits = type(value) is field.kind
    if fits and isinstance(value, list):
        fits = all(type(item) is field.item_kind for item in value)
    if not fits:
        wanted = _JSON_TYPES[field.kind]
        if field.item_kind:
            wanted += f" of {_JSON_TYPES[field.item_kind]}s"
        raise Refusal(f"{label} must be of type {wanted}.")


def _named_choices(field: Field) -> list[str]:
    """Where "" is allowed it removes a key, and is no choice to offer."""
    return [choice for choice in field.choices if choice]
