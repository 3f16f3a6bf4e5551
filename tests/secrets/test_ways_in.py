"""No write brings a secret in or puts a redaction over one, and a person can clear an alarm."""

import json
import os
import shutil

import pytest

from hook_events import Session
from okf_memory.mcp.workspace import Workspace
from secret_texts import PASSWORD, SHAPED, TOKEN

STATED = f"The password is {PASSWORD}"
LEAK = f"---\ntype: Fact\ndescription: Staging database.\n---\n\n{STATED}\n"


def allow(project, *words, answers):
    """Run `okf allow` at a terminal, and return what it showed."""
    ours, theirs = pytest.importorskip("pty").openpty()
    process = project.spawn("allow", *words, stdin=theirs, stderr=theirs)
    os.write(ours, answers.encode())
    process.communicate()
    assert process.returncode == 0
    return os.read(ours, 10_000).decode()


def test_each_format_is_refused_without_being_echoed(project):
    before = project.files()
    for secret in SHAPED:
        result = project.okf("create", "leak", "--body", f"Use {secret} here", "--json", status=1)
        assert "Line " in result.err
        assert secret[-18:] not in result.out + result.err
    assert project.files() == before


def test_every_field_of_every_write_is_checked(project):
    project.okf("create", "a", "--desc", "Apples.")
    project.okf("create", "b", "--desc", "Bridges.")
    before = project.files()
    batch = json.dumps([{"op": "update", "concept_id": "a", "description": STATED}])
    for words in [
        *(["create", "c", flag, STATED] for flag in ("--title", "--desc", "--type", "--tags")),
        ["create", "c", "--title", "Staging password", "--desc", PASSWORD],
        ["create", "c", "--desc", f'Set password: "{PASSWORD}" first'],
        ["create", TOKEN, "--title", "T", "--no-log"],
        ["update", "a", "--body", STATED, "--dry-run"],
        ["update", "a", "--desc", "Pears.", "--change-note", STATED],
        ["update", "a", "--desc", "Pears.", "--actor", f"bot/{TOKEN}"],
        ["relate", "a", "b", "--desc", STATED],
        ["move", "a", TOKEN],
        ["deprecate", "a", "--change-note", STATED],
        ["log", "--add", STATED],
        ["batch", "-"],
    ]:
        result = project.okf(*words, stdin=batch, status=1)
        assert "would hold" in result.err, words
        assert PASSWORD not in result.err and TOKEN not in result.err
    assert project.files() == before


def test_an_import_leaves_the_secret_behind(project):
    project.write("CLAUDE.md", f"# Database\n\nStaging runs on its own host. {STATED}\n")
    assert "a password" in project.okf("import", "CLAUDE.md").out
    assert [name for name, data in project.files().items() if PASSWORD.encode() in data] == [
        "CLAUDE.md"
    ]


def test_what_was_shown_cannot_be_written_back_but_the_secret_can_be_removed(project):
    project.write("knowledge/db.md", LEAK)
    shown = project.json("show", "db")
    refused = project.okf("update", "db", "--body", shown["body"] + " More.", status=1)
    assert "Line 6 of db.md holds a password" in refused.err
    edit = Session(project).tool(
        "PreToolUse", "Write", "knowledge/db.md", content=shown["raw_content"]
    )
    assert edit["permissionDecision"] == "deny"
    assert project.read("knowledge/db.md") == LEAK
    project.okf("update", "db", "--body", "The password is in the vault.")
    assert PASSWORD not in project.read("knowledge/db.md")


def test_the_mark_is_refused_only_where_it_replaces_the_value(project):
    text = f"---\ntype: Fact\ndescription: {STATED}\n---\nTry {PASSWORD}.\n"
    project.write("knowledge/db.md", text)
    project.okf("update", "db", "--body", project.json("show", "db")["body"], status=1)
    project.okf("update", "db", "--body", f"Try {PASSWORD}. Logs say [redacted].")


def test_the_same_holds_over_mcp(project, monkeypatch):
    project.write("knowledge/db.md", LEAK)
    monkeypatch.chdir(project.root)
    server = Workspace(None)
    body = server.call("okf_show", {"concept_id": "db"})["structuredContent"]["body"]
    refused = server.call("okf_update", {"concept_id": "db", "body": f"{body} More."})
    assert "[redacted]" in refused["structuredContent"]["error"]
    assert project.read("knowledge/db.md") == LEAK
    assert not server.call("okf_update", {"concept_id": "db", "body": "In the vault."})["isError"]


def test_other_writes_leave_the_stored_text_alone(project):
    project.write("knowledge/db.md", LEAK.replace("Staging database.", STATED))
    project.write("knowledge/index.md", f"# Index\n\n* [Mine](db.md) - By hand: pw={PASSWORD}\n")
    project.okf("create", "b", "--desc", "Bridges.")
    project.okf("update", "db", "--tags", "staging")
    project.okf("relate", "db", "b")
    project.okf("move", "b", "c")
    project.okf("move", "db", "db2")
    project.okf("check", "--fix", status=None)
    project.okf("index")
    assert project.read("knowledge/db2.md").count(PASSWORD) == 2
    assert f"By hand: pw={PASSWORD}" in project.read("knowledge/index.md")


def test_only_a_person_clears_a_value_and_every_clone_follows(project):
    project.write("knowledge/db.md", LEAK + f"\n{TOKEN}\n")
    assert PASSWORD not in project.okf("search", "password").out
    assert "needs a person" in project.okf("allow", stdin="y\n", status=1).err
    assert f"db.md:6: {STATED}" in allow(project, answers="y\nn\n")
    assert PASSWORD in project.okf("search", "password").out
    shown = project.okf("show", "db").out
    assert PASSWORD in shown and TOKEN not in shown
    project.write("knowledge/db.md", LEAK)
    project.okf("validate")
    project.commit()
    assert project.git("grep", "-l", PASSWORD) == "knowledge/db.md"
    project.git("clone", "-q", ".", "../clone")
    project.okf("validate", cwd="../clone")
    shutil.rmtree(project / "knowledge/.okf-memory/not-secret")
    project.okf("validate", status=1)


def test_a_value_whose_clearance_is_taken_back_leaves_nothing_in_the_cache(project):
    paragraph = f"{STATED} on staging, " + "and the migrations run in order before the job, " * 3
    for name, topic in [("a", "Queues drain at night."), ("b", "Invoices round to cents.")]:
        project.write(f"knowledge/{name}.md", f"---\ntype: Fact\n---\n{topic}\n\n{paragraph}\n")
    word = PASSWORD.split("-")[1]
    assert project.okf("search", word).out.startswith("No matching")
    allow(project, answers="y\n")
    assert word in project.okf("check").out
    assert project.okf("search", word).out.startswith("Found 2")
    shutil.rmtree(project / "knowledge/.okf-memory/not-secret")
    assert word not in project.okf("check", status=1).out
    assert project.okf("search", word).out.startswith("No matching")


def test_a_refused_line_can_be_cleared_before_it_is_written(project):
    line = "The door's passcode is Lobby-4417b"
    assert "allow --text" in project.okf("create", "door", "--desc", line, status=1).err
    allow(project, "--text", line, answers="y\n")
    project.okf("create", "door", "--desc", line)
    assert line in project.read("knowledge/index.md")


def test_a_secret_that_is_in_a_file_needs_no_name_to_be_refused(project, monkeypatch):
    value = "Wren4_ladle*88q"
    project.write("knowledge/db.md", f"---\ntype: Fact\n---\nDB_PASSWORD={value}\n")
    before = project.files()
    batch = json.dumps([{"op": "create", "concept_id": "a", "body": f"Type {value}"}])
    for words in [
        ["update", "db", "--body", "In the vault.", "--change-note", f"removed {value}"],
        ["log", "--add", f"rotated {value}"],
        ["create", "a", "--desc", f"Type {value}"],
        ["batch", "-"],
    ]:
        assert "would hold" in project.okf(*words, stdin=batch, status=1).err
    monkeypatch.chdir(project.root)
    assert Workspace(None).call("okf_create", {"concept_id": "a", "body": value})["isError"]
    assert project.files() == before


def test_an_old_mark_does_not_excuse_a_new_one(project):
    project.write("knowledge/db.md", f"{LEAK}Old token: [redacted]\n")
    refused = project.okf("update", "db", "--body", "The password is [redacted]", status=1)
    assert "would replace" in refused.err
    assert "not copied" in project.okf("create", "part", "--body", "It is [redacted]").err
    project.okf("update", "db", "--body", "In the vault.\nOld token: [redacted]")


def test_a_copy_that_was_read_before_the_value_was_cleared_is_still_refused(project):
    project.write("knowledge/db.md", LEAK)
    body = project.json("show", "db")["body"]
    allow(project, answers="y\n")
    assert "read it again" in project.okf("update", "db", "--body", body, status=1).err
