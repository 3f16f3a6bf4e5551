"""Gemini CLI, which reads AGENTS.md only if GEMINI.md imports it."""

from okf_memory.clients.client import Client, SettingsEntry, TextAddition, imports_agents_md
from okf_memory.clients.server_command import SERVER_ARGUMENTS


class Gemini(Client):
    name = "gemini"
    commented_settings = (".gemini/",)

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        server = {"command": "python3", "args": SERVER_ARGUMENTS}
        return [SettingsEntry(".gemini/settings.json", ["mcpServers", "okf"], server)]

    def text_additions(self, root: str, with_agents_md: bool) -> list[TextAddition]:
        if not with_agents_md:
            return []
        return [TextAddition("GEMINI.md", "@./AGENTS.md\n", imports_agents_md)]
