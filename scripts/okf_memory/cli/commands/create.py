from okf_memory.cli.concept_flags import add_field_flags, field_request
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import add_write_flags, write_one
from okf_memory.format.text import one_line


def add_arguments(parser: Parser) -> None:
    add_field_flags(parser)
    parser.add_argument("--allow-duplicate", action="store_true", help="even if another is alike")
    add_write_flags(parser, guarded=False)


def run(args: Arguments) -> Reply:
    request = {"op": "create", **field_request(args), "allow_duplicate": args.allow_duplicate}
    return write_one(
        args, request, lambda r: f"Created concept '{r['path']}' ({one_line(r['title'])})"
    )
