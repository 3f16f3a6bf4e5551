from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import add_write_flags, write_one


def add_arguments(parser: Parser) -> None:
    parser.add_argument("old", metavar="OLD")
    parser.add_argument("new", metavar="NEW")
    add_write_flags(parser)


def run(args: Arguments) -> Reply:
    return write_one(
        args,
        {"op": "move", "concept_id": args.old, "new_id": args.new},
        lambda r: (
            f"Moved '{r['from']}' -> '{r['concept_id']}' and repaired {len(r['repaired'])} file(s)"
        ),
    )
