"""Copying our hooks into Claude Code's local settings.

Launched from a subfolder, Claude Code reads no other project settings. The file is not committed,
so each clone has to get its own.
"""

import os

from okf_memory.clients.claude_code.hook_commands import (
    LOCAL_SETTINGS,
    SHARED_SETTINGS,
    HookGroups,
    all_hook_groups,
    our_hook_groups,
    our_hooks_in,
    repository_hooks,
)
from okf_memory.clients.claude_code.settings_layers import read_settings
from okf_memory.clients.client import SettingsEntry
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.errors import Refusal
from okf_memory.git.ignore_rules import hide_from_git
from okf_memory.git.run import git_paths
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.install.settings_file import SettingsFile, open_settings
from okf_memory.locations import nearest_folder_with


def installed_root(start: str) -> str:
    """The nearest folder up to the worktree's root that has the pack, as the hooks find it."""
    return nearest_folder_with(os.path.realpath(start), LAUNCHER, ".git") or start


def ensure_local_hooks(root: str) -> bool:
    """Give the local settings the shared settings' hooks. Returns whether it wrote them.

    It never raises: `okf doctor` reports settings that are invalid or cannot be written.
    """
    if not os.path.isfile(os.path.join(root, LAUNCHER)):
        return False
    wanted = _shared_hooks(root)
    current = our_hook_groups(read_settings(os.path.join(root, LOCAL_SETTINGS)))
    wrote = False
    try:
        if current != wanted:
            wrote = _write_local_hooks(root, wanted)
        hide_from_git(root, LOCAL_SETTINGS)
    except OSError:
        return False
    return wrote


def set_local_hooks(changes: PlannedChanges, wanted: HookGroups) -> None:
    """Plan for our hooks in the local settings to be exactly those `wanted`."""
    settings = open_settings(changes, LOCAL_SETTINGS)
    if settings is None:
        return
    thinned_events = _remove_unwanted_hooks(settings, wanted)
    for event, groups in wanted.items():
        for group in groups:
            entry = SettingsEntry(LOCAL_SETTINGS, ["hooks", event], group, listed=True)
            if not settings.has(entry):
                settings.add(entry)
    if thinned_events:
        for event in thinned_events:
            settings.drop_if_empty(["hooks", event])
        settings.drop_if_empty(["hooks"])
        settings.drop_if_empty([])


def _shared_hooks(root: str) -> HookGroups:
    shared_settings = os.path.join(root, SHARED_SETTINGS)
    # They are copied, not made anew, because Claude Code runs equal commands only once.
    if os.path.exists(shared_settings):
        return our_hook_groups(read_settings(shared_settings))
    # Where git ignores all of .claude/, a clone has nothing to copy.
    return {event: [group] for event, group in repository_hooks().items()}


def _write_local_hooks(root: str, wanted: HookGroups) -> bool:
    is_tracked = git_paths(root, "ls-files", "--", LOCAL_SETTINGS)
    if is_tracked:
        return False
    changes = PlannedChanges(root)
    try:
        set_local_hooks(changes, wanted)
    except Refusal:
        return False
    changes.apply()
    return any(changes.changed_paths())


def _remove_unwanted_hooks(settings: SettingsFile, wanted: HookGroups) -> list[str]:
    """Returns the events that lost a group. No manifest lists these, so the command tells."""
    thinned_events = []
    for event, groups in all_hook_groups(settings.get(["hooks"])).items():
        # From the end, so that deleting one does not shift the rest.
        for index in reversed(range(len(groups))):
            group = groups[index]
            ours = our_hooks_in(group)
            is_all_ours = bool(ours) and ours == group["hooks"]
            if is_all_ours and group not in wanted.get(event, []):
                settings.delete(["hooks", event], index)
                thinned_events.append(event)
    return thinned_events
