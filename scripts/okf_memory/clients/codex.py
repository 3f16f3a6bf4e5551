"""Codex. It keeps its servers in TOML, edits by patches, and reads through the shell."""

import json
import os
import re

from okf_memory.clients.adapted_client import PATCH, AdaptedClient
from okf_memory.clients.client import JsonObject, SettingsEntry, TextAddition
from okf_memory.clients.codex_settings import (
    HOOKS,
    SETTINGS,
    parse_toml,
    read_toml,
    skipped_events,
    table,
    users_file,
)
from okf_memory.clients.events import Origin
from okf_memory.clients.server_command import SERVER_ARGUMENTS
from okf_memory.disk.files import read_any_text
from okf_memory.errors import Refusal

AGENTS_MD_BYTES = 32 * 1024  # where it stops reading, by default
_OVERRIDE = "AGENTS.override.md"
# Not `required`, with which Codex would not start at all where the server cannot.
_SERVER = f'[mcp_servers.okf]\ncommand = "python3"\nargs = {json.dumps(SERVER_ARGUMENTS)}\n'
_EVENTS = ("SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
_HOOK_FEATURES = ("hooks", "codex_hooks")
# Past its own limit, Codex would cut a full reply that is not in English.
_CONTEXT_TOKENS = 10_000
_TRANSCRIPT_TAIL_BYTES = 2**21
# In a transcript, the record of a tool's result, or of a prompt.
_NEWS_FOR_MODEL = rb'"type":"\w+_call_output".*?"call_id":"[^"]*"|"type":"turn_context".{200}'


class Codex(AdaptedClient):
    name = "codex"
    title = "Codex"
    actor = "agent/codex"
    mcp_name = "codex-mcp-client"
    signs = (".codex",)
    trust_step = "Start codex there, trust the folder, and approve okf's hooks with /hooks."
    hooks_file = HOOKS
    strict_settings = (hooks_file,)
    event_names = {event: event for event in _EVENTS}
    tool_names = {"apply_patch": PATCH, "Bash": "Bash"}
    argument_names = {}

    def text_additions(self, root: str, with_agents_md: bool) -> list[TextAddition]:
        return [TextAddition(SETTINGS, _SERVER, _has_our_server)]

    def settings_entries(self, root: str) -> list[SettingsEntry]:
        return self.hook_entries()

    def hook_item(self, event: str) -> JsonObject:
        from okf_memory.clients.hook_lines import TIMEOUT_SECONDS, posix_line, powershell_line

        warning = self.reply_if_not_started(event)
        hook = {
            "type": "command",
            "command": posix_line(self.name, warning),
            "commandWindows": powershell_line(self.name, warning),
            "timeout": TIMEOUT_SECONDS[event],
        }
        if event != "Stop":
            hook["additionalContextLimit"] = _CONTEXT_TOKENS
        if tools := self.tools_to_hook(event):
            return {"matcher": "|".join(tools), "hooks": [hook]}
        return {"hooks": [hook]}

    def why_hooks_are_off(self, root: str, launch_folder: str) -> tuple[str, str] | None:
        for file in (users_file(), os.path.join(root, SETTINGS)):
            settings = parse_toml(read_any_text(file))
            if settings is None:
                return f"{file} is not valid TOML", "Mend it."
            if _switches_hooks_off(settings):
                return f"hooks are switched off in {file}", "Take that out of [features] there."
        if "PreToolUse" in skipped_events(root):
            return f"you have not approved the hooks as they now stand in {HOOKS}", self.trust_step
        return None

    def skipped_events(self, root: str) -> list[str]:
        return skipped_events(root)

    def why_block_is_unread(self, root: str, block_end: int) -> tuple[str, str] | None:
        override = read_any_text(os.path.join(root, _OVERRIDE))
        if "OKF AGENT MEMORY" in override:
            return None
        if override.strip():
            return f"it reads {_OVERRIDE} instead", "Copy the block into that file."
        settings = read_toml(users_file()) | read_toml(os.path.join(root, SETTINGS))
        limit = settings.get("project_doc_max_bytes", AGENTS_MD_BYTES)
        if isinstance(limit, int) and block_end > limit:
            fix = "Move the block, with its markers, to the top. Upgrades leave it there."
            return f"it stops after {limit:,} bytes", fix
        return None

    def is_hook_settings(self, path: str) -> bool:
        return path.endswith((f"/{self.hooks_file}", f"/{SETTINGS}"))

    def enforcement_in(self, path: str, settings_text: str) -> object:
        if not path.endswith(SETTINGS):
            return super().enforcement_in(path, settings_text)
        settings = parse_toml(settings_text) or {}
        return [_switches_hooks_off(settings), table(settings, "hooks").get("state")]

    def in_claude_terms(self, payload: JsonObject) -> JsonObject:
        payload = super().in_claude_terms(payload)
        if payload["tool_name"] == PATCH and "command" in payload["tool_input"]:
            payload["tool_input"] = {"patch": payload["tool_input"]["command"]}
        return payload

    def batch_of(self, origin: Origin) -> str:
        """The last news that the model had when it made the call, by the transcript."""
        if not (origin.call and os.path.isfile(origin.transcript)):
            return ""
        with open(origin.transcript, "rb") as file:
            file.seek(max(os.path.getsize(origin.transcript) - _TRANSCRIPT_TAIL_BYTES, 0))
            before_call, _, _ = file.read().partition(f'"call_id":"{origin.call}"'.encode())
        news = re.findall(_NEWS_FOR_MODEL, before_call)
        return repr(news[-1:])


CLIENT = Codex()


def _switches_hooks_off(settings: JsonObject) -> bool:
    return any(table(settings, "features").get(name) is False for name in _HOOK_FEATURES)


def _has_our_server(text: str) -> bool:
    import tomllib

    try:
        settings = tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise Refusal(
            f"{SETTINGS} is not valid TOML with an [mcp_servers.okf] table ({error}). "
            "Mend it and run this again."
        ) from error
    return "okf" in settings.get("mcp_servers", {})
