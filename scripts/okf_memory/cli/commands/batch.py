"""`okf batch`: apply a JSON list of writes, all of them or none."""

import json

from okf_memory.cli.input_files import read_input
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import (
    add_write_flags,
    author_from,
    options_from,
    perform_or_ask,
    reply_for_several,
)
from okf_memory.errors import Refusal
from okf_memory.format.json_faults import RepeatedKeyError, describe_fault, object_with_unique_keys
from okf_memory.locations import okf_command
from okf_memory.requests.advice import answering
from okf_memory.requests.batches import read_operations
from okf_memory.requests.json_arguments import json_fields
from okf_memory.requests.writes import WRITE_REQUESTS


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="a JSON list of operations, or - for stdin")
    add_write_flags(parser)
    parser.add_argument("--change-note", metavar="WHY", help="the reason, for the log")
    lines = ['Example: [{"op": "create", "concept_id": "decisions/a", "description": "..."}]']
    for op, request_type in WRITE_REQUESTS.items():
        keys = [field.key for field in json_fields(request_type)]
        lines.append(f"  {op}: {', '.join(keys)}")
    parser.epilog = "\n".join(lines)


def run(args: Arguments) -> Reply:
    options = options_from(args)
    operations = _read_batch_file(args.file)
    for operation in operations:
        if isinstance(operation, dict) and operation.get("change_note") is None:
            operation["change_note"] = args.change_note
    requests = read_operations(operations)
    with answering("batch file"):
        outcome = perform_or_ask(args, requests, author_from(args), options)
    return reply_for_several(outcome, options)


def _read_batch_file(file: str) -> list[object]:
    """The operations in a file that holds a list of them, {"operations": [...]}, or just one."""
    try:
        content = json.loads(read_input(file), object_pairs_hook=object_with_unique_keys)
    except RepeatedKeyError as error:
        raise Refusal(
            f"An object in the batch gives {error.args[0]!r} two different values. Keep one."
        ) from None
    except json.JSONDecodeError as error:
        raise Refusal(f"{file} is not a JSON list: {describe_fault(error)}.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{file} is not JSON: {error}. Give a list of operations.") from None
    if isinstance(content, dict):
        if "operations" not in content:
            return [content]
        for key in content:
            if key != "operations":
                raise Refusal(
                    f"{file} has {key!r} beside 'operations'. Leave it out, "
                    f"and see the flags: {okf_command('batch', '--help')}"
                )
        content = content["operations"]
    if not isinstance(content, list):
        raise Refusal(f"{file} must hold a list of operations.")
    return content
