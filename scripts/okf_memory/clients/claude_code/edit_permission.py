"""Whether Claude Code would accept an edit of some files without asking the person.

A write to the bundle then needs no more approval than that. Any doubt leaves the question to them.
The client's own `ask` and `deny` rules for our tools outrank a hook, so they need no test here.
"""

import os
import re
from fnmatch import fnmatchcase

from okf_memory.clients.claude_code.hook_signs import managed_settings_file
from okf_memory.clients.claude_code.settings_layers import read_layers, read_settings
from okf_memory.clients.client import JsonObject
from okf_memory.clients.server_command import SERVER_ARGUMENTS
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import is_inside

# Such as `Edit` or `Edit(docs/**)`. The client edits no file that it may not read.
_FILE_RULE = r"(?s)(?:Edit|MultiEdit|Write|Read|\*)(?:\((?P<pattern>.*)\))?"


def is_our_server(server: object, launch_folder: str) -> bool:
    """Whether a hook's `mcp_server` is one that we set up, and so serves this repository."""
    if not isinstance(server, dict):
        return False
    if server.get("source") == "plugin":
        return True
    if server.get("source") != "project":
        return False
    root = worktree_root(launch_folder) or launch_folder
    files = [os.path.join(folder, ".mcp.json") for folder in (launch_folder, root)]
    for settings in map(read_settings, files):
        if entry := settings.get("mcpServers", {}).get("okf"):
            return bool(entry.get("args") == SERVER_ARGUMENTS)
    return False


def accepts_edits_of(files: list[str], launch_folder: str) -> bool:
    """Whether acceptEdits covers all the files, and no rule of the user's takes one out."""
    if not all(is_inside(file, launch_folder) for file in files):
        return False
    layers = read_layers(worktree_root(launch_folder) or launch_folder, launch_folder)
    for settings in [*layers, read_settings(managed_settings_file())]:
        for pattern in _guarded_patterns(settings):
            if any(_may_match(pattern, file) for file in files):
                return False
    return True


def _guarded_patterns(settings: JsonObject) -> list[str]:
    permissions = settings.get("permissions", {})
    patterns = []
    for rule in [*permissions.get("deny", []), *permissions.get("ask", [])]:
        if found := re.fullmatch(_FILE_RULE, rule.strip()):
            patterns.append(found["pattern"] or "*")
    return patterns


def _may_match(pattern: str, file: str) -> bool:
    """Whether the pattern matches the file or a folder above it, wherever it is anchored."""
    unanchored = re.sub(r"^(?:~|\.\.?)?(?:/+(?:\.\.?(?=/))?)+", "", pattern.strip())
    glob = unanchored.replace("**/", "*").replace("\\", "").rstrip("/").lower()
    path = "/" + file.replace(os.sep, "/").replace(":", "").lower()  # as rules write C:\
    return glob in ("", ".") or fnmatchcase(f"{path}/", f"*/{glob}/*")
