from okf_memory.cli.concept_flags import add_field_flags, field_request
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import add_write_flags, write_one


def add_arguments(parser: Parser) -> None:
    add_field_flags(parser)
    parser.add_argument("--unset", action="append", metavar="K", help="remove a key")
    add_write_flags(parser)


def run(args: Arguments) -> Reply:
    request = {"op": "update", **field_request(args), "unset": args.unset}
    return write_one(args, request, lambda result: f"Updated concept '{result['path']}'")
