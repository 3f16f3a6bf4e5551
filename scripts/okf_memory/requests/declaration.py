"""How a request type declares its arguments.

A request is a NamedTuple named after its command, such as `SearchRequest`. Each field is an
argument: a field without a default is required, and an `Argument` in its annotation says how the
command line offers it. A field that is itself a NamedTuple is a group, which adds its own fields.

    class SearchRequest(NamedTuple):
        limit: Annotated[int, Argument("at most 100")] = 10

gives the flag `--limit`, and the JSON key `limit` in MCP and in a batch.
"""

from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
)


class Request(Protocol):
    """Any NamedTuple that declares a request, or a group of arguments."""

    @property
    def _fields(self) -> tuple[str, ...]: ...


R = TypeVar("R", bound=Request)


class Argument(NamedTuple):
    """What a field's name and type do not say."""

    help: str | None = None
    metavar: str | None = None
    positional: bool = False
    flags: tuple[str, ...] = ()  # by default the field's name, with hyphens
    key: str = ""  # in JSON; by default the field's name
    cli_only: bool = False
    comma_separated: bool = False  # a list in one flag, rather than a repeated flag
    from_file: bool = False  # a second flag, ending in -file, reads the text from a file


class Field(NamedTuple):
    """One argument of a request."""

    name: str
    kind: type  # str, int, bool, list or dict
    item_kind: type | None  # of a list's items
    choices: tuple[str, ...]  # none if any value will do
    required: bool
    argument: Argument

    @property
    def key(self) -> str:
        return self.argument.key or self.name

    @property
    def flags(self) -> tuple[str, ...]:
        return self.argument.flags or ("--" + self.name.replace("_", "-"),)


def command_of(request_type: type[Request]) -> str:
    """The command's name, which is also a batch's `op`: "search" for `SearchRequest`."""
    return request_type.__name__.removesuffix("Request").lower()


@cache
def fields_of(request_type: Any) -> tuple[Field, ...]:
    """A request's arguments in the order declared, with those of its groups in their place."""
    fields: list[Field] = []
    for name, annotation in request_type.__annotations__.items():
        if _is_group(annotation):
            fields.extend(fields_of(annotation))
        else:
            required = name not in request_type._field_defaults
            fields.append(_read_field(name, annotation, required))
    return tuple(fields)


def make_request(request_type: type[R], values: Mapping[str, object]) -> R:
    """A request from values by field name. A field with no value keeps its default."""
    arguments = {}
    for name, annotation in request_type.__annotations__.items():
        if _is_group(annotation):
            arguments[name] = make_request(annotation, values)
        elif name in values:
            arguments[name] = values[name]
    return request_type(**arguments)


def given_values(request: Any) -> dict[str, object]:
    """The values that differ from their defaults, by field name. The reverse of `make_request`."""
    values: dict[str, object] = {}
    defaults = request._field_defaults
    for name, value in request._asdict().items():
        if _is_group(type(value)):
            values.update(given_values(value))
        elif name not in defaults or value != defaults[name]:
            values[name] = value
    return values


def _is_group(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, tuple)


def _read_field(name: str, annotation: Any, required: bool) -> Field:
    argument = Argument()
    if get_origin(annotation) is Annotated:
        annotation, argument = get_args(annotation)
    if get_origin(annotation) in (Union, UnionType):
        # The one union that a request may have is `X | None`.
        [annotation] = [member for member in get_args(annotation) if member is not NoneType]
    if get_origin(annotation) is Literal:
        return Field(name, str, None, get_args(annotation), required, argument)
    if get_origin(annotation) is list:
        [item] = get_args(annotation)
        return Field(name, list, get_origin(item) or item, (), required, argument)
    return Field(name, get_origin(annotation) or annotation, None, (), required, argument)
