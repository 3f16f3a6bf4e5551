"""GitHub Copilot. Its CLI reads Claude Code's .mcp.json, so only VS Code needs an entry."""

from okf_memory.clients.client import Client, InstructionFile, SettingsEntry
from okf_memory.clients.server_command import SERVER_IN_EDITOR


class Copilot(Client):
    name = "copilot"
    commented_settings = (".vscode/",)
    instruction_file = InstructionFile(
        "GitHub Copilot", ".github/copilot-instructions.md", "../AGENTS.md"
    )

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        return [SettingsEntry(".vscode/mcp.json", ["servers", "okf"], SERVER_IN_EDITOR)]
