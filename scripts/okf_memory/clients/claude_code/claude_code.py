"""Claude Code as a client. The modules beside this one have the details."""

import os

from okf_memory.clients.claude_code import payloads
from okf_memory.clients.client import (
    FindWrittenFiles,
    HookClient,
    InstructionFile,
    JsonObject,
    SettingsEntry,
    TextAddition,
    imports_agents_md,
)
from okf_memory.clients.decision import Decision
from okf_memory.clients.events import Event, Origin

# Every hook loads this module, so what few of them need is imported where it is used.

SERVERS_FILE = ".mcp.json"
_READ_TOOLS = ("okf_search", "okf_show", "okf_validate", "okf_check", "okf_changes", "okf_review")
# While any of these exists, Claude Code does not read AGENTS.md of its own accord.
CLAUDE_MD_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
# So the first of the committed ones that we find gets a line that imports it.
_AGENTS_MD_IMPORTS = {"CLAUDE.md": "@AGENTS.md\n", ".claude/CLAUDE.md": "@../AGENTS.md\n"}


class ClaudeCode(HookClient):
    name = "claude"
    actor = "agent/claude-code"
    mcp_name = "claude-code"
    instruction_file = InstructionFile("Claude Code", "CLAUDE.md", "AGENTS.md", can_import=True)

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        from okf_memory.clients.claude_code.hook_commands import repository_hooks
        from okf_memory.clients.hook_lines import PYTHON
        from okf_memory.clients.server_command import SERVER_ARGUMENTS

        server = {"command": PYTHON, "args": SERVER_ARGUMENTS}
        entries = [
            SettingsEntry(SERVERS_FILE, ["mcpServers", "okf"], server),
            _list_item(["enabledMcpjsonServers"], "okf"),
        ]
        for tool in _READ_TOOLS:
            entries.append(_list_item(["permissions", "allow"], f"mcp__okf__{tool}"))
        for event, group in repository_hooks().items():
            entries.append(_list_item(["hooks", event], group))
        return entries

    def text_additions(self, root: str, with_agents_md: bool) -> list[TextAddition]:
        if not with_agents_md:
            return []
        for file, line in _AGENTS_MD_IMPORTS.items():
            if os.path.lexists(os.path.join(root, file)):
                return [TextAddition(file, line, imports_agents_md)]
        return []

    def link_to(self, pack_path: str) -> str:
        return pack_path.replace(".agents/", ".claude/", 1)

    def is_our_hook(self, settings_item: object) -> bool:
        from okf_memory.clients.claude_code.hook_commands import our_hooks_in

        return bool(our_hooks_in(settings_item))

    def runs_our_hooks(self, root: str, launch_folder: str) -> bool:
        from okf_memory.clients.claude_code import hook_signs, settings_layers

        if hook_signs.why_no_hook_runs():
            return False
        return settings_layers.runs_our_hooks(root, launch_folder)

    def has_skipped_hooks(self, server_start: float) -> bool:
        from okf_memory.clients.claude_code.hook_signs import was_called_without_hook

        return was_called_without_hook(server_start)

    def decode(self, payload: JsonObject) -> Event | None:
        return payloads.decode_event(payload, payloads.origin_of(payload))

    def encode(self, payload: JsonObject, decision: Decision) -> JsonObject | None:
        return payloads.encode_reply(payload, decision)

    def answer_own_tool(self, payload: JsonObject, find: FindWrittenFiles) -> JsonObject | None:
        from okf_memory.clients.claude_code.own_tools import reply_to_own_tool  # few hooks need it

        return reply_to_own_tool(payload, find)

    def is_private_project_note(self, root: str, path: str) -> bool:
        from okf_memory.clients.claude_code.auto_memory_folder import is_project_note

        return is_project_note(root, path)

    def reports_batches(self, origin: Origin) -> bool:
        return payloads.is_recent_version(origin.transcript)

    def loads_at_start(self, root: str, source: str) -> str:
        from okf_memory.clients.claude_code import loaded_files  # seldom needed

        return loaded_files.file_loaded_at_start(root, source)

    def loads_at_read(
        self, origin: Origin, root: str, source: str, refs: list[str], read: str
    ) -> str:
        from okf_memory.clients.claude_code import loaded_files  # seldom needed

        # We have seen only recent versions load such a file.
        if not payloads.is_recent_version(origin.transcript):
            return ""
        return loaded_files.file_loaded_by_read(root, source, refs, read)

    def is_hook_settings(self, path: str) -> bool:
        from okf_memory.clients.claude_code.hook_commands import LOCAL_SETTINGS, SHARED_SETTINGS

        return path.endswith((f"/{SHARED_SETTINGS}", f"/{LOCAL_SETTINGS}"))

    def enforcement_in(self, path: str, settings_text: str) -> object:
        from okf_memory.clients.claude_code import settings_layers

        return settings_layers.enforcement_in(settings_text)


CLAUDE_CODE = ClaudeCode()


def _list_item(keys: list[str], value: object) -> SettingsEntry:
    from okf_memory.clients.claude_code.hook_commands import SHARED_SETTINGS

    return SettingsEntry(SHARED_SETTINGS, keys, value, listed=True)
