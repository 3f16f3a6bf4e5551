"""`okf mcp`: serve MCP over stdio, or over HTTP."""

import sys
from contextlib import redirect_stdout

from okf_memory import dependencies
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.errors import Refusal
from okf_memory.mcp.stdio import serve
from okf_memory.mcp.workspace import Workspace


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--http", metavar="HOST:PORT", help="serve HTTP there, in place of stdio")
    parser.add_argument("--issuer", metavar="URL", help="take only OAuth tokens of this issuer")
    parser.add_argument(
        "--audience", metavar="URL", help="the URL that tokens are for (default: the server's own)"
    )
    parser.add_argument("--push", action="store_true", help="commit and push each project write")


def run(args: Arguments) -> Reply:
    if args.http is not None:
        _serve_http(args)
        return Reply(None, "")
    if args.issuer is not None or args.audience is not None or args.push:
        raise Refusal("--issuer, --audience and --push go only with --http. Add that.")
    replies = sys.stdout.buffer
    # A stray print from any library would corrupt the protocol.
    with redirect_stdout(sys.stderr):
        serve(Workspace(args.bundle), sys.stdin.buffer, replies)
    return Reply(None, "")


def _serve_http(args: Arguments) -> None:
    import site

    from okf_memory.mcp.http.addresses import check_exposure, read_address

    host, port = read_address(args.http)
    check_exposure(host, args.issuer, args.audience)
    dependencies.provide()
    from okf_memory.mcp.caller_workspace import CallerWorkspace, user_folder_for
    from okf_memory.store.packages import bundles_in_area

    # A place with no bundle is refused before the SDK is downloaded.
    CallerWorkspace(args.bundle, user_folder_for("loopback")).memory.run(bundles_in_area)
    dependencies.provide(dependencies.HTTP)
    if folder := dependencies.active_folder(dependencies.HTTP):
        site.addsitedir(folder)  # on Windows the SDK needs pywin32, which a .pth file sets up
    from okf_memory.mcp.http import server

    server.serve(server.Settings(args.bundle, host, port, args.issuer, args.audience, args.push))
