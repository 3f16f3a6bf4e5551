"""The rules' checks in the hooks, before an edit or a command."""

import pytest

from checked_session import LOG, informed_session, propose, reason, verdict
from hook_events import Session
from okf_memory.clients.claude_code.edit_tools import text_after_edit
from okf_memory.hooks import file_rules, shell_commands


@pytest.fixture
def session(project):
    return informed_session(project, "src/a.js")


@pytest.mark.parametrize(
    ("arguments", "text", "after"),
    [
        ({"old_string": "a", "new_string": "b"}, "a c", "b c"),
        ({"old_string": "a", "new_string": "b"}, "a a", None),
        ({"old_string": "a", "new_string": "b", "replace_all": True}, "a a", "b b"),
        ({"old_string": "z", "new_string": "b"}, "a", None),
        ({"old_string": "", "new_string": "b"}, "", "b"),
        ({"old_string": "", "new_string": "b"}, "a", None),
        ({"old_string": "a", "new_string": ""}, "a\nc\n", "c\n"),
        ({"old_string": "a\r\nb", "new_string": "c"}, "a\nb", "c"),
        ({"old_string": '"a"', "new_string": "b"}, "“a” c", "b c"),
        ({"edits": [{"old_string": o, "new_string": n} for o, n in ("ab", "bc")]}, "a", "c"),
        ({"edits": [1]}, "a", None),
        ({"notebook_path": "n", "cell_id": "x"}, "[]", None),
    ],
)
def test_the_text_after_an_edit(arguments, text, after):
    assert text_after_edit(arguments, text) == after


def test_an_offence_is_turned_back_and_insisting_asks_the_person(session):
    first = session.edit("src/a.js", new=f"1;\n{LOG}")
    assert verdict(first) == "deny"
    for part in ("src/a.js:2", LOG, "rules/logging", "Log through the logger."):
        assert part in reason(first)
    assert verdict(session.edit("src/a.js", new="1;\nconsole.log(other)")) == "deny"
    assert [verdict(session.edit("src/a.js", new=f"{n};\n{LOG}")) for n in "23"] == ["ask"] * 2
    assert verdict(session.edit("src/a.js", new=f"1;\n{LOG}", agent="helper")) == "deny"
    assert session.edit("src/a.js", new="logger.info(user)") == {}
    assert session.edit("src/a.js", old="absent", new=LOG) == {}


def test_edits_sent_together_do_not_count_as_insisting(session):
    session.send("PostToolBatch")
    assert [verdict(propose(session, "src/b.js", LOG)) for _ in "12"] == ["deny", "deny"]
    session.send("PostToolBatch")
    assert verdict(propose(session, "src/b.js", LOG)) == "ask"


def test_one_refusal_brings_the_unseen_rules_too(session):
    fresh = Session(session.project)
    refusal = reason(propose(fresh, "src/b.js", "// fetch(a)\nfetch(url)\n"))
    assert "src/b.js:2 breaks forbid_code" in refusal
    assert "Checked: forbid `console" in refusal
    assert refusal.count("Call servers with our client.") == 1
    assert propose(fresh, "src/b.js", "// fetch(a)\n") == {}


def test_an_edit_that_ends_otherwise_than_foreseen_is_checked_after(session):
    assert session.edit("src/a.js", old="matched loosely") == {}
    assert "src/a.js:1" in session.write("src/a.js", LOG)["additionalContext"]


@pytest.mark.parametrize(
    ("tool", "command"),
    [("Bash", "git push --force"), ("Bash", "cat .env"), ("PowerShell", "git push --force")],
)
def test_a_forbidden_command_is_turned_back_until_the_person_allows_it(session, tool, command):
    assert "rules/shell: Never force a push" in reason(session.before(command, tool))
    assert [verdict(session.before(command, tool)) for _ in "12"] == ["ask", "ask"]
    session.send("PostToolUse", **session.call)
    assert session.before(command, tool) == session.before("git push", tool) == {}
    assert verdict(session.before("git push origin main --force", tool)) == "deny"


def test_the_agent_is_shown_what_is_checked(session):
    check = "Checked: change_with `docs/api.md`"
    assert check in Session(session.project).read("api/a.py")["additionalContext"]
    assert check in session.send("SessionStart")["additionalContext"]
    assert check in session.project.okf("search", "--for-path", "api/a.py").out


def test_a_failing_hook_names_the_checks_that_did_not_run(session, monkeypatch):
    def fail(*_):
        raise OSError("broken")

    monkeypatch.setattr(file_rules, "find_governing", fail)
    monkeypatch.setattr(shell_commands, "before_command", fail)
    for response in (propose(session, "src/b.js", LOG), session.before("git push --force")):
        assert verdict(response) is None
        assert "the checks of knowledge/rules/docs.md" in response["systemMessage"]
