"""Whether more than the rules in settings files may stand between the agent and an edit.

We cannot tell what another hook or a launch option would decide, so it is enough that one is there.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from okf_memory.clients.claude_code.edit_permission import settings_in_force
from okf_memory.clients.claude_code.hook_commands import all_hook_groups, our_hooks_in
from okf_memory.clients.claude_code.payloads import EDIT_TOOLS
from okf_memory.clients.claude_code.settings_layers import claude_folder, read_settings
from okf_memory.clients.client import JsonObject

# Each can take a tool away, or bring rules or hooks that are in no file of settings.
_GUARDING_OPTIONS = {
    "--disallowedTools",
    "--disallowed-tools",
    "--tools",
    "--settings",
    "--managed-settings",
    "--plugin-url",
}


def has_other_guard(own_tool: str, launch_folder: str) -> bool:
    """Whether an option, or a hook that is not ours, may have a say in an edit or in this call."""
    options = [word.partition("=")[0] for word in _client_arguments()]
    if _GUARDING_OPTIONS.intersection(options):
        return True
    own_plugins = int(own_tool.startswith("mcp__plugin_"))
    if options.count("--plugin-dir") > own_plugins:
        return True
    # A hook on our own tool could change the arguments that we have examined.
    tools = [*EDIT_TOOLS, own_tool]
    layers = settings_in_force(launch_folder)
    if any(_has_foreign_hook(settings, tools) for settings in layers):
        return True
    return any(_plugin_may_guard(name, tools) for name in _other_plugins(layers))


def _client_arguments() -> list[str]:
    """The words of Claude Code's command line. Windows has no quick way to read them."""
    process = os.environ.get("CLAUDE_PID")
    if not process or sys.platform == "win32":
        return []
    if sys.platform == "linux":
        return os.fsdecode(Path(f"/proc/{process}/cmdline").read_bytes()).split("\0")
    listing = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", process])
    return os.fsdecode(listing).split()


def _has_foreign_hook(settings: JsonObject, tools: list[str]) -> bool:
    for group in all_hook_groups(settings.get("hooks")).get("PreToolUse", []):
        is_foreign = group.get("hooks", []) != our_hooks_in(group)
        if is_foreign and _may_match_any(group.get("matcher") or "*", tools):
            return True
    return False


def _may_match_any(matcher: str, tools: list[str]) -> bool:
    """A matcher is a list of names, or else one of JavaScript's regular expressions."""
    if re.fullmatch(r"[\w|, -]+", matcher):
        return any(name in tools for name in re.split("[|, ]", matcher))
    try:
        return any(re.search(matcher, tool) for tool in tools)
    except re.error:
        return True  # as "*" does


def _other_plugins(layers: list[JsonObject]) -> set[str]:
    """The plugins but ours that any of the settings enable."""
    names = set()
    for settings in layers:
        for name, is_enabled in settings.get("enabledPlugins", {}).items():
            if is_enabled and not name.startswith("okf-memory@"):
                names.add(name)
    return names


def _plugin_may_guard(name: str, tools: list[str]) -> bool:
    """Whether the plugin has a hook before one of the tools, or we cannot read its hooks."""
    installed = read_settings(os.path.join(claude_folder(), "plugins/installed_plugins.json"))
    copies = installed.get("plugins", {}).get(name, [])
    for copy in copies:
        folder = copy["installPath"]
        manifest = read_settings(os.path.join(folder, ".claude-plugin/plugin.json"))
        if not os.path.isdir(folder) or not isinstance(manifest.get("hooks", {}), dict):
            return True  # the manifest may name other files of hooks
        usual_file = read_settings(os.path.join(folder, "hooks/hooks.json"))
        if _has_foreign_hook(manifest, tools) or _has_foreign_hook(usual_file, tools):
            return True
    return not copies
