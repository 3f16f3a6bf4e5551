"""`okf update`: change a concept's fields or body."""

from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.cli.write_commands import (
    add_no_index_flag,
    add_write_flags,
    author_from,
    options_from,
    write_one,
)
from okf_memory.requests.writes import UpdateRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, UpdateRequest)
    add_write_flags(parser)
    add_no_index_flag(parser)


def run(args: Arguments) -> Reply:
    request = request_from(args, UpdateRequest)
    options = options_from(args, no_index=args.no_index)
    return write_one(args, request, author_from(args), options)
