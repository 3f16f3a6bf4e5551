"""A tool's arguments: the schema that a client sees, and the request that a call gives."""

from collections.abc import Mapping
from typing import NamedTuple, NotRequired, TypedDict

from okf_memory.clients.server_command import CALLER_FOLDER, GRANTED_FOLDER
from okf_memory.errors import Refusal
from okf_memory.mcp.tools import Form, Tool, ViewRequest
from okf_memory.requests.declaration import Argument, Field, Request, make_request
from okf_memory.requests.json_arguments import (
    PropertySchema,
    check_arguments,
    json_fields,
    schema_of,
)

# Every tool takes a bundle's path.
_BUNDLE = Field("bundle", str, None, (), False, Argument())
# Arguments of the Go tool's server that ask for what we always do.
_ALWAYS_ON = ("with_git_freshness", "drift_git")
# With this argument, a list of ids, `okf_show` answers the viewer. See mcp/apps.py.
_VIEW = Field("_view", list, str, (), False, Argument())


class InputSchema(TypedDict):
    type: str
    properties: dict[str, PropertySchema]
    required: NotRequired[list[str]]


class ToolCall(NamedTuple):
    request: Request
    bundle: str  # empty for the server's own
    caller_folder: str  # empty unless a hook has passed it on
    granted_folder: str  # empty unless a hook has allowed the call


def input_schema(tool: Tool) -> InputSchema:
    fields = _all_fields(tool)
    properties = {field.key: schema_of(field) for field in fields}
    schema: InputSchema = {"type": "object", "properties": properties}
    if required := [field.key for field in fields if field.required]:
        schema["required"] = required
    return schema


def read_call(name: str, tool: Tool, arguments: object) -> ToolCall:
    """What a call asks for. An argument that would have no effect is refused, never dropped."""
    caller_folder = ""
    granted_folder = ""
    if isinstance(arguments, dict):
        arguments = _without_idle_arguments(tool, arguments)
        caller_folder = str(arguments.pop(CALLER_FOLDER, ""))
        granted_folder = str(arguments.pop(GRANTED_FOLDER, ""))
    fields = _all_fields(tool)
    if name == "okf_show" and isinstance(arguments, dict) and _VIEW.key in arguments:
        fields.append(_VIEW)
    check_arguments(name, arguments, fields)
    assert isinstance(arguments, dict)  # or the check would have refused it
    bundle = arguments.pop(_BUNDLE.key, "")
    if _VIEW.key in arguments:
        view = ViewRequest(arguments["concept_id"], arguments[_VIEW.key])
        return ToolCall(view, bundle, caller_folder, granted_folder)
    form = _choose_form(name, tool, arguments)
    values = dict(form.defaults)
    for field in json_fields(form.request_type):
        if field.key in arguments:
            values[field.name] = arguments[field.key]
    return ToolCall(make_request(form.request_type, values), bundle, caller_folder, granted_folder)


def _without_idle_arguments(tool: Tool, arguments: Mapping[str, object]) -> dict[str, object]:
    """`arguments` without those that ask for nothing, such as `sync: false`."""
    kept = {}
    for key, value in arguments.items():
        is_selector = tool.other_form is not None and key == tool.other_form.selector
        if value is None or (is_selector and _is_blank(value)):
            continue
        if key not in _ALWAYS_ON:
            kept[key] = value
        elif value is not True:
            raise Refusal(f"'{key}' is always on. Leave it out.")
    return kept


def _choose_form(name: str, tool: Tool, arguments: Mapping[str, object]) -> Form:
    """The form that the arguments ask for. Refuses an argument that only the other form takes."""
    if tool.other_form is None:
        return tool.form
    selector = tool.other_form.selector
    if selector in arguments:
        form = tool.other_form
        problem = f"does not go with '{selector}'. Leave out one of the two."
    else:
        form = tool.form
        problem = f"goes only with '{selector}'. Add that, or leave it out."
    taken = {field.key for field in _fields_of_form(form)}
    for key, value in arguments.items():
        if key not in taken and not _is_blank(value):
            raise Refusal(f"'{key}' of {name} {problem}")
    return form


def _is_blank(value: object) -> bool:
    """Some models fill in every argument, with "" or false for those that they do not mean."""
    return value == "" or value is False


def _all_fields(tool: Tool) -> list[Field]:
    """The arguments of both forms, each once, and `bundle`."""
    fields = _fields_of_form(tool.form)
    if tool.other_form:
        known = {field.key for field in fields}
        fields += [field for field in _fields_of_form(tool.other_form) if field.key not in known]
    return [*fields, _BUNDLE]


def _fields_of_form(form: Form) -> list[Field]:
    fields = json_fields(form.request_type)
    if form.selector and all(field.key != form.selector for field in fields):
        fields.append(Field(form.selector, bool, None, (), False, Argument()))
    return fields
