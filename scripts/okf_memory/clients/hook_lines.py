"""The shell commands by which clients run our hooks. They are committed, so have no full path."""

import json

from okf_memory.clients.client import JsonObject
from okf_memory.clients.server_command import FIND_AND_RUN_LAUNCHER, LAUNCHER

PYTHON = "${OKF_PYTHON:-python3}"
NOT_STARTED = "Its hook did not run. Install Python 3.11 or newer, or run okf doctor."
# A client ends a hook that takes longer than this, and goes on as if it had said nothing. Any
# hook may wait 20 seconds for our packages. Those that enforce holds get the most time, as ending
# one lets a change through, and Stop may also wait a minute for another writer.
TIMEOUT_SECONDS = {
    "SessionStart": 60,
    "SubagentStart": 60,
    "PreCompact": 60,
    "UserPromptSubmit": 30,
    "PreToolUse": 180,
    "PostToolUse": 180,
    "PostToolUseFailure": 180,
    "PostToolBatch": 30,
    "Stop": 120,
}


def find_root(start: str) -> str:
    """Shell code that sets $d to the nearest folder, from `start` up, with our launcher or a .git.

    It uses only shell built-ins, as it runs before every tool call.
    """
    return (
        f'd="{start}"; '
        f'until [ -f "$d/{LAUNCHER}" ] || [ -e "$d/.git" ] || [ "$d" = "${{d%[/\\\\]*}}" ]; '
        'do d="${d%[/\\\\]*}"; done; '
    )


def unenforced(problem: str) -> str:
    return f"okf: holds are not being enforced. {problem}"


# Each of these commands ends with status 0, as some clients take any other for a refusal.


def posix_line(client_name: str, reply_if_failed: JsonObject | None) -> str:
    on_failure = "exit 0"
    if reply_if_failed:
        on_failure = f"echo '{json.dumps(reply_if_failed)}'"
    hook = f'"{PYTHON}" "$d/{LAUNCHER}" hook --client {client_name}'
    return f"{find_root('$PWD')}{hook} || {on_failure}"


def powershell_line(client_name: str, reply_if_failed: JsonObject | None) -> str:
    choose_python = "$p = $env:OKF_PYTHON; if (!$p) { $p = 'python3' }"
    line = f'{choose_python}; & $p -c "{FIND_AND_RUN_LAUNCHER}" hook --client {client_name}'
    if reply_if_failed:
        line += f"; if ($LASTEXITCODE -ne 0) {{ '{json.dumps(reply_if_failed)}' }}"
    return f"{line}; exit 0"


def line_for_any_shell(client_name: str, python: str) -> str:
    """For a client that has one command for all systems, and runs it in the repository's root."""
    return f"{python} {LAUNCHER} hook --client {client_name}; exit 0"
