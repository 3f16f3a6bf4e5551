"""`okf search`: find concepts, and print a few lines about each."""

from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.cli.search_results import hits_and_text
from okf_memory.requests.lookups import SearchRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, SearchRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    if args.for_path or args.filter or args.stale_within:
        shift_lone_bundle(args, "query")
    request = request_from(args, SearchRequest)
    hits, text = on_memory(args, lambda memory: hits_and_text(memory, request, args.json))
    return Reply(hits, text, is_redacted=bool(hits))
