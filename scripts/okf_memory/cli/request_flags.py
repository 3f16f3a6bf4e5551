"""The flags that follow from a request type, and the request that they give."""

from typing import Any

from okf_memory.cli.input_files import read_input
from okf_memory.cli.parser import Arguments, Parser
from okf_memory.errors import Refusal
from okf_memory.requests.declaration import Field, R, Request, command_of, fields_of, make_request
from okf_memory.requests.json_arguments import check_value


def add_request_flags(parser: Parser, request_type: type[Request]) -> None:
    """Offer each field of the request. One that is not given is None in the parsed arguments."""
    for field in fields_of(request_type):
        if field.argument.positional:
            _add_positional(parser, field)
        elif field.name == "checks":
            from okf_memory.cli.check_flags import add_check_flags  # a search does without

            add_check_flags(parser)
        elif field.argument.from_file:
            _add_text_or_file(parser, field)
        else:
            parser.add_argument(*field.flags, **_flag_options(field))


def request_from(args: Arguments, request_type: type[R]) -> R:
    """The request that the parsed arguments give."""
    values = {}
    for field in fields_of(request_type):
        value = _value_of(field, args)
        if value is not None:
            check_value(f"{field.flags[0]} of {command_of(request_type)}", value, field)
            values[field.name] = value
    return make_request(request_type, values)


def _add_positional(parser: Parser, field: Field) -> None:
    argument = field.argument
    if field.required:
        parser.add_argument(field.name, metavar=argument.metavar, help=argument.help)
    else:
        parser.add_argument(field.name, nargs="?", metavar=argument.metavar, help=argument.help)


def _add_text_or_file(parser: Parser, field: Field) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(*field.flags, **_flag_options(field))
    either.add_argument(
        f"{field.flags[0]}-file",
        dest=f"{field.name}_file",
        metavar="FILE",
        help=f"the {field.name} from a file, or - for stdin",
    )


def _flag_options(field: Field) -> dict[str, Any]:
    """The keyword arguments for argparse's `add_argument`."""
    argument = field.argument
    options: dict[str, Any] = {"dest": field.name, "help": argument.help, "default": None}
    if field.kind is bool:
        options["action"] = "store_true"
        return options
    options["metavar"] = argument.metavar
    options["required"] = field.required
    if field.kind is int:
        options["type"] = int
    if field.kind in (list, dict) and not argument.comma_separated:
        options["action"] = "append"
    return options


def _value_of(field: Field, args: Arguments) -> object:
    if field.argument.from_file and (file := getattr(args, f"{field.name}_file")):
        return read_input(file)
    value = getattr(args, field.name)
    if value is None:
        return None
    if field.argument.comma_separated:
        return value.split(",")
    if field.kind is dict:
        return _read_assignments(field, value)
    return value


def _read_assignments(field: Field, texts: list[str]) -> dict[str, object]:
    values: dict[str, object] = {}
    for text in texts:
        key, value = _read_assignment(field, text)
        earlier = values.setdefault(key, value)
        if repr(earlier) != repr(value):  # to Python, 1 equals True
            raise Refusal(f"{field.flags[0]} gives '{key}' two values. Keep one.")
    return values


def _read_assignment(field: Field, text: str) -> tuple[str, object]:
    """KEY=VALUE. The value is text, but for a plain number, true, false or a list like [a, b]."""
    # Loads PyYAML, which a search does without.
    from okf_memory.format.yaml_nodes import YamlError, parse_yaml, plain_value

    key, equals, value = text.partition("=")
    if not equals:
        raise Refusal(f"{field.flags[0]} takes KEY=VALUE, and '{text}' has no '='.")
    looks_like_list = value.startswith("[") and not value.startswith("[[")
    if looks_like_list and key not in ("title", "description"):
        try:
            root = parse_yaml(value)
        except YamlError:
            root = None
        if root and isinstance(root.value, list):
            return key, root.value
    scalar = plain_value(value)
    if scalar is None:
        return key, value
    return key, scalar
