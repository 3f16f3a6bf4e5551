"""Our hooks in Claude Code's local settings, the only ones that survive a subfolder launch."""

import os
from typing import Any

from okf_memory.git.ignore_rules import hide_from_git
from okf_memory.git.run import git_paths
from okf_memory.install.launch_commands import (
    LAUNCHER,
    LOCAL_SETTINGS,
    SHARED_SETTINGS,
    our_hooks_in,
    repository_hooks,
)
from okf_memory.locations import claude_folder, nearest_folder_with
from okf_memory.store.settings import client_settings

Hooks = dict[str, list[Any]]


def installed_root(start: str) -> str:
    """The nearest folder up to the worktree's root that has the pack, as the hooks find it."""
    return nearest_folder_with(os.path.realpath(start), LAUNCHER, ".git") or start


def ensure_local_hooks(root: str) -> bool:
    """Give the local settings the shared settings' hooks. Returns whether it wrote them.

    Never raises: `okf doctor` reports settings that are invalid or cannot be written.
    """
    if not os.path.isfile(os.path.join(root, LAUNCHER)):
        return False
    shared = os.path.join(root, SHARED_SETTINGS)
    # Copied rather than made anew, because the client runs equal commands only once. Where
    # git ignores all of .claude/, a clone has nothing to copy.
    defaults = {event: [group] for event, group in repository_hooks().items()}
    wanted = our_hooks(client_settings(shared)) if os.path.exists(shared) else defaults
    try:
        wrote = our_hooks(client_settings(os.path.join(root, LOCAL_SETTINGS))) != wanted
        wrote = wrote and _write(root, wanted)
        hide_from_git(root, LOCAL_SETTINGS)
    except OSError:
        return False
    return wrote


def hooks_active(root: str, launch_folder: str) -> bool:
    """Whether Claude Code, launched in `launch_folder`, runs our hooks."""
    layers = _layers(root, launch_folder)
    switches = [each["disableAllHooks"] for each in layers if "disableAllHooks" in each]
    if switches and switches[-1]:
        return False
    installed = os.path.isfile(os.path.join(root, LAUNCHER))
    ours = installed and any("PreToolUse" in our_hooks(each) for each in layers)
    return ours or plugin_enabled(root, launch_folder)


def plugin_enabled(root: str, launch_folder: str) -> bool:
    if os.environ.get("OKF_LAUNCHER"):  # set for the plugin's server, however it was loaded
        return True
    plugins = {}
    for settings in _layers(root, launch_folder):
        if isinstance(settings.get("enabledPlugins"), dict):
            plugins.update(settings["enabledPlugins"])
    return any(on and name.startswith("okf-memory@") for name, on in plugins.items())


def our_hooks(settings: dict[str, Any]) -> Hooks:
    found: Hooks = {}
    events = settings.get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in groups if isinstance(groups, list) else ():
            if hooks := our_hooks_in(group):
                found.setdefault(event, []).append({**group, "hooks": hooks})
    return found


def _layers(root: str, launch_folder: str) -> list[dict[str, Any]]:
    """The settings that a launch reads, weakest first."""
    return [
        client_settings(os.path.join(claude_folder(), "settings.json")),
        client_settings(os.path.join(launch_folder, SHARED_SETTINGS)),
        client_settings(os.path.join(launch_folder, LOCAL_SETTINGS)),
        client_settings(os.path.join(root, LOCAL_SETTINGS)),
    ]


def _write(root: str, wanted: Hooks) -> bool:
    from okf_memory.errors import Refusal
    from okf_memory.install.json_settings import set_local_hooks
    from okf_memory.install.planned_changes import Changes

    if git_paths(root, "ls-files", "--", LOCAL_SETTINGS):
        return False
    changes = Changes(root)
    try:
        set_local_hooks(changes, wanted)
    except Refusal:
        return False
    changes.apply()
    return any(changes.summary().values())
