"""The hooks that we register with Claude Code, and how to know them again in its settings."""

import json

from okf_memory.clients.claude_code.payloads import EDIT_TOOLS, SHELL_TOOLS, encode_reply
from okf_memory.clients.client import JsonObject
from okf_memory.clients.decision import Decision
from okf_memory.clients.hook_lines import (
    NOT_STARTED,
    PYTHON,
    TIMEOUT_SECONDS,
    find_root,
    unenforced,
)
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.format.concept import BUNDLE_NAMES

SHARED_SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"

# By event, the groups under "hooks" in a settings file. A group is a matcher and its commands.
HookGroups = dict[str, list[JsonObject]]

# Our MCP tools, as the pack's server and the plugin's have them. A pattern in a matcher would make
# all of it a regular expression, in which Write matches TodoWrite too.
OWN_TOOLS = [
    f"mcp__{server}__okf_{name}"
    for server in ("okf", "plugin_okf-memory_okf")
    for name in "search show create update relate batch check validate changes review".split()  # noqa: SIM905
]
_CHANGING_TOOLS = "|".join([*EDIT_TOOLS, *SHELL_TOOLS])
# Each event that we answer, and the tools for which we do. "" is for an event without tools.
_MATCHERS = {
    "SessionStart": "",
    "SubagentStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "|".join(["Read", _CHANGING_TOOLS, *OWN_TOOLS]),
    "PostToolUse": _CHANGING_TOOLS,
    "PostToolUseFailure": "|".join(SHELL_TOOLS),
    "PostToolBatch": "",
    "Stop": "",
}

_FIND_ROOT = find_root("${CLAUDE_PROJECT_DIR:-$PWD}")
_HAS_LAUNCHER = f'[ -f "$d/{LAUNCHER}" ]'
_HAS_PYTHON = f'command -v "{PYTHON}" >/dev/null'
_NO_LAUNCHER = f"{LAUNCHER} is missing. If okf was removed, take it out of {LOCAL_SETTINGS} too."
_NO_PYTHON = "There is no python3. Install Python 3.11 or newer, or set OKF_PYTHON to one."


def repository_hooks() -> dict[str, JsonObject]:
    """The group for each event, in a repository that has the pack."""
    groups = {}
    for event in _MATCHERS:
        if event == "SessionStart":
            early_exit = _warn_unless(_HAS_LAUNCHER, _NO_LAUNCHER)
        elif event == "PreToolUse":
            early_exit = f"{_HAS_LAUNCHER} || {_warn_of_holds(_NO_LAUNCHER)}"
        else:
            early_exit = f"{_HAS_LAUNCHER} || exit 0"
        groups[event] = _make_group(event, early_exit, f"$d/{LAUNCHER}")
    return groups


def plugin_hooks() -> dict[str, JsonObject]:
    """The group for each event in the plugin. They stand aside where the repository's will run."""
    loaded_settings = f'"$CLAUDE_PROJECT_DIR/{SHARED_SETTINGS}" "$d/{LOCAL_SETTINGS}"'
    stand_aside = f"{_HAS_LAUNCHER} && grep -qsF {LAUNCHER} {loaded_settings} && exit 0"
    launcher = "${CLAUDE_PLUGIN_ROOT}/scripts/okf.py"
    return {event: _make_group(event, stand_aside, launcher) for event in _MATCHERS}


def our_hook_groups(settings: JsonObject) -> HookGroups:
    """The groups in a settings file that run okf, each without the user's own commands."""
    found: HookGroups = {}
    for event, groups in all_hook_groups(settings.get("hooks")).items():
        for group in groups:
            if hooks := our_hooks_in(group):
                found.setdefault(event, []).append({**group, "hooks": hooks})
    return found


def all_hook_groups(hooks: object) -> HookGroups:
    """The value of "hooks" in a settings file, without the events that hold no list."""
    if not isinstance(hooks, dict):
        return {}
    return {event: groups for event, groups in hooks.items() if isinstance(groups, list)}


def our_hooks_in(group: object) -> list[JsonObject]:
    """The commands of one group that run okf."""
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        return []
    return [hook for hook in group["hooks"] if _runs_okf(hook)]


def _runs_okf(hook: object) -> bool:
    if not isinstance(hook, dict):
        return False
    command = hook.get("command")
    return isinstance(command, str) and f'{LAUNCHER}" hook' in command


def _warn_unless(condition: str, problem: str) -> str:
    """Shell code that ends a SessionStart hook with a warning for the person and for the agent."""
    return f"{condition} || {{ {_echo_warning('SessionStart', problem)}; exit 0; }}"


def _warn_of_holds(problem: str) -> str:
    """Shell code that ends a PreToolUse hook, with a warning if the call may change a held file."""
    bundles = " ".join(f'"$d/{name}"' for name in BUNDLE_NAMES)
    has_holds = f"grep -rqsiE 'governance.*hold|^x-okf-checks' {bundles}"
    may_write = """! grep -qE '"tool_name": ?"(Read|mcp_)'"""
    return f"{{ {may_write} && {has_holds} && {_echo_warning('PreToolUse', problem)}; exit 0; }}"


def _echo_warning(event: str, problem: str) -> str:
    message = unenforced(problem)
    reply = encode_reply({"hook_event_name": event}, Decision(context=message, notice=message))
    return f"echo '{json.dumps(reply)}'"


def _make_group(event: str, early_exit: str, launcher: str) -> JsonObject:
    # After the start, a failure must not block work, as status 2 does in Claude Code and any
    # status but 0 does in Copilot, which runs these hooks too.
    on_failure = "exit 0"
    if event == "PreToolUse":
        on_failure = _warn_of_holds(NOT_STARTED)
    if event == "SessionStart":
        on_failure = "exit 1"
        early_exit += f"; {_warn_unless(_HAS_PYTHON, _NO_PYTHON)}"
    command = f'{_FIND_ROOT}{early_exit}; "{PYTHON}" "{launcher}" hook || {on_failure}'
    group: JsonObject = {}
    if _MATCHERS[event]:
        group["matcher"] = _MATCHERS[event]
    group["hooks"] = [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS[event]}]
    return group
