"""Whether Claude Code would accept an edit of some files without asking the person.

A write to the bundle then needs no more approval than that. Any doubt leaves the question to them.
The client's own `ask` and `deny` rules for our tools outrank a hook, so they need no test here.
"""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from okf_memory.clients.claude_code.hook_signs import managed_settings_file
from okf_memory.clients.claude_code.settings_layers import claude_folder, read_layers, read_settings
from okf_memory.clients.client import JsonObject
from okf_memory.clients.server_command import SERVER_ARGUMENTS
from okf_memory.clients.server_mark import redirected_server_mark
from okf_memory.git.worktrees import worktree_root
from okf_memory.locations import is_inside

# Such as `Edit` or `Edit(docs/**)`.
_RULE = r"(?s)(?P<tool>[^(]+)(?:\((?P<pattern>.*)\))?"
# The client edits no file that it may not read.
_FILE_TOOLS = ("Edit", "MultiEdit", "Write", "Read")


def is_our_server(server: object, launch_folder: str) -> bool:
    """Whether a hook's `mcp_server` is one that we set up, and so serves this repository."""
    if not isinstance(server, dict):
        return False
    # A server keeps the arguments of its start, whatever .mcp.json says by now.
    if os.path.exists(redirected_server_mark(launch_folder)):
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
    for settings in settings_in_force(launch_folder):
        for pattern in _guarded_patterns(settings):
            for spelling in (pattern, *_through_links(pattern, launch_folder)):
                if any(_may_match(spelling, file) for file in files):
                    return False
    return True


def settings_in_force(launch_folder: str) -> list[JsonObject]:
    """The user's and the project's settings, and the organisation's."""
    managed = Path(managed_settings_file())
    drop_ins = managed.with_suffix(".d").glob("*.json")
    remote_copy = Path(claude_folder(), "remote-settings.json")
    policies = [read_settings(str(file)) for file in (managed, *drop_ins, remote_copy)]
    return [*read_layers(worktree_root(launch_folder) or launch_folder, launch_folder), *policies]


def _guarded_patterns(settings: JsonObject) -> list[str]:
    permissions = settings.get("permissions", {})
    patterns = []
    for rule in [*permissions.get("deny", []), *permissions.get("ask", [])]:
        found = re.fullmatch(_RULE, rule.strip())
        if found and any(fnmatchcase(tool, found["tool"]) for tool in _FILE_TOOLS):
            patterns.append(found["pattern"] or "*")
    return patterns


def _through_links(pattern: str, launch_folder: str) -> list[str]:
    """The pattern as a real path, from each folder where it may start and so pass a link."""
    relative = pattern.strip().removeprefix("~").lstrip("/")
    root = worktree_root(launch_folder) or launch_folder
    spellings = []
    for anchor in (launch_folder, root, claude_folder(), os.path.expanduser("~"), os.sep):
        path = os.path.abspath(os.path.join(anchor, relative))
        real_path = os.path.realpath(path)
        if real_path != path:
            spellings.append(real_path.replace(os.sep, "/").replace(":", ""))
    return spellings


def _may_match(pattern: str, file: str) -> bool:
    """Whether the pattern matches the file or a folder above it, wherever it is anchored."""
    unanchored = re.sub(r"^(?:~|\.\.?)?(?:/+(?:\.\.?(?=/))?)+", "", pattern.strip())
    glob = unanchored.replace("**/", "*").replace("\\", "").rstrip("/").lower()
    glob = re.sub(r"\[.*\]|\{.*\}", "*", glob)  # the client reads these otherwise than fnmatch
    path = "/" + file.replace(os.sep, "/").replace(":", "").lower()  # as rules write C:\
    return glob in ("", ".") or fnmatchcase(f"{path}/", f"*/{glob}/*")
