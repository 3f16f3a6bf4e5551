"""Every client on its own payloads, where that needs an installation or many hooks."""

import json
import shutil
import subprocess
import sys

import pytest

from client_events import CLIENTS, SILENT, Codex, Copilot, CopilotByClaudeHooks, Cursor, Gemini
from hook_events import Session, add_checked_rules, add_rules
from installing import LAUNCHER, install, settings

HOLD = "Billing is frozen for the audit."
HELD = "billing/ledger.py"
OLD, NEW = "    return 1", "    return 2"


@pytest.fixture
def ruled(project):
    add_rules(project)
    return project


@pytest.fixture(params=CLIENTS)
def client_type(request):
    return CLIENTS[request.param]


def test_a_check_stops_an_edit_and_makes_the_turn_go_on(project, client_type):
    add_checked_rules(project)
    client = client_type(project)
    reply = client.before(client.edit("src/a.js", "const n = 1", "console.log(1)"))
    assert reply.verdict == "deny" and "src/a.js:1 breaks forbid" in reply.reason
    command = client.shell("sh script.sh")
    client.before(command)
    project.write("src/b.js", "console.log(2)\n")
    assert "src/b.js:1 breaks forbid" in client.after(command).context
    stop = client.stop()
    assert stop.verdict == "block" and "src/b.js:1" in stop.reason
    assert client.prompt(stop.reason) == SILENT  # as Copilot and Cursor send it back


@pytest.mark.parametrize("client_type", [CopilotByClaudeHooks, Cursor])
def test_claude_hooks_answer_another_client_once_or_leave_it_to_its_own(
    ruled, client_type, monkeypatch
):
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(ruled.root))
    client = client_type(ruled, flags=[])
    assert HOLD in client.start().context
    assert client.send_again() == SILENT
    for _ in range(2):
        assert HOLD in client.before(client.edit(HELD, OLD, NEW)).reason
        assert client.send_again() == SILENT
    assert Session(ruled).edit(HELD)["permissionDecision"] == "ask"  # Claude Code itself

    ruled.okf("bootstrap", "--pack-only", "--client", client.name)
    assert client.before(client.edit(HELD, OLD, NEW)) == SILENT


def test_claude_hooks_answer_copilot_if_it_cannot_read_its_own(ruled, monkeypatch):
    monkeypatch.setenv("COPILOT_PROJECT_DIR", str(ruled.root))
    ruled.okf("bootstrap", "--pack-only", "--client=copilot")
    ruled.write(".github/hooks/okf.json", "\ufeff" + ruled.read(".github/hooks/okf.json"))
    client = CopilotByClaudeHooks(ruled, flags=[])
    assert HOLD in client.before(client.edit(HELD, OLD, NEW)).reason


def test_no_agent_switches_off_the_hooks_of_any_client_unasked(ruled):
    ruled.okf("bootstrap", "--pack-only", *(f"--client={name}" for name in CLIENTS))
    session = Session(ruled)
    for path, old, new, is_asked in [
        (".codex/hooks.json", '"PreToolUse"', '"Never"', True),
        (".codex/hooks.json", '"Stop": [', '"Stop": [{"hooks": []}, ', False),
        (".codex/config.toml", "[mcp_s", "features.hooks = false\n[mcp_s", True),
        (".codex/config.toml", "[mcp_s", 'model = "other"\n[mcp_s', False),
        (".gemini/settings.json", '"mcpServers"', '"hooksConfig": {"enabled": false}, "a"', True),
        (".codex/config.toml", "[mcp_s", "features.hooks = true\n[mcp_s", False),
        (".codex/hooks.json", '"Stop": [', '"Stop": [ // it allows none\n', True),
        (".gemini/settings.json", '"mcpServers"', '// ours\n"ui": {}, "mcpServers"', False),
        (".gemini/settings.json", '"mcpServers"', '"hooksConfig": {"enabled": true}, "a"', False),
        (".gemini/settings.json", "\n  }\n}", "\n  },\n}", True),
        (".github/hooks/okf.json", '"version"', '"disableAllHooks": true, "version"', True),
        (".github/copilot/settings.json", "", '{"disableAllHooks": true}', True),
        (".github/copilot/settings.json", "", '{"model": "other"}', False),
        (".cursor/hooks.json", '"preToolUse"', '"never"', True),
        (".opencode/plugins/okf.js", "throw new", "new", True),
        (".opencode/plugins/mine.js", "", "export {}", False),
    ]:
        assert not old or ruled.read(path).count(old) == 1
        assert ("permissionDecision" in session.edit(path, old, new)) == is_asked, (path, new)


def test_the_settings_of_a_client_without_our_hooks_are_free(ruled):
    ruled.okf("bootstrap", "--pack-only")
    client = Copilot(ruled)
    for path in (".codex/config.toml", ".cursor/hooks.json", ".gemini/settings.json"):
        ruled.write(path, "")
        for command in (f"echo x >> {path}", f"rm -r {path.split('/')[0]}"):
            assert client.before(client.shell(command)) == SILENT, command


def test_removing_the_folder_of_hooks_needs_the_person(ruled):
    ruled.okf("bootstrap", "--pack-only", *(f"--client={name}" for name in CLIENTS))
    ruled.commit()
    ruled.git("worktree", "add", "-q", ".claude/worktrees/spare")
    client = Copilot(ruled)
    folders = (".codex", ".opencode/", ".github", ".agents", ".agents/scripts", ".claude")
    commands = [f"rm -rf {folder}" for folder in folders]
    commands += ["mv .gemini old", "git rm -r .cursor", "find .codex -name '*.json' -delete"]
    for command in commands:
        assert "enforce" in client.before(client.shell(command)).reason, command
    for command in ("rm -r .claude/worktrees", "rm -r .agents/skills", "find -name '*.o' -delete"):
        assert client.before(client.shell(command)) == SILENT, command


def test_a_held_file_that_an_edit_changed_unasked_brings_an_alarm(ruled, client_type):
    client = client_type(ruled)
    plain = client.edit("plain.py", OLD, NEW)
    client.before(plain)
    held = client.edit(HELD, OLD, NEW)  # as if another hook had rewritten the call
    assert f"that edit changed {HELD}" in client.after(held).context
    client.prompt(f"okf allow {HELD}")
    assert "on hold" not in client.after(held).context


def test_a_first_refusal_quotes_the_hold_once(ruled, client_type):
    client = client_type(ruled)
    assert client.before(client.edit(HELD, OLD, NEW)).reason.count(HOLD) == 1


def test_gemini_keeps_an_at_sign_or_a_percent_sign_that_it_cannot_drop(ruled):
    ruled.write("@billing/a.py", "")
    client = Gemini(ruled)
    for name in ("@billing/ledger.py", "%62illing/100%.py", "ledger.py", f"~/{HELD}"):
        assert client.before(client.write(name, "new\n")) == SILENT, name
    assert "Project memory for api/routes.py" in client.around(client.read("@api/routes.py"))


def patch_adding(path, line):
    return f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"


SHELL_PATCHES = {
    "document": lambda patch: f"apply_patch <<'EOF'\n{patch}\nEOF",
    "tabs": lambda patch: f"apply_patch <<-EOF\n{patch}\nEOF".replace("\n", "\n\t"),
    "argument": lambda patch: f"apply_patch '{patch}'",
    "escapes": lambda patch: f"apply_patch $'{patch}'".replace("\n", "\\n"),
    "printf": lambda patch: f"printf '{patch}' | apply_patch".replace("\n", "\\n"),
    "pipe": lambda patch: f"cat <<'EOF' | apply_patch\n{patch}\nEOF",
    "second": lambda patch: (
        f"cat > later <<X\n{patch_adding('a', 'a')}\nX\napply_patch <<EOF\n{patch}\nEOF"
    ),
}


@pytest.mark.parametrize("form", SHELL_PATCHES)
def test_a_patch_through_the_shell_is_an_edit_and_no_command(project, form):
    add_checked_rules(project)
    client = Codex(project)
    offence = SHELL_PATCHES[form](patch_adding("src/b.js", "console.log(1)"))
    assert "src/b.js:1 breaks forbid" in client.before(client.shell(offence)).reason
    advice = SHELL_PATCHES[form](patch_adding("notes.md", "never git push --force"))
    assert client.before(client.shell(advice)) == SILENT
    assert "Never force" in client.before(client.shell(f"{advice}\ngit push --force")).reason


def test_copilots_insertion_is_checked(project):
    add_checked_rules(project)
    arguments = {"command": "insert", "path": "src/a.js", "insert_line": 1, "new_str": "fetch(a)"}
    reply = Copilot(project).before(("str_replace_editor", arguments))
    assert "src/a.js:2 breaks forbid" in reply.reason


def test_copilot_tells_the_person_of_a_hidden_change(ruled):
    client = Copilot(ruled)
    command = client.shell("sh script.sh")
    client.before(command)
    ruled.write(HELD, "changed\n")
    assert HELD in client.after(command).notice


def test_copilot_gets_the_brief_and_rules_again_after_compaction(ruled):
    client = Copilot(ruled)
    client.around(client.read("api/routes.py"))
    assert client.send("PreCompact", trigger="auto") == SILENT
    assert HOLD in client.around(client.read("plain.py"))
    assert client.before(client.edit("api/routes.py", OLD, NEW)).verdict == "deny"


def test_a_gemini_subagent_is_briefed_and_has_not_seen_what_its_parent_has(ruled):
    client = Gemini(ruled)
    edit = client.edit("api/routes.py", OLD, NEW)
    client.around(client.read("api/routes.py"))
    client.first_message = "A task for a subagent"
    assert client.around(client.read("plain.py")).count(HOLD) == 1
    assert client.around(client.read("plain.py")) == ""
    assert client.before(edit).verdict == "deny"
    del client.first_message
    assert client.before(client.edit("api/routes.py", OLD, "    return 3")) == SILENT


def registered_command(project, client):
    """The shell command that the client would run for its latest payload."""
    name = client.payload.get("hook_event_name")
    if client.name == "copilot":
        name = "preToolUse" if "toolName" in client.payload else "sessionStart"
        return settings(project, ".github/hooks/okf.json")["hooks"][name][0]["bash"]
    if client.name == "cursor":
        return settings(project, ".cursor/hooks.json")["hooks"][name][0]["command"]
    file = {"codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}[client.name]
    return settings(project, file)["hooks"][name][0]["hooks"][0]["command"]


def by_registered_command(project, client):
    command = [shutil.which("sh"), "-c", registered_command(project, client)]
    payload = json.dumps(client.payload)
    out = subprocess.check_output(command, input=payload, text=True, cwd=project.root)
    return json.loads(out.splitlines()[-1]) if out else {}


@pytest.mark.parametrize("name", ["codex", "gemini", "copilot", "cursor"])
def test_the_registered_commands_work_and_block_nothing_for_good(ruled, name, monkeypatch):
    monkeypatch.setenv("OKF_PYTHON", sys.executable)
    install(ruled, f"--client={name}")
    client = CLIENTS[name](ruled)
    client.before(client.edit(HELD, OLD, NEW))
    assert HOLD in client.understand(by_registered_command(ruled, client)).reason

    ruled.write(".agents/scripts/okf-memory.tar.gz", "damaged")
    client.before(client.edit("plain.py", OLD, NEW))
    first, second = [json.dumps(by_registered_command(ruled, client)) for _ in range(2)]
    assert '"deny"' in first and "Restore it from git" in first
    assert '"deny"' not in second and "holds are not being enforced" in second

    (ruled / LAUNCHER).unlink()
    assert by_registered_command(ruled, client) == {}
    client.start()
    if name in ("codex", "copilot"):
        warning = client.understand(by_registered_command(ruled, client)).context
        assert "holds are not being enforced" in warning
