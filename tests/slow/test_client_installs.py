"""`--client`: what it registers, what it says, and what `doctor` and the server make of it."""

import json
import sys

import pytest

from client_events import CLIENTS, Codex
from installing import install, settings, tree
from okf_memory.clients.codex_settings import approvals_for
from okf_memory.clients.hook_clients import HOOK_CLIENT_NAMES
from okf_memory.clients.registry import HOOK_CLIENTS, OPTIONAL_CLIENTS
from okf_memory.install.doctor_for_clients import check_client
from okf_memory.install.planned_changes import PlannedChanges
from okf_memory.mcp.workspace import Workspace
from support import Project

EVERY_CLIENT = [f"--client={name}" for name in CLIENTS]
CODEX_HOOKS = ".codex/hooks.json"
CURSOR_HOOKS = ".cursor/hooks.json"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in ("CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    for variable in ("COPILOT_ALLOW_ALL", "GEMINI_CLI_TRUST_WORKSPACE"):
        monkeypatch.delenv(variable, raising=False)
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


def trust_in_all(repo, home):
    approvals = ""
    for event, groups in settings(repo, CODEX_HOOKS)["hooks"].items():
        for place, digest in approvals_for(event, groups):
            key = json.dumps(f"{(repo / CODEX_HOOKS).resolve()}:{place}")
            approvals += f'[hooks.state.{key}]\ntrusted_hash = "{digest}"\n'
    (home / "config.toml").write_text(approvals)
    trusted = json.dumps({"trustedFolders": [str(repo.root)]})
    (home / "config.json").write_text(f"// Managed automatically.\n{trusted}")
    Project(home).write(".gemini/trustedFolders.json", json.dumps({str(repo.root): "TRUST_FOLDER"}))


def test_doctor_and_the_server_know_whether_each_clients_hooks_run(repo, home, monkeypatch):
    monkeypatch.chdir(repo.root)
    assert "Holds are off" in Workspace(None).instructions("codex-mcp-client")
    install(repo, *EVERY_CLIENT)
    findings = repo.json("doctor")["findings"]
    warned = [each["part"] for each in findings if each["state"] == "warn"]
    assert warned == ["codex", "gemini", "copilot", "bundle"]
    assert "only if you have trusted" in str(findings)  # Cursor's trust cannot be read
    assert "If no hook gave you" in Workspace(None).instructions("codex-mcp-client")

    (home / "config.toml").write_text("```")
    assert "config.toml is not valid TOML" in repo.okf("doctor").out

    trust_in_all(repo, home)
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


def with_bom(text):
    return "\ufeff" + text


def with_last_comma(text):
    return text.removesuffix("\n}\n") + ",\n}\n"


@pytest.mark.parametrize(
    ("name", "file", "saved", "said"),
    [
        ("codex", CODEX_HOOKS, with_bom, "without BOM"),
        ("gemini", ".gemini/settings.json", with_bom, "without BOM"),
        ("gemini", ".gemini/settings.json", with_last_comma, "comma after the last item"),
        ("copilot", ".github/hooks/okf.json", with_bom, "without BOM"),
        ("copilot", ".mcp.json", with_bom, "without BOM"),
    ],
)
def test_a_file_that_its_client_cannot_read_is_named(repo, home, name, file, saved, said):
    install(repo, *EVERY_CLIENT)
    trust_in_all(repo, home)
    repo.write(file, saved(repo.read(file)))
    assert states(repo) == {name: "fail"}
    before = tree(repo)
    error = install(repo, status=1).err
    assert file in error and said in error
    assert tree(repo) == before
    install(repo, "--uninstall", "--client=opencode")
    assert not (repo / ".opencode/plugins/okf.js").exists()
    install(repo, "--uninstall")
    assert not (repo / file).exists() or "okf" not in repo.read(file)


def test_a_file_with_only_a_byte_order_mark_is_empty(repo):
    repo.write(CODEX_HOOKS, "\ufeff\r\n")
    install(repo, "--client=codex")
    assert "PreToolUse" in json.loads(repo.read(CODEX_HOOKS))["hooks"]


def test_doctor_knows_a_plugin_that_is_not_ours(repo):
    repo.write(".opencode/plugins/okf.js", "mine\n")
    install(repo, "--client=opencode")
    assert states(repo)["opencode"] == "fail"


def test_a_codex_approval_that_is_outdated_or_shifted_is_seen(repo, home):
    theirs = {"hooks": [{"type": "command", "command": "theirs"}]}
    repo.write(CODEX_HOOKS, json.dumps({"hooks": {"PreToolUse": [theirs]}}))
    install(repo, *EVERY_CLIENT)
    assert Codex(repo).start().notice == ""  # as with --dangerously-bypass-hook-trust
    trust_in_all(repo, home)
    assert Codex(repo).start().notice == ""
    hooks = settings(repo, CODEX_HOOKS)["hooks"]
    _, ours = hooks["PreToolUse"]
    for event, groups in [
        ("PreToolUse", [ours]),
        ("PreToolUse", [theirs, theirs, ours]),
        ("PreToolUse", [theirs, ours | {"matcher": "Bash"}]),
        ("PreToolUse", [theirs, ours | {"hooks": theirs["hooks"] + ours["hooks"]}]),
        ("Stop", [theirs, *hooks["Stop"]]),
    ]:
        repo.write(CODEX_HOOKS, json.dumps({"hooks": hooks | {event: groups}}))
        assert states(repo) == {"codex": "warn"}
        start = Codex(repo).start()
        assert f"hooks for {event} do not run" in start.notice and start.notice in start.context
        assert ("holds are not" in start.notice) == (event == "PreToolUse")
    repo.write(CODEX_HOOKS, json.dumps({"hooks": hooks | {"PreToolUse": [{}, ours, theirs]}}))
    assert states(repo) == {}


def test_doctor_reads_geminis_trust_as_gemini_does(repo, home):
    install(repo, *EVERY_CLIENT)
    root, above = str(repo.root), str(repo.root.parent)
    for levels, is_trusted in [
        ({above: "TRUST_FOLDER"}, True),
        ({f"{above}/other": "TRUST_PARENT"}, True),
        ({f"{above}/other": "TRUST_FOLDER"}, False),
        ({above: "TRUST_FOLDER", root: "DO_NOT_TRUST"}, False),
        ([1], False),
    ]:
        Project(home).write(".gemini/trustedFolders.json", json.dumps(levels))
        assert ("gemini" not in states(repo)) == is_trusted
    Project(home).write(".gemini/settings.json", '{"security":{"folderTrust":{"enabled":false}}}')
    assert "gemini" not in states(repo)


def test_a_block_that_codex_would_not_read_is_pointed_out(repo, home):
    rules = "A rule of the team.\n" * 2_000
    repo.write("AGENTS.md", rules)
    assert install(repo, *EVERY_CLIENT).out.count("does not read okf's block") == 1
    trust_in_all(repo, home)
    assert states(repo) == {"codex": "warn"}
    config = repo.read(".codex/config.toml")
    repo.write(".codex/config.toml", f"project_doc_max_bytes = 65536\n{config}")
    assert states(repo) == {}
    repo.write(".codex/config.toml", config)
    repo.write("AGENTS.md", repo.read("AGENTS.md").removeprefix(rules) + rules)
    assert "does not read" not in install(repo).out and states(repo) == {}
    repo.write("AGENTS.override.md", "Mine.\n")
    assert "reads AGENTS.override.md instead" in install(repo).out


@pytest.mark.parametrize("name", ["codex", "gemini", "opencode"])
def test_one_client_is_dropped_and_all_else_stays(repo, name):
    install(repo, "--github", "--client=copilot")
    before = tree(repo)
    install(repo, f"--client={name}")
    out = install(repo, "--uninstall", f"--client={name}").out
    assert f"the set-up for {name}" in out and "Note" not in out
    assert tree(repo) == before
    for flag, cause in [(f"--client={name}", "is not set up"), ("--github", "--no-github")]:
        assert cause in repo.okf("bootstrap", "--uninstall", flag, status=None).err
    assert tree(repo) == before


def test_only_claude_code_gets_its_local_settings(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    install(repo, *EVERY_CLIENT)
    local = repo / ".claude/settings.local.json"
    local.unlink()
    for client in OPTIONAL_CLIENTS:
        CLIENTS[client.name](repo).start()
        Workspace(None).instructions(client.mcp_name)
    assert not local.exists()
    Workspace(None).instructions("claude-code")
    assert local.exists()
