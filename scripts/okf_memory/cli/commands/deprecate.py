from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import add_write_flags, write_one


def add_arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID")
    parser.add_argument("--by", metavar="NEW", help="the concept that takes its place")
    add_write_flags(parser)


def run(args: Arguments) -> Reply:
    request = {"op": "deprecate", "concept_id": args.id, "by": args.by}
    return write_one(args, request, lambda result: f"Deprecated concept '{result['path']}'")
