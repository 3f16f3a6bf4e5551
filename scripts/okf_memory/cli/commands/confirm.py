"""`okf confirm`: record that a concept is still true of the code."""

from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.cli.write_commands import add_write_flags, author_from, options_from, write_one
from okf_memory.requests.writes import ConfirmRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, ConfirmRequest)
    add_write_flags(parser)


def run(args: Arguments) -> Reply:
    request = request_from(args, ConfirmRequest)
    return write_one(args, request, author_from(args), options_from(args))
