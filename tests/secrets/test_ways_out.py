"""A secret that is in a file goes no further, and no control character reaches a terminal."""

import io
import json
from contextlib import chdir, redirect_stderr, redirect_stdout

import pytest

from hook_events import Session
from okf_memory.cli.commands import version
from okf_memory.cli.main import main
from okf_memory.cli.parser import Reply
from okf_memory.mcp.workspace import Workspace
from secret_texts import KEY_LINE, PASSWORD, PRIVATE_KEY, TOKEN

LEAK = f"""---
type: Fact
title: Staging {TOKEN}
description: The staging password is {PASSWORD}
governance: constraint
code_refs: [app.py]
db_password: hunter2Xq9z
---

The password for the staging database of the billing service is `Other9-value-77z`. Zebra.
{"Filler. " * 15} Yak {PASSWORD}.

{PRIVATE_KEY}
"""
PARTS = ["Plum7", "kettle", TOKEN[:8], "hunter2", "Other9", "77z", KEY_LINE[:12]]
CONTROLS = "\x1b]0;T\x07 \x9b2K \u202e \r \x08"


def leaks_in(text):
    return [part for part in PARTS if part.lower() in text.lower()]


@pytest.fixture
def leaky(project):
    project.write("app.py", "value = 'Other9-value-77z'\n")
    session = Session(project)
    session.write("knowledge/db.md", LEAK)
    session.send("Stop")
    return project


def test_no_bookkeeping_gets_a_copy(leaky):
    leaky.okf("confirm", "db")
    leaky.git("switch", "-qc", "topic")
    leaky.okf("move", "db", "facts/db")
    leaky.okf("view")
    assert leaks_in(str([file.read_text() for file in leaky.root.rglob("*.entry")])) == []
    leaky.git("switch", "-q", "main")
    leaky.okf("index")
    assert "[redacted]" in leaky.read("knowledge/facts/index.md")
    files = [name for name, data in leaky.files().items() if leaks_in(data.decode())]
    assert sorted(files) == ["app.py", "knowledge/facts/db.md"]
    assert "index" not in leaky.okf("validate", "--drift", status=1).out


def test_no_command_prints_one(leaky):
    leaky.write("knowledge/log.md", f"# Log\n\n## 2026-01-02\n* **Note**: password={PASSWORD}\n")
    for words in [
        ["brief"],
        ["search", "zebra"],
        ["search", "yak"],
        ["search", "--for-path", "app.py"],
        ["show", "db"],
        ["show", "db", "--raw"],
        ["show", TOKEN],
        ["graph", "db"],
        ["log"],
        ["changes", "--since", "1d"],
        ["check"],
        ["validate"],
        ["update", "db", "--body", "Gone.", "--dry-run"],
    ]:
        text = leaky.okf(*words, status=None)
        data = leaky.okf(*words, "--json", status=None)
        assert text.out + text.err and data.json
        assert leaks_in(text.out + text.err + data.out + data.err) == [], words


def test_no_hook_or_tool_replies_with_one(leaky, monkeypatch):
    monkeypatch.chdir(leaky.root)
    server = Workspace(None)
    for reply in [
        Session(leaky).send("SessionStart", source="startup"),
        Session(leaky).edit("app.py"),
        server.call("okf_search", {"query": "zebra"}),
        server.call("okf_show", {"concept_id": "db"}),
        server.call("okf_show", {"concept_id": TOKEN}),
    ]:
        assert "[redacted]" in json.dumps(reply)
        assert leaks_in(json.dumps(reply)) == []


def test_a_line_that_is_cut_to_fit_keeps_no_part_of_one(project):
    lines = [f"{'x ' * length}{TOKEN}" for length in range(20, 120, 5)]
    notes = "".join(f"* **Note**: {line}\n" for line in lines)
    project.write("knowledge/log.md", f"# Log\n\n## 2026-01-02\n{notes}")
    rule = "type: Rule\ngovernance: constraint\ncode_refs: [a.py]\nx-okf-checks:\n"
    project.write("knowledge/rule.md", f"---\n{rule}  - forbid: '^x'\n    example: x\n---\n")
    project.commit()
    project.write("a.py", "\n".join(lines[6:9]))
    project.git("add", "a.py")
    shown = project.okf("log").out + project.okf("guard", "--staged", status=1).out
    assert "a.py:1" in shown
    assert leaks_in(shown) == []


def test_validate_finds_one_in_a_comment_or_a_name(project):
    project.write("knowledge/a.md", f"---\ntype: Fact\n# password: {PASSWORD}\n---\n")
    project.write(f"knowledge/{TOKEN}.md", "---\ntype: Fact\n---\n")
    out = project.okf("validate", status=1).out
    assert "a.md:3" in out and "in its name" in out
    assert leaks_in(out) == []


def test_a_new_command_need_not_think_of_it(folder, monkeypatch):
    def run(args):
        print(TOKEN)
        return Reply({"password": PASSWORD}, f"password={PASSWORD}")

    monkeypatch.setattr(version, "run", run)
    assert leaks_in(folder.okf("version").out + folder.okf("version", "--json").out) == []


def test_sync_hides_a_key_whose_header_is_outside_the_hunk(project):
    project.write("conf/key.pem", PRIVATE_KEY)
    project.write("conf/.env", "PORT=1\nDB_PASSWORD=swordfish\n")
    project.okf("create", "conf", "--code-ref", "conf/key.pem", "--code-ref", "conf/.env")
    project.commit()
    project.write("conf/key.pem", PRIVATE_KEY.replace("\n-----END", f"\n{KEY_LINE}\n-----END"))
    project.write("conf/.env", f"PORT=2\nDB_PASSWORD=swordfish\nAPI_KEY={PASSWORD}\n")
    out = project.okf("sync").out
    assert "+PORT=2" in out
    assert leaks_in(out) == [] and "swordfish" not in out


@pytest.mark.parametrize("route", ["edit", "shell"])
def test_the_agent_and_the_person_are_told_once(project, route):
    session = Session(project)

    def write(text):
        if route == "edit":
            return session.write("knowledge/db.md", text)
        return session.bash(f"printf -- '{text}' > knowledge/db.md")

    reply = write(f"---\ntype: Fact\n---\npassword={PASSWORD}\n")
    assert "knowledge/db.md:4 (a password)" in reply["additionalContext"]
    assert "knowledge/db.md:4" in reply["systemMessage"]
    assert leaks_in(json.dumps(reply)) == []
    assert write(f"---\ntype: Fact\n---\nMore.\npassword={PASSWORD}\n") == {}
    assert session.write("README.md", f"password={PASSWORD}") == {}


class Terminal(io.StringIO):
    def isatty(self):
        return True


def on_terminal(project, *words):
    screen = Terminal()
    with chdir(project.root), redirect_stdout(screen), redirect_stderr(screen):
        main(list(words))
    return screen.getvalue()


def test_a_terminal_gets_escapes_and_a_pipe_the_text_itself(project):
    project.okf("create", "a", "--body", f"Zebra {CONTROLS} end")
    for words in [["show", "a"], ["show", "a", "--raw"], ["show", "a", CONTROLS], [CONTROLS]]:
        shown = on_terminal(project, *words)
        assert "\\u001b]0;T" in shown
        assert shown.replace("\n", "").isprintable()
    as_json = on_terminal(project, "show", "a", "--json")
    assert as_json.replace("\n", "").isprintable()
    assert json.loads(as_json) == project.json("show", "a")
    assert project.okf("show", "a", "--raw").out == project.read("knowledge/a.md")


def test_a_search_gives_none_from_a_check_a_comment_or_a_name(project, monkeypatch):
    check = f"x-okf-checks: [{{forbid: 'PASSWORD=', example: DB_PASSWORD={PASSWORD}}}]"
    project.write("knowledge/a.md", f"---\ntype: Rule\ncode_refs: [a.py]\n{check}\n---\nAnt\n")
    comment = f"# password: {PASSWORD}\ndescription: Type {PASSWORD}"
    project.write("knowledge/b.md", f"---\ntype: Fact\n{comment}\n---\nBee {PASSWORD}\n")
    project.write("knowledge/c.md", "---\ntype: Fact\n---\nCat\n")
    project.write(f"knowledge/{TOKEN}.md", "---\ntype: Fact\n---\nDog, [see](c.md)\n")
    monkeypatch.chdir(project.root)
    for word in ["ant", "bee", "cat", "dog"]:
        data = project.okf("search", word, "--json").out
        tool = json.dumps(Workspace(None).call("okf_search", {"query": word}))
        assert "[redacted]" in data
        assert leaks_in(data + tool + project.okf("search", word).out) == [], word
    project.okf("update", "b", "--tags", "x")
    assert leaks_in(project.okf("show", "b").out + project.read("knowledge/index.md")) == []


def test_a_name_with_one_stays_out_of_the_bookkeeping(project):
    session = Session(project)
    session.write(f"knowledge/{TOKEN}.md", "---\ntype: Fact\n---\n")
    session.write("knowledge/fine.md", "---\ntype: Fact\n---\n")
    session.send("Stop")
    project.okf("index")
    assert "fine.md" in project.read("knowledge/log.md")
    assert leaks_in(str(list(project.files().values()))) == []
    report = project.okf("validate", "--drift", status=1).out
    assert "gate  " in report and "index" not in report
    project.okf("move", TOKEN, "renamed")
    assert "renamed.md" in project.read("knowledge/index.md")
    assert leaks_in(project.read("knowledge/log.md")) == []


def test_an_offence_is_quoted_without_what_the_line_above_names(project):
    rule = ["--code-ref", "k.yaml", "--forbid", "value: .*", "--example", "value: x"]
    project.okf("create", "rule", *rule)
    project.commit()
    text = "- name: DB_PASSWORD\n  value: kettledrum\n"
    hook = Session(project).tool("PreToolUse", "Write", "k.yaml", content=text)
    project.write("k.yaml", text)
    project.git("add", "k.yaml")
    guard = project.okf("guard", "--staged", status=1).out
    review = project.okf("review", "--json", status=None).out
    for shown in [json.dumps(hook), guard, review]:
        assert "value: [redacted]" in shown
        assert leaks_in(shown) == []
