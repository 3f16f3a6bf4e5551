"""Naming an argument or a next step in the caller's own terms: flags, JSON keys or MCP tools."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from okf_memory.locations import okf_command
from okf_memory.requests.declaration import Field, Request, command_of, fields_of, given_values

# A batch file names arguments as MCP does, but its author runs commands.
Caller = Literal["command line", "batch file", "mcp"]

# What a suggested command leaves to be filled in. A write refuses them.
BLANK_TEXT = "..."
BLANK_PATH = "PATH"

_caller: ContextVar[Caller] = ContextVar("caller", default="command line")
# Over MCP these are operations of okf_batch, and not tools.
_BATCH_ONLY = ("confirm", "move", "deprecate")


@contextmanager
def answering(caller: Caller) -> Iterator[None]:
    """Word all advice within the block for `caller`."""
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


def is_answering_mcp() -> bool:
    return _caller.get() == "mcp"


def name_argument(request_type: type[Request], name: str) -> str:
    """`--allow-duplicate` on the command line, and `allow_duplicate` in JSON."""
    [field] = [field for field in fields_of(request_type) if field.name == name]
    if _caller.get() == "command line":
        return field.flags[0]
    return field.key


def suggest(request: Request) -> str:
    """A command line that makes `request`, or over MCP the tool and its arguments."""
    command = command_of(type(request))
    values = given_values(request)
    fields = [field for field in fields_of(type(request)) if field.name in values]
    if is_answering_mcp():
        return _tool_call(command, {field.key: values[field.name] for field in fields})
    words = []
    for field in fields:
        words += _command_words(field, values[field.name])
    return okf_command(command, *words)


def _tool_call(command: str, arguments: dict[str, object]) -> str:
    tool = f"okf_{command}"
    if command in _BATCH_ONLY:
        tool = "okf_batch"
        arguments = {"operations": [{"op": command, **arguments}]}
    return f"{tool} {json.dumps(arguments, ensure_ascii=False)}"


def _command_words(field: Field, value: object) -> list[str]:
    if field.argument.positional:
        return [str(value)]
    flag = field.flags[0]
    if value is True:
        return [flag]
    if not isinstance(value, list):
        return [flag, str(value)]
    words = []
    for item in value:
        words += [flag, item]
    return words
