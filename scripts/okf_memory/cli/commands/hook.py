"""`okf hook`: answer one of a client's hook events."""

from okf_memory.cli.output import stop_redacting_stdout
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.clients.hook_clients import HOOK_CLIENT_NAMES
from okf_memory.hooks.dispatch import answer_hook


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--client", choices=HOOK_CLIENT_NAMES, default="claude", help="whose event it is"
    )
    parser.epilog = "Reads one hook event, as JSON, from stdin."


def run(args: Arguments) -> Reply:
    stop_redacting_stdout()  # the reply is redacted before it becomes JSON
    answer_hook(args.client)
    return Reply(None, "")
