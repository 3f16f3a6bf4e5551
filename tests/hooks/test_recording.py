"""The one permission that a hook grants, and the line after a note in private memory."""

import json
import re

import pytest

from hook_events import Session, add_rules
from okf_memory.clients.server_command import SERVER_ARGUMENTS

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
    for key in ("bundle", "_caller_folder"):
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
