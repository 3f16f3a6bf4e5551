"""Every client that okf knows."""

from collections.abc import Collection

from okf_memory.clients import codex, copilot, cursor, gemini, opencode
from okf_memory.clients.adapted_client import AdaptedClient
from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE
from okf_memory.clients.client import Client, HookClient
from okf_memory.clients.windsurf import Windsurf

# Claude Code is always set up. These are set up when `--client` names them.
OPTIONAL_CLIENTS: list[AdaptedClient] = [
    codex.CLIENT,
    cursor.CLIENT,
    gemini.CLIENT,
    copilot.CLIENT,
    opencode.CLIENT,
]
OPTIONAL_CLIENT_NAMES = [client.name for client in OPTIONAL_CLIENTS]
HOOK_CLIENTS: list[HookClient] = [CLAUDE_CODE, *OPTIONAL_CLIENTS]
CLIENTS: list[Client] = [CLAUDE_CODE, *OPTIONAL_CLIENTS[:2], Windsurf(), *OPTIONAL_CLIENTS[2:]]
INSTRUCTION_FILES = [client.instruction_file for client in CLIENTS if client.instruction_file]


def chosen_clients(names: Collection[str]) -> list[Client]:
    """Claude Code, and the optional clients among `names`."""
    return [client for client in CLIENTS if client is CLAUDE_CODE or client.name in names]


def is_our_hook(settings_item: object) -> bool:
    """Whether an item of an array in some client's settings runs okf."""
    return any(client.is_our_hook(settings_item) for client in CLIENTS)


def allows_comments(settings_file: str) -> bool:
    """Whether the client that reads this JSON file accepts comments and trailing commas."""
    return any(settings_file.startswith(client.commented_settings) for client in CLIENTS)
