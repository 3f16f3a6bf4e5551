"""Every client that okf knows."""

from collections.abc import Collection

from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE
from okf_memory.clients.client import Client
from okf_memory.clients.codex import Codex
from okf_memory.clients.copilot import Copilot
from okf_memory.clients.cursor import Cursor
from okf_memory.clients.gemini import Gemini
from okf_memory.clients.opencode import OpenCode

# Claude Code is always set up. These are set up when `--client` names them.
_OPTIONAL: list[Client] = [Codex(), Cursor(), Gemini(), Copilot(), OpenCode()]
OPTIONAL_CLIENT_NAMES = [client.name for client in _OPTIONAL]


def chosen_clients(names: Collection[str]) -> list[Client]:
    """Claude Code, and the optional clients among `names`."""
    return [CLAUDE_CODE, *(client for client in _OPTIONAL if client.name in names)]


def allows_comments(settings_file: str) -> bool:
    """Whether the client that reads this JSON file accepts comments and trailing commas."""
    return any(settings_file.startswith(client.commented_settings) for client in _OPTIONAL)
