"""`okf mcp`: serve MCP over stdio."""

import sys
from contextlib import redirect_stdout

from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.mcp.stdio import serve
from okf_memory.mcp.workspace import Workspace


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    replies = sys.stdout.buffer
    # A stray print from any library would corrupt the protocol.
    with redirect_stdout(sys.stderr):
        serve(Workspace(args.bundle), sys.stdin.buffer, replies)
    return Reply(None, "")
