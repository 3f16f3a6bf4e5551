"""Reading Claude Code's settings files as it does, to learn whether it runs our hooks."""

import json
import os

from okf_memory.clients.claude_code.hook_commands import (
    LOCAL_SETTINGS,
    SHARED_SETTINGS,
    our_hook_groups,
)
from okf_memory.clients.client import JsonObject
from okf_memory.clients.server_command import LAUNCHER


def claude_folder() -> str:
    """The folder of Claude Code's own files for this user."""
    return os.path.realpath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def read_settings(path: str) -> JsonObject:
    """One file's settings. As for Claude Code, a missing or invalid file has none."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            settings = json.load(file)
    except (OSError, ValueError):
        return {}
    if isinstance(settings, dict):
        return settings
    return {}


def runs_our_hooks(root: str, launch_folder: str) -> bool:
    """Whether Claude Code, launched in `launch_folder`, runs the hooks of the pack or plugin."""
    layers = read_layers(root, launch_folder)
    all_disabled = False
    for settings in layers:
        all_disabled = settings.get("disableAllHooks", all_disabled)
    if all_disabled:
        return False
    is_installed = os.path.isfile(os.path.join(root, LAUNCHER))
    is_registered = any("PreToolUse" in our_hook_groups(settings) for settings in layers)
    return (is_installed and is_registered) or is_plugin_enabled(root, launch_folder)


def is_plugin_enabled(root: str, launch_folder: str) -> bool:
    if os.environ.get("OKF_LAUNCHER"):  # set for the plugin's server, however it was loaded
        return True
    plugins = {}
    for settings in read_layers(root, launch_folder):
        if isinstance(settings.get("enabledPlugins"), dict):
            plugins.update(settings["enabledPlugins"])
    return any(enabled and name.startswith("okf-memory@") for name, enabled in plugins.items())


def excludes_instructions(root: str) -> bool:
    """Whether a launch in `root` may pass over some instruction files."""
    if os.environ.get("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
        return True
    return any(settings.get("claudeMdExcludes") for settings in read_layers(root, root))


def enforcement_in(settings_text: str) -> list[object] | None:
    """The parts of a settings file that decide whether our hooks run. None if it is invalid."""
    try:
        settings = json.loads(settings_text or "{}")
        variables = settings.get("env", {}).items()
        plugins = settings.get("enabledPlugins", {}).items()
    except (ValueError, AttributeError):
        return None
    return [
        our_hook_groups(settings),
        bool(settings.get("disableAllHooks")),
        {name: value for name, value in variables if name.startswith("OKF_")},
        {name: enabled for name, enabled in plugins if "okf-memory" in name},
    ]


def read_layers(root: str, launch_folder: str) -> list[JsonObject]:
    """The settings that a launch reads. A later file overrides an earlier one."""
    return [
        read_settings(os.path.join(claude_folder(), "settings.json")),
        read_settings(os.path.join(launch_folder, SHARED_SETTINGS)),
        read_settings(os.path.join(launch_folder, LOCAL_SETTINGS)),
        read_settings(os.path.join(root, LOCAL_SETTINGS)),
    ]
