from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.write_commands import add_write_flags, write_one


def add_arguments(parser: Parser) -> None:
    parser.add_argument("source", metavar="SOURCE")
    parser.add_argument("target", metavar="TARGET")
    parser.add_argument("--desc", "--description", help="how the two bear on each other")
    parser.add_argument("--rel", help="the relation, such as depends_on")
    add_write_flags(parser)


def run(args: Arguments) -> Reply:
    ends = {"source_id": args.source, "target_id": args.target}
    request = {"op": "relate", **ends, "description": args.desc, "rel": args.rel}
    return write_one(args, request, _sentence)


def _sentence(result: dict[str, str]) -> str:
    relation = f" as {result['rel']}" if "rel" in result else ""
    return f"Linked '{result['source']}' -> '{result['target']}'{relation}"
