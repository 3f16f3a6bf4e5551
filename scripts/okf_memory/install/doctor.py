"""Whether an installation is in working order, and how to mend each part."""

import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

from okf_memory import dependencies
from okf_memory.errors import OkfError
from okf_memory.format.concept import as_list
from okf_memory.format.text import first_few
from okf_memory.install import pack
from okf_memory.install.json_settings import Settings
from okf_memory.install.launch_commands import (
    LAUNCHER,
    LOCAL_SETTINGS,
    SHARED_SETTINGS,
    repository_hooks,
)
from okf_memory.install.local_hooks import hooks_active, our_hooks, plugin_enabled
from okf_memory.install.manifest import MANIFEST, Manifest, digest, read_manifest
from okf_memory.install.planned_changes import Changes
from okf_memory.locations import (
    command_line,
    display_path,
    nearest_folder_with,
    okf_command,
    pack_folder,
)
from okf_memory.requests.audits import ValidateRequest
from okf_memory.store.discovery import find_bundle
from okf_memory.store.settings import client_settings

_MOST_NAMED = 3
_ANSWER_SECONDS = 120  # the server's first start may install packages


class Finding(NamedTuple):
    part: str
    state: str  # ok, warn, fail or skip
    detail: str
    fix: str = ""


def examine(start: str) -> list[Finding]:
    root = nearest_folder_with(start, MANIFEST, ".git") or start
    findings = [_python(), _packages()]
    try:
        findings += _installation(root, start)
    except OkfError as error:
        findings.append(Finding("pack", "fail", str(error)))
    return [*findings, _bundle(start)]


def _client_python() -> str:
    return os.environ.get("OKF_PYTHON") or "python3"


def _python() -> Finding:
    """Hooks and the server run in the Python on PATH, which need not be this one."""
    name = _client_python()
    fix = "Install Python 3.11 or newer as python3, or set OKF_PYTHON to one."
    program = shutil.which(name)
    if program is None:
        return Finding("python", "fail", f"clients run {name}, which is not on PATH", fix)
    probe = "import sys; print(sys.version.split()[0]); sys.exit(sys.version_info < (3, 11))"
    done = subprocess.run([program, "-c", probe], capture_output=True, text=True)
    detail = f"{name} is {done.stdout.strip() or 'not working'}"
    if done.returncode:
        return Finding("python", "fail", detail, fix)
    return Finding("python", "ok", detail)


def _packages() -> Finding:
    try:
        dependencies.provide()  # as any first use does, since a new clone is not at fault
    except OkfError:
        missing = ", ".join(dependencies.lacking(sys.path))
        fix = f"Install them by hand: {dependencies.install_command()}"
        return Finding("dependencies", "fail", f"could not be installed: {missing}", fix)
    pinned = dependencies.pinned_folder()
    return Finding("dependencies", "ok", f"in {pinned if pinned in sys.path else 'this Python'}")


def _installation(root: str, start: str) -> list[Finding]:
    manifest = read_manifest(root)
    mend = f"Run: {okf_command('bootstrap', display_path(root), '--pack-only')}"
    if manifest is None:
        if not plugin_enabled(root, start):
            return [Finding("pack", "fail", f"not installed in {root}", mend)]
        return [Finding("pack", "ok", "from the Claude Code plugin"), _active(root, start, mend)]
    changes = Changes(root)
    return [
        _files(changes, manifest, mend),
        _links(changes, manifest, mend),
        _hooks(changes, start, mend),
        _server(changes, mend),
    ]


def _files(changes: Changes, manifest: Manifest, mend: str) -> Finding:
    contents = {name: changes.get(name) for name in manifest.files}
    if missing := [name for name, content in contents.items() if content is None]:
        if os.path.realpath(pack_folder()) == os.path.realpath(changes.full(".agents")):
            mend = f"Run install.py again, or: {command_line('git', 'restore', *missing)}"
        return Finding("pack", "fail", f"missing: {first_few(missing, _MOST_NAMED)}", mend)
    edited = [
        name
        for name, content in contents.items()
        if not isinstance(content, bytes) or digest(content) != manifest.files[name]
    ]
    if scripts := [name for name in edited if name.startswith(".agents/scripts/")]:
        fix = "Upgrades pass over edited scripts. Delete them and run install.py again."
        return Finding("pack", "warn", f"edited: {first_few(scripts, _MOST_NAMED)}", fix)
    yours = f"; you edited {first_few(edited, _MOST_NAMED)}" if edited else ""
    return Finding("pack", "ok", f"version {manifest.version}{yours}")


def _links(changes: Changes, manifest: Manifest, mend: str) -> Finding:
    broken = []
    for place, source in pack.for_claude(manifest.files).items():
        file = changes.full(f"{place}/SKILL.md" if source == pack.SKILL else place)
        as_text = changes.get(place) == manifest.links.get(place, "\0").encode()
        if as_text or not os.path.isfile(file):
            broken.append(place)
    if broken:
        return Finding(
            "links",
            "fail",
            f"missing or checked out as text: {first_few(broken, _MOST_NAMED)}",
            mend,
        )
    imports = (changes.text(name) or "" for name in ("CLAUDE.md", ".claude/CLAUDE.md"))
    private = changes.text("CLAUDE.local.md")
    if private is not None and not any("AGENTS.md" in text for text in [private, *imports]):
        detail = "CLAUDE.local.md stops Claude Code from reading AGENTS.md"
        return Finding("links", "warn", detail, "Add the line @AGENTS.md to it.")
    return Finding("links", "ok", "Claude Code can read the skill and the commands")


def _hooks(changes: Changes, start: str, mend: str) -> Finding:
    shared, local = (our_hooks(_read(changes, name)) for name in (SHARED_SETTINGS, LOCAL_SETTINGS))
    if missing := [event for event in repository_hooks() if event not in shared]:
        return Finding(
            "hooks", "fail", f"not in {SHARED_SETTINGS}: {first_few(missing, _MOST_NAMED)}", mend
        )
    active = _active(changes.root, changes.root, mend)
    if active.state == "ok" and local != shared:
        detail = f"not yet in {LOCAL_SETTINGS}, so a launch from a subfolder has none"
        return Finding("hooks", "warn", detail, f"The first conversation adds them. {mend}")
    return _active(changes.root, start, mend)


def _active(root: str, start: str, mend: str) -> Finding:
    if hooks_active(root, start):
        return Finding("hooks", "ok", "Claude Code runs them when launched here")
    fix = f"Take disableAllHooks out of your Claude Code settings. If it is not there: {mend}"
    return Finding("hooks", "fail", "switched off, so holds are not being enforced", fix)


def _server(changes: Changes, mend: str) -> Finding:
    servers = _read(changes, ".mcp.json").get("mcpServers")
    if not isinstance(servers, dict) or "okf" not in servers:
        return Finding("mcp", "fail", "no server named okf in .mcp.json", mend)
    for name in (SHARED_SETTINGS, LOCAL_SETTINGS):
        if "okf" in as_list(client_settings(changes.full(name)).get("disabledMcpjsonServers")):
            fix = "Take okf out of disabledMcpjsonServers there."
            return Finding("mcp", "fail", f"switched off in {name}", fix)
    if not dependencies.activate():
        return Finding("mcp", "skip", "registered; not started, as packages are missing")
    command = [_client_python(), LAUNCHER, "mcp"]
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "doctor"}}
    requests = [
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/list"},
    ]
    try:
        done = subprocess.run(
            command,
            cwd=changes.root,
            input="".join(f"{json.dumps(request)}\n" for request in requests).encode(),
            capture_output=True,
            timeout=_ANSWER_SECONDS,
        )
        tools = json.loads(done.stdout.splitlines()[-1])["result"]["tools"]
    except (OSError, subprocess.TimeoutExpired, ValueError, LookupError):
        fix = f"See why, from the repository root: {command_line(*command)}"
        return Finding("mcp", "fail", "the server does not answer", fix)
    return Finding("mcp", "ok", f"the server answers with {len(tools)} tools")


def _bundle(start: str) -> Finding:
    path = find_bundle(start)
    if path is None:
        return Finding(
            "bundle", "warn", "none yet", f"Type /okf-init, or run: {okf_command('init')}"
        )
    if not dependencies.activate():
        return Finding(
            "bundle", "skip", f"{display_path(path)} not checked, as packages are missing"
        )
    from okf_memory.audit.validate import validate
    from okf_memory.store.memory import Memory

    report = Memory(path).run(lambda memory: validate(memory, ValidateRequest()))
    counts = f"{report['concept_count']} concept(s), {len(report['errors'])} error(s)"
    detail = f"{display_path(path)}: {counts}"
    if not report["gate_passed"]:
        return Finding(
            "bundle", "fail", detail, f"See why: {okf_command('validate', display_path(path))}"
        )
    return Finding("bundle", "ok", detail)


def _read(changes: Changes, name: str) -> dict[str, object]:
    """As the client reads it, but raising a Refusal that gives the line of a syntax error."""
    if settings := Settings.open(changes, name):
        settings.get([])
    return client_settings(changes.full(name))
