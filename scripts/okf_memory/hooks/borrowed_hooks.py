"""Copilot and Cursor run Claude Code's hooks too, once for each file of settings that has them."""

import json
import os

from okf_memory.clients.client import HookClient, JsonObject
from okf_memory.clients.events import Origin
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.hooks.note_folder import NoteFolder
from okf_memory.locations import nearest_folder_with


def is_answered_elsewhere(payload: JsonObject, origin: Origin, client: HookClient) -> bool:
    """Whether the client's own hook, or another copy of this one, answers the same event."""
    root = nearest_folder_with(os.path.realpath(origin.launch_folder), LAUNCHER, ".git")
    if root and client.has_own_hooks(root):
        return True
    # With nothing to tell a copy from the agent's next try, both are answered.
    if not client.event_id(payload):
        return False
    return not NoteFolder(origin.session).claim("answered", json.dumps(payload))
