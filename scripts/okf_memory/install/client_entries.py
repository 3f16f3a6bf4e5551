"""What each client needs in its own settings."""

import json
import os

from okf_memory.install.launch_commands import (
    PYTHON,
    SERVER_ARGUMENTS,
    SHARED_SETTINGS,
    repository_hooks,
)
from okf_memory.install.manifest import Entry

CLIENTS = ("codex", "cursor", "gemini", "copilot", "opencode")
READ_TOOLS = ("okf_search", "okf_show", "okf_validate", "okf_check", "okf_changes")
CODEX_SETTINGS = ".codex/config.toml"
CODEX_SERVER = f'[mcp_servers.okf]\ncommand = "python3"\nargs = {json.dumps(SERVER_ARGUMENTS)}\n'


def wanted_entries(root: str, clients: list[str]) -> list[Entry]:
    server = {"command": "python3", "args": SERVER_ARGUMENTS}
    entries = [
        Entry(".mcp.json", ["mcpServers", "okf"], {**server, "command": PYTHON}),
        Entry(SHARED_SETTINGS, ["enabledMcpjsonServers"], "okf", listed=True),
    ]
    for name in READ_TOOLS:
        entries.append(Entry(SHARED_SETTINGS, ["permissions", "allow"], f"mcp__okf__{name}", True))
    for event, group in repository_hooks().items():
        entries.append(Entry(SHARED_SETTINGS, ["hooks", event], group, listed=True))

    # An editor may start the server anywhere, and names the workspace by a variable.
    flag, code, command = SERVER_ARGUMENTS
    arguments = [flag, f"import os, sys; os.chdir(sys.argv.pop()); {code}", command]
    in_editor = {"type": "stdio", "command": "python3", "args": [*arguments, "${workspaceFolder}"]}
    if "cursor" in clients:
        entries.append(Entry(".cursor/mcp.json", ["mcpServers", "okf"], in_editor))
    if "copilot" in clients:
        entries.append(Entry(".vscode/mcp.json", ["servers", "okf"], in_editor))
    if "gemini" in clients:
        entries.append(Entry(".gemini/settings.json", ["mcpServers", "okf"], server))
    if "opencode" in clients:
        commented = os.path.exists(os.path.join(root, "opencode.jsonc"))
        local = {"type": "local", "command": ["python3", *SERVER_ARGUMENTS]}
        entries.append(
            Entry("opencode.jsonc" if commented else "opencode.json", ["mcp", "okf"], local)
        )
    return entries
