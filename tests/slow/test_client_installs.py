"""`--client`: what it registers, what it says, and what `doctor` and the server make of it."""

import json
import sys

import pytest

from client_events import CLIENTS
from installing import install, settings, tree
from okf_memory.clients.hook_clients import HOOK_CLIENT_NAMES
from okf_memory.clients.registry import HOOK_CLIENTS, OPTIONAL_CLIENTS
from okf_memory.install.doctor_for_clients import check_client
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.mcp.workspace import Workspace
from support import Project

EVERY_CLIENT = [f"--client={name}" for name in CLIENTS]
CURSOR_HOOKS = ".cursor/hooks.json"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in ("CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("OKF_PYTHON", sys.executable)
    return tmp_path


def test_a_hook_knows_every_client():
    assert sorted(HOOK_CLIENT_NAMES) == sorted(client.name for client in HOOK_CLIENTS)


def test_hooks_join_the_users_own_and_leave_without_a_trace(repo):
    mine = '{"hooks": [{"type": "command", "command": "mine"}]}'
    repo.write(".codex/hooks.json", f'{{"hooks": {{"PreToolUse": [{mine}]}}}}\n')
    repo.write(
        ".gemini/settings.json", f'{{\n  // Mine.\n  "hooks": {{"AfterTool": [{mine}]}}\n}}\n'
    )
    repo.write(CURSOR_HOOKS, '{"version": 1, "hooks": {"stop": [{"command": "mine"}]}}\n')
    before = tree(repo)
    out = install(repo, *EVERY_CLIENT).out
    assert out.count("runs no hooks until") == 4 and "/hooks" in out
    assert all(client.has_own_hooks(repo.root) for client in OPTIONAL_CLIENTS)
    assert len(settings(repo, CURSOR_HOOKS)["hooks"]["stop"]) == 2
    assert install(repo).out.count("\n") == 1
    install(repo, "--uninstall")
    assert tree(repo) == before


def test_the_version_stays_for_hooks_that_the_user_added_later(repo):
    install(repo, "--client=cursor")
    hooks = settings(repo, CURSOR_HOOKS)
    hooks["hooks"]["stop"].append({"command": "mine"})
    repo.write(CURSOR_HOOKS, json.dumps(hooks))
    install(repo, "--uninstall")
    assert settings(repo, CURSOR_HOOKS) == {"version": 1, "hooks": {"stop": [{"command": "mine"}]}}


def test_the_installer_names_the_clients_that_it_sees(repo):
    assert "--client" not in install(repo).out
    repo.write(".cursor/rules/a.mdc", "")
    repo.write("opencode.json", "{}")
    assert "add: --client cursor --client opencode" in install(repo).out
    assert "add: --client opencode" in install(repo, "--client=cursor").out


def states(repo, launch="."):
    files = PlannedChanges(str(repo.root))
    folder = str((repo / launch).resolve())
    found = [check_client(client, files, folder, "") for client in OPTIONAL_CLIENTS]
    return {each.part: each.state for each in found if each.state != "ok"}


def test_doctor_and_the_server_know_whether_each_clients_hooks_run(repo, home, monkeypatch):
    monkeypatch.chdir(repo.root)
    assert "Holds are off" in Workspace(None).instructions("codex-mcp-client")
    install(repo, *EVERY_CLIENT)
    findings = repo.json("doctor")["findings"]
    assert [each["part"] for each in findings if each["state"] == "warn"] == ["codex", "bundle"]
    assert "If no hook gave you" in Workspace(None).instructions("codex-mcp-client")

    (home / "config.toml").write_text("```")
    assert "config.toml is not valid TOML" in repo.okf("doctor").out

    key = json.dumps(f"{(repo / '.codex/hooks.json').resolve()}:pre_tool_use:0:0")
    (home / "config.toml").write_text(f'[hooks.state.{key}]\ntrusted_hash = "sha256:0"\n')
    assert states(repo) == {}
    server = Workspace(None)
    assert not any("edit" in server.instructions(client.mcp_name) for client in HOOK_CLIENTS)
    assert states(repo, launch="src") == {"gemini": "warn"}

    repo.write(".codex/config.toml", "features.hooks = false\n" + repo.read(".codex/config.toml"))
    (home / "settings.json").write_text('{"disableAllHooks": true}')
    assert states(repo) == {"codex": "warn", "copilot": "warn"}
    for switch, is_off in [
        ('"enabled": false', True),
        ('"disabled": ["mine", "okf"]', True),
        ('"disabled": ["mine"]\n  // "enabled": false', False),
    ]:
        Project(home).write(".gemini/settings.json", f'{{"hooksConfig": {{{switch}\n}}}}')
        assert ("gemini" in states(repo)) == is_off
    for client in OPTIONAL_CLIENTS:
        (repo / client.hooks_file).unlink()
    assert states(repo) == dict.fromkeys(CLIENTS, "fail")


def test_doctor_knows_a_plugin_that_is_not_ours(repo):
    repo.write(".opencode/plugins/okf.js", "mine\n")
    install(repo, "--client=opencode")
    assert states(repo)["opencode"] == "fail"
