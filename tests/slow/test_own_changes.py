"""What the agent is told of the concepts that its own changes bear on: at the edit, and at Stop."""

import json
import sys

import pytest

from hook_events import Session
from snapshots import built_once
from support import LAUNCHER

OKF = f"'{sys.executable}' '{LAUNCHER}'"
CODE = "MAX_RETRIES = 3\n\n\ndef send_hook():\n    pass\n\n\ndef colour():\n    return 'red'\n"
UNRELATED = ("red", "blue")
REVALUE = ("= 3", "= 5")
RENAME = ("MAX_RETRIES", "ATTEMPTS")


@built_once
def add_fact(project):
    project.write("hooks.py", CODE)
    project.commit("code")
    project.okf("create", "retries", "--desc", "`MAX_RETRIES` is 3.", "--code-ref", "hooks.py")
    project.commit("fact")


@pytest.fixture
def session(project):
    add_fact(project)
    return Session(project)


def by_tool(session, old, new, path="hooks.py"):
    session.edit(path, old, new)
    text = session.project.read(path).replace(old, new)
    return session.write(path, text).get("additionalContext", "")


def by_shell(session, old, new, path="hooks.py"):
    return session.script(f"perl -pi -e 's/{old}/{new}/' {path}").get("additionalContext", "")


def by_person(project, old, new):
    project.write("hooks.py", project.read("hooks.py").replace(old, new))


either_way = pytest.mark.parametrize("change", [by_tool, by_shell])


@either_way
def test_a_suspect_concept_gets_one_line_once_and_costs_no_turn(session, change):
    assert "your change" not in change(session, *UNRELATED)
    (line,) = change(session, *REVALUE).splitlines()
    assert "retries (" in line
    assert "`MAX_RETRIES` is 3." in line
    assert "Otherwise nothing is needed" in line
    assert change(session, "= 5", "= 6") == ""
    assert session.send("Stop") == {}
    session.bash(f"{OKF} update retries --desc '`MAX_RETRIES` is 6.'")
    assert "your change" in change(session, "= 6", "= 7")


@either_way
def test_stop_names_a_concept_left_broken_once_and_asks_for_the_answer(session, change):
    assert "`MAX_RETRIES` is gone" in change(session, *RENAME)
    reason = session.send("Stop")["reason"]
    assert "retries (MAX_RETRIES is gone)" in reason
    assert "end with your full answer" in reason.splitlines()[-1]
    assert change(session, *UNRELATED) == ""
    assert session.send("Stop") == {}


@either_way
def test_a_suspect_concept_gets_another_line_each_time_that_it_is_broken(session, change):
    change(session, *REVALUE)
    for _ in "12":
        assert "Unless you bring that back" in change(session, *RENAME)
        assert "MAX_RETRIES is gone" in session.send("Stop")["reason"]
        by_person(session.project, *reversed(RENAME))


@pytest.mark.parametrize("command", ["perl -pi -e s/MAX_RETRIES/N/ hooks.py", "rm hooks.py"])
def test_a_break_on_a_branch_that_was_left_is_named(session, command):
    session.bash(f"git checkout -qb feat && {command}")
    session.bash("git commit -qam work && git checkout -q main")
    assert "retries (on feat, " in session.send("Stop")["reason"]


@either_way
def test_an_undone_edit_raises_nothing(session, change):
    change(session, *RENAME)
    assert change(session, *reversed(RENAME)) == ""
    assert session.send("Stop") == {}
    assert session.project.json("show", "retries")["freshness"] == "fresh"


@either_way
@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("theirs", [REVALUE, RENAME])
def test_what_someone_else_did_is_not_put_down_to_the_agent(session, change, theirs, is_committed):
    by_person(session.project, *theirs)
    if is_committed:
        session.project.commit()
    assert "your change" not in change(session, *UNRELATED)
    assert session.send("Stop") == {}


def test_a_break_after_the_agents_edit_is_not_its_own(session):
    project = session.project
    project.git("checkout", "-qb", "theirs")
    by_person(project, *RENAME)
    project.commit()
    project.git("checkout", "-q", "main")
    by_tool(session, *UNRELATED)
    assert (
        session.bash("git commit -qam colour && git pull -q --no-rebase --no-edit . theirs") == {}
    )
    assert project.json("show", "retries")["freshness"] == "broken"
    assert session.send("Stop") == {}


def test_a_rename_that_ends_in_an_unbound_file_is_the_agents_own(session):
    session.project.write("caller.py", "print(MAX_RETRIES)\n")
    by_tool(session, *RENAME)
    assert by_tool(session, *RENAME, path="caller.py") == ""
    assert "retries (MAX_RETRIES is gone)" in session.send("Stop")["reason"]


def test_a_removal_that_is_committed_at_once_is_the_agents_own(session):
    assert "hooks.py is gone" in session.bash("rm hooks.py; git commit -qam x")["additionalContext"]
    assert "hooks.py is gone" in session.send("Stop")["reason"]


def test_a_moved_file_costs_nothing(session):
    assert "your change" not in str(session.bash("git mv hooks.py webhooks.py"))
    assert session.send("Stop") == {}


def test_stop_finds_a_break_that_no_hook_saw_beforehand(session):
    session.write("hooks.py", "")
    assert "retries" in session.send("Stop")["reason"]


def test_a_rule_is_not_called_out_of_date_for_the_edit_that_goes_against_it(session):
    session.project.okf("update", "retries", "--governance", "constraint")
    text = by_shell(session, *REVALUE)
    assert "[constraint" in text
    assert "out of date" not in text
    assert "mend the change" in text


def test_a_recent_claude_code_is_resumed_with_context(session, tmp_path):
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text(json.dumps({"version": "2.2.0"}, separators=(",", ":")))
    by_tool(session, *RENAME)
    reply = session.send("Stop", transcript_path=str(transcript))
    assert "retries" in reply["additionalContext"]
    assert "decision" not in reply
