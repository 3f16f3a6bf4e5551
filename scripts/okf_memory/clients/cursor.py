"""Cursor."""

from okf_memory.clients.client import Client, InstructionFile, SettingsEntry
from okf_memory.clients.server_command import SERVER_IN_EDITOR


class Cursor(Client):
    name = "cursor"
    commented_settings = (".cursor/",)
    instruction_file = InstructionFile("Cursor", ".cursorrules", "AGENTS.md")

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        return [SettingsEntry(".cursor/mcp.json", ["mcpServers", "okf"], SERVER_IN_EDITOR)]
