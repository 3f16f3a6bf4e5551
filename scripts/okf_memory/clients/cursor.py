"""Cursor, which also runs Claude Code's hooks. This follows its docs, and was not run in it."""

import re

from okf_memory.clients.adapted_client import DELETE, PATCH, AdaptedClient
from okf_memory.clients.claude_code.payloads import text_at
from okf_memory.clients.client import InstructionFile, JsonObject, SettingsEntry
from okf_memory.clients.decision import Decision
from okf_memory.clients.events import EditDone, Event, Origin, Read, ShellDone, Start
from okf_memory.clients.server_command import SERVER_IN_EDITOR


class Cursor(AdaptedClient):
    name = "cursor"
    title = "Cursor"
    actor = "agent/cursor"
    mcp_name = "cursor-vscode"
    signs = (".cursor", ".cursorrules")
    trust_step = "Open the repository's root in Cursor, and trust the workspace."
    commented_settings = (".cursor/",)
    instruction_file = InstructionFile("Cursor", ".cursorrules", "AGENTS.md")
    hides_batches = True
    hides_trust = True
    hooks_file = ".cursor/hooks.json"
    event_names = {
        "sessionStart": "SessionStart",
        "preCompact": "PreCompact",
        "beforeSubmitPrompt": "UserPromptSubmit",
        "preToolUse": "PreToolUse",
        "postToolUse": "PostToolUse",
        "postToolUseFailure": "PostToolUseFailure",
        "stop": "Stop",
    }
    # Its docs have neither StrReplace and ApplyPatch, nor the arguments of any tool but Shell.
    # These are the names that its users report.
    tool_names = {
        "Read": "Read",
        "Write": "Write",
        "StrReplace": "Edit",
        "ApplyPatch": PATCH,
        "Delete": DELETE,
        "Shell": "Bash",
    }
    argument_names = {
        "path": "file_path",
        "filePath": "file_path",
        "target_file": "file_path",
        "contents": "content",
        "input": "patch",
        "working_directory": "cwd",
    }
    read_event = "PostToolUse"

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        return [
            SettingsEntry(".cursor/mcp.json", ["mcpServers", "okf"], SERVER_IN_EDITOR),
            SettingsEntry(self.hooks_file, ["version"], 1),
            *self.hook_entries(),
        ]

    def hook_item(self, event: str) -> JsonObject:
        from okf_memory.clients.hook_lines import TIMEOUT_SECONDS, line_for_any_shell

        command = line_for_any_shell(self.name, "python3")
        hook = {"command": command, "timeout": TIMEOUT_SECONDS[event]}
        if tools := self.tools_to_hook(event):
            hook["matcher"] = f"^({'|'.join(tools)})$"
        return hook

    def event_id(self, payload: JsonObject) -> str:
        if "tool_name" in payload:
            return text_at(payload, "tool_use_id")
        return text_at(payload, "generation_id") or text_at(payload, "conversation_id")

    def in_claude_terms(self, payload: JsonObject) -> JsonObject:
        folder = text_at(payload, "cwd")
        roots = payload.get("workspace_roots")
        if not folder and isinstance(roots, list) and roots:
            folder = str(roots[0])
        return super().in_claude_terms(payload) | {
            "session_id": payload.get("conversation_id") or payload.get("session_id"),
            "cwd": re.sub("^/(?=[A-Za-z]:)", "", folder),  # on Windows, a root is /C:/folder
            "stop_hook_active": payload.get("loop_count"),
        }

    def decode(self, payload: JsonObject) -> Event | None:
        # An agent that the person has stopped must not be made to go on.
        if payload.get("status") == "aborted":
            return None
        return super().decode(payload)

    def reports_batches(self, origin: Origin) -> bool:
        return True  # they are guessed

    def takes_context(self, event: Event) -> bool:
        if isinstance(event, Start):
            return not event.lost_context
        return isinstance(event, Read | EditDone | ShellDone)

    def encode(self, payload: JsonObject, decision: Decision) -> JsonObject | None:
        if decision.verdict == "resume":
            return {"followup_message": decision.reason}
        if decision.verdict == "deny":
            # Some versions give the model only the message for the user.
            reason = decision.reason
            return {"permission": "deny", "agent_message": reason, "user_message": reason}
        if decision.context:
            return {"additional_context": decision.context}
        return None


CLIENT = Cursor()
