from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import add_write_flags, write_one


def add_arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID")
    add_write_flags(parser)


def run(args: Arguments) -> Reply:
    request = {"op": "confirm", "concept_id": args.id}
    return write_one(args, request, lambda result: f"Confirmed concept '{result['path']}'")
