"""The checks of `okf doctor` that concern Claude Code: its links, its hooks and its server.

`reinstall` is the advice to give where installing again would mend the fault.
"""

import json
import os
import subprocess

from okf_memory import dependencies
from okf_memory.agents_md.managed_block import BEGIN
from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE, CLAUDE_MD_FILES, SERVERS_FILE
from okf_memory.clients.claude_code.hook_commands import (
    LOCAL_SETTINGS,
    SHARED_SETTINGS,
    our_hook_groups,
    repository_hooks,
)
from okf_memory.clients.claude_code.hook_signs import why_no_hook_runs
from okf_memory.clients.claude_code.settings_layers import read_settings, runs_our_hooks
from okf_memory.clients.client import JsonObject
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.format.concept import as_list
from okf_memory.format.text import first_few
from okf_memory.install import pack
from okf_memory.install.diagnosis import Diagnosis
from okf_memory.install.manifest import Manifest
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.install.settings_file import open_settings
from okf_memory.locations import command_line

MOST_NAMED = 3
_ANSWER_SECONDS = 120  # the server's first start may install packages


def python_of_clients() -> str:
    """The Python in which hooks and the server run. It need not be this one."""
    return os.environ.get("OKF_PYTHON") or "python3"


def check_links(files: PlannedChanges, manifest: Manifest, reinstall: str) -> Diagnosis:
    broken = []
    for link, source in pack.links_for(CLAUDE_CODE, manifest.files).items():
        file = link
        if source == pack.SKILL:
            file = f"{link}/SKILL.md"
        is_text = link in manifest.links and files.get(link) == manifest.links[link].encode()
        if is_text or not os.path.isfile(files.full_path(file)):
            broken.append(link)
    if broken:
        detail = f"missing or checked out as text: {first_few(broken, MOST_NAMED)}"
        return Diagnosis("links", "fail", detail, reinstall)
    if _local_file_hides_agents_md(files):
        detail = "CLAUDE.local.md stops Claude Code from reading AGENTS.md"
        return Diagnosis("links", "warn", detail, "Add the line @AGENTS.md to it.")
    return Diagnosis("links", "ok", "Claude Code can read the skill and the commands")


def check_hooks(files: PlannedChanges, launch_folder: str, reinstall: str) -> Diagnosis:
    shared = our_hook_groups(_read_or_refuse(files, SHARED_SETTINGS))
    local = our_hook_groups(_read_or_refuse(files, LOCAL_SETTINGS))
    if missing := [event for event in repository_hooks() if event not in shared]:
        detail = f"not in {SHARED_SETTINGS}: {first_few(missing, MOST_NAMED)}"
        return Diagnosis("hooks", "fail", detail, reinstall)
    if local != shared and runs_our_hooks(files.root, files.root):
        detail = f"not yet in {LOCAL_SETTINGS}, so Claude Code has none in a subfolder"
        if local:
            detail = f"out of date in {LOCAL_SETTINGS}, which Claude Code uses in a subfolder"
        or_reinstall = reinstall.replace("Run:", "Or run:", 1)
        fix = f"Its next launch from the root mends this. {or_reinstall}"
        return Diagnosis("hooks", "warn", detail, fix)
    return check_hooks_run(files.root, launch_folder, reinstall)


def check_hooks_run(root: str, launch_folder: str, reinstall: str) -> Diagnosis:
    if found := why_no_hook_runs():
        cause, fix = found
        return Diagnosis("hooks", "fail", f"{cause}, so holds are not being enforced", fix)
    if runs_our_hooks(root, launch_folder):
        return Diagnosis("hooks", "ok", "Claude Code runs them when launched here")
    fix = f"Take disableAllHooks out of your Claude Code settings. If it is not there: {reinstall}"
    return Diagnosis("hooks", "fail", "switched off, so holds are not being enforced", fix)


def check_server(files: PlannedChanges, reinstall: str) -> Diagnosis:
    servers = _read_or_refuse(files, SERVERS_FILE).get("mcpServers")
    if not isinstance(servers, dict) or "okf" not in servers:
        return Diagnosis("mcp", "fail", f"no server named okf in {SERVERS_FILE}", reinstall)
    for name in (SHARED_SETTINGS, LOCAL_SETTINGS):
        disabled = read_settings(files.full_path(name)).get("disabledMcpjsonServers")
        if "okf" in as_list(disabled):
            fix = "Take okf out of disabledMcpjsonServers there."
            return Diagnosis("mcp", "fail", f"switched off in {name}", fix)
    if not dependencies.activate():
        return Diagnosis("mcp", "skip", "registered; not started, as packages are missing")
    command = [python_of_clients(), LAUNCHER, "mcp"]
    try:
        tool_count = _count_tools(command, files.root)
    except (OSError, subprocess.TimeoutExpired, ValueError, LookupError):
        fix = f"See why, from the repository root: {command_line(*command)}"
        return Diagnosis("mcp", "fail", "the server does not answer", fix)
    return Diagnosis("mcp", "ok", f"the server answers with {tool_count} tools")


def _count_tools(command: list[str], root: str) -> int:
    """Start the server as a client would, and ask for its tools."""
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "doctor"}}
    requests = [
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
    ]
    lines = "".join(f"{json.dumps(request)}\n" for request in requests)
    server = subprocess.run(
        command, cwd=root, input=lines.encode(), capture_output=True, timeout=_ANSWER_SECONDS
    )
    last_reply = json.loads(server.stdout.splitlines()[-1])
    return len(last_reply["result"]["tools"])


def _local_file_hides_agents_md(files: PlannedChanges) -> bool:
    if files.get_text("CLAUDE.local.md") is None:
        return False
    texts = "".join(files.get_text(name) or "" for name in CLAUDE_MD_FILES)
    return "AGENTS.md" not in texts and BEGIN not in texts


def _read_or_refuse(files: PlannedChanges, name: str) -> JsonObject:
    """The settings as Claude Code reads them. A syntax error is refused, with its line."""
    if settings := open_settings(files, name):
        settings.get([])
    return read_settings(files.full_path(name))
