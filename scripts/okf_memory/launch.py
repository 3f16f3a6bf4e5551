"""Starting the command line in a Python that may lack our packages."""

import sys

from okf_memory import dependencies
from okf_memory.errors import CannotRun

_HELP_AND_VERSION = {"--help", "-help", "-h", "version", "--version"}
# These decide for themselves whether and when to install the packages.
_OWN_INSTALLERS = {"doctor", "bootstrap", "hook"}


def launch(words: list[str]) -> int:
    """Run the command that `words` give, and return its exit status."""
    if words == ["hook"]:
        # A hook runs at every step of an agent, so it goes past the argument parser.
        from okf_memory.hooks.dispatch import answer_hook

        answer_hook()
        return 0
    from okf_memory.cli.main import main, report_failure

    if words in ([], ["help"]):
        words = ["--help"]
    command = words[0]
    if command in _HELP_AND_VERSION or command in _OWN_INSTALLERS:
        dependencies.activate()
    else:
        try:
            dependencies.provide()
        except CannotRun as error:
            if command != "mcp":
                return report_failure(error, wants_json="--json" in words)
            # The server starts all the same, to tell the agent what is wrong.
            print(f"okf: {error}", file=sys.stderr)
    status = main(words)
    if command == "hook":
        # To a client, a hook's status 2 means "block this".
        return min(status, 1)
    return status
