"""Codex, which keeps its servers in TOML and reads AGENTS.md by itself."""

import json

from okf_memory.clients.client import Client, TextAddition
from okf_memory.clients.server_command import SERVER_ARGUMENTS
from okf_memory.errors import Refusal
from okf_memory.format.text import BOM

_SETTINGS = ".codex/config.toml"
_SERVER = f'[mcp_servers.okf]\ncommand = "python3"\nargs = {json.dumps(SERVER_ARGUMENTS)}\n'


class Codex(Client):
    name = "codex"

    def text_additions(self, root: str, with_agents_md: bool) -> list[TextAddition]:
        return [TextAddition(_SETTINGS, _SERVER, _has_our_server)]


def _has_our_server(text: str) -> bool:
    import tomllib  # slow to import, and every user of the registry loads this module

    try:
        settings = tomllib.loads(text.removeprefix(BOM))
    except tomllib.TOMLDecodeError as error:
        raise Refusal(
            f"{_SETTINGS} is not valid TOML with an [mcp_servers.okf] table ({error}). "
            "Mend it and run this again."
        ) from error
    return "okf" in settings.get("mcp_servers", {})
