"""Reading Codex's settings, and which of our hooks the person has approved in them."""

import json
import os
import re

from okf_memory.clients.client import JsonObject
from okf_memory.disk.files import read_any_text

SETTINGS = ".codex/config.toml"
HOOKS = ".codex/hooks.json"
OUR_COMMAND = "hook --client codex"
_HOOK_DEFAULTS = {"async": False, "timeout": 600}


def users_file() -> str:
    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    return os.path.join(home, "config.toml")


def parse_toml(text: str) -> JsonObject | None:
    """The settings in `text`, or None if it is invalid: then Codex does not start."""
    import tomllib  # slow to import

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def read_toml(file: str) -> JsonObject:
    return parse_toml(read_any_text(file)) or {}


def table(settings: JsonObject, key: str) -> JsonObject:
    found = settings.get(key)
    if isinstance(found, dict):
        return found
    return {}


def skipped_events(root: str) -> list[str]:
    """The events for which Codex would skip our hook.

    An approval is for a hook's content and its place in the file, so a neighbour can outdate it.
    """
    from okf_memory.clients.claude_code.hook_commands import all_hook_groups
    from okf_memory.clients.claude_code.settings_layers import read_settings
    from okf_memory.git.worktrees import common_folder

    states = table(table(read_toml(users_file()), "hooks"), "state")
    approved = set()
    # A linked worktree shares the approvals of the main one.
    for worktree in (root, os.path.dirname(common_folder(root))):
        prefix = os.path.normpath(os.path.join(worktree, HOOKS)) + ":"
        for key in states:
            state = table(states, key)
            if key.startswith(prefix) and state.get("enabled", True):
                approved.add((key.removeprefix(prefix), str(state.get("trusted_hash"))))
    skipped = []
    hooks = read_settings(os.path.join(root, HOOKS)).get("hooks")
    for event, groups in all_hook_groups(hooks).items():
        needed = approvals_for(event, groups)
        if needed and approved.isdisjoint(needed):
            skipped.append(event)
    return skipped


def approvals_for(event: str, groups: list[JsonObject]) -> list[tuple[str, str]]:
    """For each of our hooks among an event's groups, its place and its hash as Codex has them."""
    import hashlib  # slow to import

    event_name = re.sub(r"\B([A-Z])", r"_\1", event).lower()
    found = []
    for group_place, group in enumerate(groups):
        if not (isinstance(group, dict) and isinstance(group.get("hooks"), list)):
            continue
        for place, hook in enumerate(group["hooks"]):
            if isinstance(hook, dict) and OUR_COMMAND in str(hook.get("command")):
                identity = {**group, "event_name": event_name, "hooks": [_as_run(hook)]}
                text = json.dumps(
                    identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False
                )
                digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
                found.append((f"{event_name}:{group_place}:{place}", f"sha256:{digest}"))
    return found


def _as_run(hook: JsonObject) -> JsonObject:
    """The hook with its defaults, and with only this system's command."""
    hook = _HOOK_DEFAULTS | hook
    windows_command = hook.pop("commandWindows", None)
    if windows_command and os.name == "nt":
        hook["command"] = windows_command
    return hook
