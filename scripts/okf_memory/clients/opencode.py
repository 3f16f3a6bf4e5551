"""OpenCode, whose settings are in opencode.json or opencode.jsonc."""

import os

from okf_memory.clients.client import Client, SettingsEntry
from okf_memory.clients.server_command import SERVER_ARGUMENTS


class OpenCode(Client):
    name = "opencode"
    commented_settings = ("opencode.",)

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        file = "opencode.json"
        if os.path.exists(os.path.join(root, "opencode.jsonc")):
            file = "opencode.jsonc"
        server = {"type": "local", "command": ["python3", *SERVER_ARGUMENTS]}
        return [SettingsEntry(file, ["mcp", "okf"], server)]
