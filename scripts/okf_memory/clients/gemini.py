"""Gemini CLI. It reads a project's settings only in the folder where it is launched."""

import os
import re

from okf_memory.clients.adapted_client import AdaptedClient, read_commented_settings, settings_match
from okf_memory.clients.claude_code.payloads import text_at
from okf_memory.clients.client import JsonObject, SettingsEntry, TextAddition, imports_agents_md
from okf_memory.clients.decision import Decision
from okf_memory.clients.events import (
    BatchDone,
    EditDone,
    Event,
    Origin,
    Prompt,
    Read,
    ShellDone,
    Start,
)
from okf_memory.clients.gemini_paths import corrected_path
from okf_memory.clients.server_command import SERVER_ARGUMENTS
from okf_memory.locations import is_inside

_HOOK_NAME = "okf"
_TRUSTS_ALL = r'"folderTrust"\s*:\s*\{[^}]*"enabled"\s*:\s*false'


class Gemini(AdaptedClient):
    name = "gemini"
    title = "Gemini CLI"
    actor = "agent/gemini-cli"
    mcp_name = "gemini-cli-mcp-client"
    signs = (".gemini", "GEMINI.md")
    trust_step = "Start gemini in the repository's root, and trust the folder."
    commented_settings = (".gemini/",)
    hides_agents = True
    hooks_file = ".gemini/settings.json"
    strict_settings = (hooks_file,)
    switched_off = (
        rf'"hooksConfig"\s*:\s*\{{[^}}]*("enabled"\s*:\s*false|"disabled"\s*:[^\]]*"{_HOOK_NAME}")'
    )
    event_names = {
        "SessionStart": "SessionStart",
        "BeforeAgent": "UserPromptSubmit",
        "BeforeModel": "PostToolBatch",
        "BeforeTool": "PreToolUse",
        "AfterTool": "PostToolUse",
        "AfterAgent": "Stop",
    }
    tool_names = {
        "read_file": "Read",
        "write_file": "Write",
        "replace": "Edit",
        "run_shell_command": "Bash",
    }
    argument_names = {
        "allow_multiple": "replace_all",
        "dir_path": "cwd",
        "is_background": "run_in_background",
    }
    read_event = "PostToolUse"

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        server = {"command": "python3", "args": SERVER_ARGUMENTS}
        return [SettingsEntry(self.hooks_file, ["mcpServers", "okf"], server), *self.hook_entries()]

    def text_additions(self, root: str, with_agents_md: bool) -> list[TextAddition]:
        """It reads AGENTS.md only if GEMINI.md imports it."""
        if not with_agents_md:
            return []
        return [TextAddition("GEMINI.md", "@./AGENTS.md\n", imports_agents_md)]

    def hook_item(self, event: str) -> JsonObject:
        from okf_memory.clients.hook_lines import PYTHON, TIMEOUT_SECONDS, line_for_any_shell

        # Gemini fills in the variable itself, and shows the person why a command did not run.
        command = line_for_any_shell(self.name, PYTHON)
        milliseconds = TIMEOUT_SECONDS[event] * 1000
        hook = {"name": _HOOK_NAME, "type": "command", "command": command, "timeout": milliseconds}
        if tools := self.tools_to_hook(event):
            return {"matcher": f"^({'|'.join(tools)})$", "hooks": [hook]}
        return {"hooks": [hook]}

    def why_hooks_are_off(self, root: str, launch_folder: str) -> tuple[str, str] | None:
        if launch_folder != root:
            return "it reads no hooks in a subfolder", f"Start gemini in {root}"
        for folder in (_home(), root):
            file = os.path.join(folder, self.hooks_file)
            if settings_match(file, self.switched_off):
                return f"hooks are switched off in {file}", "Take that out of hooksConfig there."
        return None

    def trusts(self, root: str) -> bool:
        if os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
            return True
        if settings_match(os.path.join(_home(), self.hooks_file), _TRUSTS_ALL):
            return True
        usual_file = os.path.join(_home(), ".gemini/trustedFolders.json")
        file = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or usual_file
        levels = read_commented_settings(file)
        for path in sorted(levels, key=len, reverse=True):  # the longest that applies decides
            folder = path
            if levels[path] == "TRUST_PARENT":
                folder = os.path.dirname(path)
            if is_inside(root, os.path.realpath(folder)):
                return levels[path] in ("TRUST_FOLDER", "TRUST_PARENT")
        return False

    def in_claude_terms(self, payload: JsonObject) -> JsonObject:
        # With -p, our brief stands before the first prompt.
        prompt = re.sub(r"(?s)^<hook_context>.*?</hook_context>\s*", "", text_at(payload, "prompt"))
        answer = payload.get("prompt_response")
        # A conversation that it resumes has lost each message that began with a hook's context.
        if payload.get("source") == "resume":
            payload = payload | {"source": "clear"}
        payload = super().in_claude_terms(payload)
        arguments = payload["tool_input"]
        if name := text_at(arguments, "file_path"):
            cwd = self.origin_of(payload).cwd
            must_exist = bool(arguments.get("old_string"))
            arguments["file_path"] = _changed_file(payload) or corrected_path(name, cwd, must_exist)
        return payload | {"prompt": prompt, "last_assistant_message": answer}

    def decode(self, payload: JsonObject) -> Event | None:
        event = super().decode(payload)
        request = payload.get("llm_request")
        if isinstance(event, BatchDone) and isinstance(request, dict):
            messages = request.get("messages")
            if isinstance(messages, list) and messages:
                return event._replace(first_message=str(messages[0]))
        return event

    def reports_batches(self, origin: Origin) -> bool:
        return True

    def takes_context(self, event: Event) -> bool:
        return isinstance(event, Start | Prompt | Read | EditDone | ShellDone)

    def encode(self, payload: JsonObject, decision: Decision) -> JsonObject | None:
        reply: JsonObject = {}
        if decision.verdict == "deny":
            reply = {"decision": "deny", "reason": decision.reason}
        if decision.verdict == "resume":
            reply = {"decision": "block", "reason": decision.reason}
        if decision.notice:
            reply["systemMessage"] = decision.notice
        if decision.context:
            reply["hookSpecificOutput"] = {
                "hookEventName": payload["hook_event_name"],
                "additionalContext": decision.context,
            }
        return reply or None


CLIENT = Gemini()


def _home() -> str:
    return os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")


def _changed_file(payload: JsonObject) -> str:
    """The path that Gemini reports after an edit that went through, or else ""."""
    match payload:
        case {"tool_response": {"returnDisplay": {"filePath": str(path)}}}:
            return path
    return ""
