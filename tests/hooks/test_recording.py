"""The one permission that a hook grants, and the line after a note in private memory."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from hook_events import Session, add_rules
from okf_memory.clients.claude_code import hook_signs
from okf_memory.clients.server_command import GRANTED_FOLDER, SERVER_ARGUMENTS
from okf_memory.mcp.workspace import Workspace

NEW = {"concept_id": "traps/clock", "description": "The clock drifts."}


def set_server(project, arguments):
    project.write(".mcp.json", json.dumps({"mcpServers": {"okf": {"args": arguments}}}))


@pytest.fixture
def session(project, monkeypatch, tmp_path):
    add_rules(project)
    set_server(project, SERVER_ARGUMENTS)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    return Session(project)


def is_allowed(session, op="create", arguments=NEW, **fields):
    call = {"tool_name": f"mcp__okf__okf_{op}", "tool_input": arguments}
    call |= {"permission_mode": "acceptEdits", "mcp_server": {"name": "okf", "source": "project"}}
    return session.send("PreToolUse", **call | fields).get("permissionDecision") == "allow"


def test_plain_writes_are_allowed_and_the_hook_writes_nothing(session):
    before = session.project.files()
    assert is_allowed(session)
    assert is_allowed(session, "update", {"concept_id": "rules/errors", "title": "Errors"})
    confirm = {"op": "confirm", "concept_id": "rules/errors"}
    assert is_allowed(session, "batch", {"operations": [confirm, {"op": "create", **NEW}]})
    assert session.project.files() == before


def test_no_other_mode_or_server_is_covered(session):
    for mode in ("default", "plan", "dontAsk", "auto", None):
        assert not is_allowed(session, permission_mode=mode)
    for server in ({"source": "user"}, {"source": "local"}, None):
        assert not is_allowed(session, mcp_server=server)
    set_server(session.project, [*SERVER_ARGUMENTS, "../other"])
    assert not is_allowed(session)


def test_no_other_place_is_covered(session, monkeypatch):
    for concept_id in ("user:a", "local:a", "@team/a", "../a", "../other/knowledge:a"):
        assert not is_allowed(session, arguments=NEW | {"concept_id": concept_id})
    for key in ("bundle", "_caller_folder", GRANTED_FOLDER):
        assert not is_allowed(session, arguments=NEW | {key: "api"})
    move = {"op": "move", "concept_id": "rules/errors", "new_id": "rules/problems"}
    assert not is_allowed(session, "batch", {"operations": [move]})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(session.project / "api"))
    assert not is_allowed(session)


def test_a_worktree_is_covered_only_inside_the_launch_folder(session):
    for path, is_covered in [(".claude/worktrees/a", True), ("../beside", False)]:
        session.project.git("worktree", "add", "-q", path)
        assert is_allowed(session, cwd=str((session.project / path).resolve())) == is_covered


def test_a_bundle_in_another_repository_is_not_covered(session):
    session.project.git("init", "-q", "knowledge")
    assert not is_allowed(session)


def test_what_needs_a_person_is_not_covered(session):
    assert not is_allowed(session, "update", {"concept_id": "holds/billing", "code_refs": []})
    for op in ("deprecate", "verify"):
        operations = [{"op": op, "concept_id": "holds/billing"}]
        assert not is_allowed(session, "batch", {"operations": operations})
    review = {"verified": [{"by": "human:a", "at": "2026-01-01T00:00:00Z"}]}
    assert not is_allowed(session, arguments=NEW | {"set": review})
    session.project.okf("create", "h", "--governance", "hold", "--code-ref", "knowledge/traps/")
    assert not is_allowed(session)


def test_the_users_rules_on_edits_stand(session):
    def is_allowed_under(kind, rule):
        session.project.write(".claude/settings.json", json.dumps({"permissions": {kind: [rule]}}))
        return is_allowed(session)

    patterns = ["knowledge/**", "./knowledge", "/knowledge/traps/*", "**/*.md", "*.md", "./**"]
    for pattern in [*patterns, f"/{session.project.root.as_posix().replace(':', '')}/**"]:
        assert not is_allowed_under("deny", f"Edit({pattern})"), pattern
    for rule in ("Edit", "Write", "Read(knowledge/)"):
        assert not is_allowed_under("ask", rule), rule
    for rule in ("Read(./.env)", "Edit(docs/**)", "Bash(rm *)"):
        assert is_allowed_under("deny", rule), rule


def is_allowed_with(session, settings, arguments=NEW):
    session.project.write(".claude/settings.json", json.dumps(settings))
    return is_allowed(session, arguments=arguments)


def denying(rule):
    return {"permissions": {"deny": [rule]}}


def hooking(matcher, event="PreToolUse"):
    return {"hooks": {event: [{"matcher": matcher, "hooks": [{"command": "./protect"}]}]}}


def test_no_other_agent_is_covered(session):
    assert not is_allowed(session, agent_id="a1", agent_type="Explore")
    assert not is_allowed(session, agent_type="reviewer")


def test_a_server_that_was_given_a_path_is_not_covered(session, monkeypatch, tmp_path):
    monkeypatch.chdir(session.project.root)
    session.project.git("init", "-q", str(tmp_path / "other"))
    granted = NEW | {GRANTED_FOLDER: str(session.project.root)}
    for path in (str(tmp_path / "other"), "api"):
        server = Workspace(path)
        assert not is_allowed(session)
        assert "nothing was written" in str(server.call("okf_create", granted))
    assert not (tmp_path / "other/knowledge").exists()
    server = Workspace(None)
    assert is_allowed(session)
    assert not server.call("okf_create", granted)["isError"]


def test_no_link_is_followed(session):
    project = session.project
    (project / "notes").symlink_to("knowledge")
    assert not is_allowed_with(session, denying("Edit(/notes/**)"))
    assert is_allowed_with(session, {})
    (project / "knowledge/traps").symlink_to("rules")
    assert not is_allowed(session)
    (project / "knowledge/traps").unlink()
    (project / "knowledge").rename(project / "kb")
    (project / "knowledge").symlink_to("kb")
    assert not is_allowed(session)


def test_every_file_that_changes_counts(session):
    bound = NEW | {"code_refs": [".mcp.json"]}
    for pattern in ("traps/index.md", ".okf-memory/**", "*.jsonl", "[^r]*/", "{a,traps}/*"):
        assert not is_allowed_with(session, denying(f"Edit(/knowledge/{pattern})"), bound), pattern
    assert is_allowed_with(session, denying("Edit(/knowledge/rules/errors.md)"), bound)
    index = "knowledge/traps/index.md"
    session.project.okf("create", "c", "--governance", "constraint", "--code-ref", index)
    assert is_allowed(session)
    session.project.okf("create", "h", "--governance", "hold", "--code-ref", index)
    assert not is_allowed(session)


def test_the_files_of_a_new_bundle_count(session):
    shutil.rmtree(session.project / "knowledge")
    assert is_allowed(session)
    for rule in ("Edit(.gitattributes)", "Edit(settings.json)", "Ed*"):
        assert not is_allowed_with(session, denying(rule)), rule


def test_another_hook_before_edits_stands(session):
    for matcher in ("Edit|Write", "Bash, Write", "", None, "*", ".*", "^Ed", "mcp__okf__.*"):
        assert not is_allowed_with(session, hooking(matcher)), matcher
    for settings in (hooking("Bash"), hooking("TodoWrite"), hooking("Edit", "PostToolUse")):
        assert is_allowed_with(session, settings), settings


def test_a_plugins_hook_before_edits_stands(session, tmp_path):
    enabled = {"enabledPlugins": {"guard@team": True}}
    assert not is_allowed_with(session, enabled)
    plugin = session.project / "guard"
    listing = tmp_path / "claude/plugins/installed_plugins.json"
    listing.parent.mkdir(parents=True)
    listing.write_text(json.dumps({"plugins": {"guard@team": [{"installPath": str(plugin)}]}}))
    for file in ("guard/hooks/hooks.json", "guard/.claude-plugin/plugin.json"):
        session.project.write(file, json.dumps(hooking("Write")))
        assert not is_allowed(session)
        session.project.write(file, json.dumps(hooking("Bash")))
        assert is_allowed(session)


def test_the_organisations_files_stand(session, monkeypatch, tmp_path):
    monkeypatch.setitem(hook_signs._MANAGED_FOLDERS, sys.platform, str(tmp_path))
    for name in ("managed-settings.d/10-edits.json", "claude/remote-settings.json"):
        file = tmp_path / name
        file.parent.mkdir(exist_ok=True)
        for settings in (denying("Edit"), hooking("Edit")):
            file.write_text(json.dumps(settings))
            assert not is_allowed(session)
        file.unlink()
    assert is_allowed(session)


def test_launch_options_stand(session, monkeypatch):
    def is_allowed_after(option):
        command = [sys.executable, "-S", "-c", "import sys; print(flush=True); sys.stdin.read()"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([*command, option], **pipes) as client:
            client.stdout.readline()
            monkeypatch.setenv("CLAUDE_PID", str(client.pid))
            return is_allowed(session)

    assert is_allowed_after("--continue")
    for option in ("--disallowedTools", "--tools=Read", "--settings", "--plugin-dir"):
        assert is_allowed_after(option) == (sys.platform == "win32"), option


def test_a_private_note_on_the_project_gets_one_line(session, tmp_path):
    slug = re.sub("[^A-Za-z0-9]", "-", str(session.project.root))
    folder = tmp_path / "claude/projects" / slug / "memory"

    def save(path, kind):
        return session.write(path, f"---\nname: a\nmetadata:\n  type: {kind}\n---\nA fact.\n")

    assert "okf_create" in save(folder / "a.md", "project")["additionalContext"]
    assert save(folder / "a.md", "project") == {}
    assert save(folder / "b.md", "user") == {}
    assert save("docs/memory/a.md", "project") == {}
    assert session.write(folder / "MEMORY.md", "- [A](a.md)\n") == {}
