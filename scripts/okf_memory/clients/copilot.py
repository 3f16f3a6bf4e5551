"""GitHub Copilot. Its CLI also reads Claude Code's hooks and .mcp.json. VS Code needs an entry."""

import os
import re

from okf_memory.clients.adapted_client import (
    PATCH,
    AdaptedClient,
    read_commented_settings,
    settings_match,
)
from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE, SERVERS_FILE
from okf_memory.clients.claude_code.payloads import text_at
from okf_memory.clients.client import InstructionFile, JsonObject, SettingsEntry
from okf_memory.clients.decision import Decision
from okf_memory.clients.events import Event, Origin, Start, Stop
from okf_memory.clients.server_command import SERVER_IN_EDITOR
from okf_memory.locations import is_inside

# Its own payloads do not name their event. The first of these fields that one has tells which.
_EVENT_BY_FIELD = {
    "tool_result": "PostToolUse",
    "error": "PostToolUseFailure",
    "tool_name": "PreToolUse",
    "stop_reason": "Stop",
    "source": "SessionStart",
    "trigger": "PreCompact",
    "agent_name": "SubagentStart",
    "prompt": "UserPromptSubmit",
}
_PROJECT_SETTINGS = (".github/copilot/settings.json", ".github/copilot/settings.local.json")
_USER_SETTINGS = ("settings.json", "config.json")


class Copilot(AdaptedClient):
    name = "copilot"
    title = "Copilot CLI"
    actor = "agent/copilot"
    mcp_name = "copilot-cli"
    signs = (".github/copilot-instructions.md", ".github/copilot", ".github/hooks")
    trust_step = "Start copilot there, and trust the folder."
    commented_settings = (".vscode/",)
    instruction_file = InstructionFile(
        "GitHub Copilot", ".github/copilot-instructions.md", "../AGENTS.md"
    )
    can_ask = True
    hooks_file = ".github/hooks/okf.json"
    strict_settings = (hooks_file, SERVERS_FILE)
    switched_off = r'"disableAllHooks"\s*:\s*true'
    event_names = {
        "sessionStart": "SessionStart",
        "subagentStart": "SubagentStart",
        "preCompact": "PreCompact",
        "userPromptSubmitted": "UserPromptSubmit",
        "preToolUse": "PreToolUse",
        "postToolUse": "PostToolUse",
        "agentStop": "Stop",
    }
    tool_names = {
        "view": "Read",
        "create": "Write",
        "edit": "Edit",
        "str_replace": "Edit",
        "str_replace_editor": "Edit",
        "apply_patch": PATCH,
        "bash": "Bash",
        "powershell": "PowerShell",
    }
    argument_names = {
        "path": "file_path",
        "file_text": "content",
        "old_str": "old_string",
        "new_str": "new_string",
        "input": "patch",
        "detach": "run_in_background",
    }

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        return [
            SettingsEntry(".vscode/mcp.json", ["servers", "okf"], SERVER_IN_EDITOR),
            SettingsEntry(self.hooks_file, ["version"], 1),
            *self.hook_entries(),
        ]

    def hook_item(self, event: str) -> JsonObject:
        from okf_memory.clients.hook_lines import TIMEOUT_SECONDS, posix_line, powershell_line

        warning = self.reply_if_not_started(event)
        hook: JsonObject = {"type": "command"}
        if tools := self.tools_to_hook(event):
            hook["matcher"] = "|".join(tools)
        hook["bash"] = posix_line(self.name, warning)
        hook["powershell"] = powershell_line(self.name, warning)
        hook["timeoutSec"] = TIMEOUT_SECONDS[event]
        return hook

    def runs_our_hooks(self, root: str, launch_folder: str) -> bool:
        has_hooks = self.has_own_hooks(root) or CLAUDE_CODE.runs_our_hooks(root, root)
        return has_hooks and not self.why_hooks_are_off(root, launch_folder)

    def why_hooks_are_off(self, root: str, launch_folder: str) -> tuple[str, str] | None:
        files = _users_files()
        files += [os.path.join(root, name) for name in (*_PROJECT_SETTINGS, self.hooks_file)]
        for file in files:
            if settings_match(file, self.switched_off):
                return f"hooks are switched off in {file}", "Take disableAllHooks out of it."
        return None

    def trusts(self, root: str) -> bool:
        from okf_memory.format.concept import as_list
        from okf_memory.git.worktrees import common_folder

        if os.environ.get("COPILOT_ALLOW_ALL") == "true":
            return True
        for file in _users_files():
            for folder in as_list(read_commented_settings(file).get("trustedFolders")):
                trusted = os.path.realpath(str(folder))
                # A linked worktree shares the trust of the main one.
                if is_inside(root, trusted) or is_inside(common_folder(root), trusted):
                    return True
        return False

    def is_hook_settings(self, path: str) -> bool:
        users_files = [f".copilot/{name}" for name in _USER_SETTINGS]
        return path.endswith((self.hooks_file, *_PROJECT_SETTINGS, *users_files))

    def is_set_up_at(self, folder: str) -> bool:
        return True  # it runs Claude Code's hooks too

    def event_id(self, payload: JsonObject) -> str:
        return text_at(payload, "timestamp")

    def in_claude_terms(self, payload: JsonObject) -> JsonObject:
        fields = {re.sub("([A-Z])", r"_\1", key).lower(): value for key, value in payload.items()}
        fields.setdefault("tool_input", fields.get("tool_args"))
        for field, event in _EVENT_BY_FIELD.items():
            if field in fields:
                fields.setdefault("hook_event_name", event)
        # A subagent has a session of its own, but what the person allowed holds for it too.
        fields["session_id"] = fields.get("parent_agent_id") or fields.get("session_id")
        fields = super().in_claude_terms(fields)
        # Some models get str_replace_editor, which reads too.
        if fields["tool_name"] == "Edit" and fields["tool_input"].get("command") == "view":
            fields["tool_name"] = "Read"
        return fields

    def decode(self, payload: JsonObject) -> Event | None:
        # A call that failed may be one that the person declined, so it must not count as allowed.
        if "error" in payload:
            return None
        event = super().decode(payload)
        # A conversation that it resumes has lost the brief, and the rules that came with tools.
        if isinstance(event, Start) and event.is_resumed:
            return event._replace(lost_context=True)
        return event

    def origin_of(self, payload: JsonObject) -> Origin:
        # The calls that the model sends together all bear the same time.
        return super().origin_of(payload)._replace(step=str(payload.get("timestamp", "")))

    def batch_of(self, origin: Origin) -> str:
        return origin.step

    def takes_context(self, event: Event) -> bool:
        if isinstance(event, Start):
            return event.is_resumed or not event.lost_context
        return not isinstance(event, Stop)

    def encode_notice(self, notice: str) -> JsonObject:
        return {"type": "progress", "message": notice}

    def encode(self, payload: JsonObject, decision: Decision) -> JsonObject | None:
        reply = {}
        if decision.verdict == "resume":
            reply = {"decision": "block", "reason": decision.reason}
        if decision.verdict in ("ask", "deny"):
            reply["permissionDecision"] = decision.verdict
            reply["permissionDecisionReason"] = decision.reason
        if decision.context:
            reply["additionalContext"] = decision.context
        return reply or None


CLIENT = Copilot()


def _users_files() -> list[str]:
    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    return [os.path.join(home, name) for name in _USER_SETTINGS]
