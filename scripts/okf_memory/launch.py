"""Starting the command line in a Python that may lack our packages."""

import os
import sys
from typing import NoReturn

from okf_memory import dependencies
from okf_memory.compiled_modules import save_compiled_modules
from okf_memory.errors import CannotRun
from okf_memory.locations import set_launcher

_HELP_AND_VERSION = {"--help", "-help", "-h", "version", "--version"}
# These decide for themselves whether and when to install the packages.
_OWN_INSTALLERS = {"doctor", "bootstrap", "hook", "mcp"}


def launch(launcher: str, words: list[str]) -> NoReturn:
    """Run the command that `words` give, and exit. `launcher` is the okf.py that was started."""
    set_launcher(launcher)
    status = _run(words)
    save_compiled_modules()
    if os.environ.get("OKF_PROFILING"):  # a profiler writes its results at a normal exit
        sys.exit(status)
    # Everything is written and committed. Taking the interpreter apart would only add to the wait.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def _run(words: list[str]) -> int:
    # A hook runs at every step of an agent, so it goes past the argument parser.
    if words == ["hook"] or (len(words) == 3 and words[:2] == ["hook", "--client"]):
        from okf_memory.clients.hook_clients import HOOK_CLIENT_NAMES
        from okf_memory.hooks.dispatch import answer_hook

        if all(name in HOOK_CLIENT_NAMES for name in words[2:]):
            answer_hook(*words[2:])
            return 0
    from okf_memory.cli.main import main, report_failure
    from okf_memory.cli.output import guard_output

    guard_output()  # before the packages, whose messages name folders
    if words in ([], ["help"]):
        words = ["--help"]
    command = words[0]
    if command in _HELP_AND_VERSION or command in _OWN_INSTALLERS:
        dependencies.activate()
    else:
        try:
            dependencies.provide()
        except CannotRun as error:
            failure = CannotRun(f"Holds are not being enforced. {error}")
            return report_failure(failure, wants_json="--json" in words)
    status = main(words)
    if command == "hook":
        # To a client, a hook's status 2 means "block this".
        return min(status, 1)
    return status
