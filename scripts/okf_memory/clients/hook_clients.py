"""Finding the client that a hook is about, without loading the modules of all the others."""

import os

from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE
from okf_memory.clients.client import HookClient, JsonObject

# The folders with files that can switch our hooks off, and the client that reads each.
SETTINGS_FOLDERS = {
    "/.claude": "claude",
    "/.codex": "codex",
    "/.cursor": "cursor",
    "/.gemini": "gemini",
    "/.copilot": "copilot",
    "/.github/copilot": "copilot",
    "/.github/hooks": "copilot",
    "/.opencode/plugins": "opencode",
}
HOOK_CLIENT_NAMES = list(dict.fromkeys(SETTINGS_FOLDERS.values()))


def hook_client(name: str) -> HookClient:
    if name == CLAUDE_CODE.name:
        return CLAUDE_CODE
    client: HookClient = __import__(f"okf_memory.clients.{name}", fromlist=["CLIENT"]).CLIENT
    return client


def sender_of(payload: JsonObject) -> HookClient:
    """The client that has run one of Claude Code's hooks. Copilot and Cursor run them too."""
    if "cursor_version" in payload or payload.keys() >= {"conversation_id", "workspace_roots"}:
        return hook_client("cursor")
    # Claude Code gives no time, and always names its transcript.
    may_be_copilot = "COPILOT_PROJECT_DIR" in os.environ or "transcript_path" not in payload
    if "timestamp" in payload and may_be_copilot:
        return hook_client("copilot")
    return CLAUDE_CODE


def client_with_hook_settings(path: str) -> HookClient | None:
    """The client whose hooks this file can switch off. It is in lower case, with slashes."""
    folder, _, _ = path.rpartition("/")
    for ending, name in SETTINGS_FOLDERS.items():
        if folder.endswith(ending) and hook_client(name).is_hook_settings(path):
            return hook_client(name)
    return None
