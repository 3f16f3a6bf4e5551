"""`okf confirm`: record that a concept is still true of the code."""

import os

from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.cli.write_commands import (
    add_write_flags,
    author_from,
    options_from,
    perform_or_ask,
    reply_for_several,
    write_one,
)
from okf_memory.errors import Refusal
from okf_memory.requests.writes import ConfirmRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, ConfirmRequest)
    parser.add_argument("more", nargs="*", metavar="ID", help="more concepts: all, or none")
    add_write_flags(parser)


def run(args: Arguments) -> Reply:
    request = request_from(args, ConfirmRequest)
    if args.more and os.path.isdir(args.more[-1]):  # a last word that is a folder is the bundle
        folder = args.more.pop()
        if args.bundle not in (None, folder):
            raise Refusal(f"Name the bundle once, not as '{folder}' and '{args.bundle}'.")
        args.bundle = folder
    if not args.more:
        return write_one(args, request, author_from(args), options_from(args))
    if request.expected_hash:
        raise Refusal("A hash is that of one concept. Confirm them one at a time, or give no hash.")
    ids = dict.fromkeys([request.concept_id, *args.more])
    requests = [request._replace(concept_id=concept_id) for concept_id in ids]
    options = options_from(args)
    return reply_for_several(perform_or_ask(args, requests, author_from(args), options), options)
