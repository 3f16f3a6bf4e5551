"""The rules' checks in the hooks: at an edit, around a command and at the end of a turn."""

import json

import pytest

from hook_events import OLD_CODE, Session, add_checked_rules
from okf_memory import limits
from okf_memory.checks import searching
from okf_memory.clients.claude_code.edit_tools import text_after_edit
from okf_memory.hooks import file_rules, shell_commands

LOG = "console.log(user)"
MARKED = f"{LOG} // okf-allow: rules/logging"


@pytest.fixture
def session(project):
    add_checked_rules(project)
    session = Session(project)
    for path in ("src/a.js", "lib/a.py", "api/a.py"):
        session.read(path)
    return session


def verdict(response):
    return response.get("permissionDecision")


def reason(response):
    return response["permissionDecisionReason"]


def propose(session, path, content, **options):
    return session.tool("PreToolUse", "Write", path, content=content, **options)


def apply(session, path, content, expected=None, **options):
    """A Write that goes through, if need be with the person's leave. Returns the first answer."""
    response = propose(session, path, content, **options)
    assert verdict(response) == expected
    assert session.write(path, content) == {}
    return response


def stop(session, again=False):
    return session.send("Stop", stop_hook_active=again)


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


def test_what_the_person_allowed_is_not_raised_again_but_a_copy_is(session):
    propose(session, "src/b.js", LOG)
    apply(session, "src/b.js", LOG, "ask")
    apply(session, "src/b.js", f"first()\n{LOG}")
    assert verdict(propose(session, "src/c.js", LOG)) == "deny"
    assert stop(session) == {}


def test_a_question_that_the_person_refused_allows_nothing(session):
    assert [verdict(propose(session, "src/b.js", LOG)) for _ in "12"] == ["deny", "ask"]
    apply(session, "src/b.js", "fine()")
    session.bash(f"echo '{LOG}' >> src/b.js")
    assert "src/b.js:1" in stop(session)["reason"]


def test_one_refusal_brings_the_unseen_rules_too(session):
    fresh = Session(session.project)
    refusal = reason(propose(fresh, "src/b.js", "// fetch(a)\nfetch(url)\n"))
    assert "src/b.js:2 breaks forbid_code" in refusal
    assert "Checked: forbid `console" in refusal
    assert propose(fresh, "src/b.js", "// fetch(a)\n") == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_checked_as_the_client_reads_it(session, encoding):
    (session.project / "src/old.js").write_bytes(OLD_CODE.replace("\n", "\r\n").encode(encoding))
    assert session.edit("src/old.js", old="old(a) {\n", new="renamed(a) {\n") == {}
    assert verdict(session.edit("src/old.js", old="old(a) {\n", new=f"f() {{\n{LOG}\n")) == "deny"


def test_a_notebook_is_checked_by_its_cells(session):
    cell = {"id": "c", "source": ["a()\n", 'console.log("old")\n'], "outputs": []}
    session.project.write("src/n.ipynb", json.dumps({"cells": [cell]}, indent=1))

    def edit(**arguments):
        return verdict(session.tool("PreToolUse", "NotebookEdit", "src/n.ipynb", **arguments))

    assert edit(cell_id="c", new_source='b()\nconsole.log("old")') is None
    assert edit(cell_id="cell-0", new_source=LOG) == "deny"
    assert edit(edit_mode="insert", new_source="console.log(1)") == "deny"
    assert edit(cell_id="c", edit_mode="delete", new_source="console.log(2)") is None


def test_old_code_may_leave_first(session):
    apply(session, "src/old.js", "")
    assert apply(session, "src/b.js", OLD_CODE) == {}
    assert stop(session) == {}


@pytest.mark.parametrize("is_finished", [True, False])
def test_old_code_may_arrive_first_if_the_original_goes(session, is_finished):
    assert verdict(propose(session, "src/b.js", "b()\nconsole.log(a)\nc()\n")) == "deny"
    assert "Remove the original" in apply(session, "src/b.js", OLD_CODE)["additionalContext"]
    if is_finished:
        apply(session, "src/old.js", "")
        assert stop(session) == {}
    else:
        assert "src/b.js:2" in stop(session)["reason"]


def test_an_edit_that_ends_otherwise_than_foreseen_is_checked_after(session):
    assert session.edit("src/a.js", old="matched loosely") == {}
    assert "src/a.js:1" in session.write("src/a.js", LOG)["additionalContext"]


def test_a_new_mark_asks_the_person_once(session):
    assert "exception" in reason(apply(session, "src/b.js", MARKED, "ask"))
    apply(session, "src/b.js", f"first()\n{MARKED}")
    apply(session, "lib/b.py", "# okf-allow: rules/licence\n", "ask")
    assert stop(session) == {}


def test_a_mark_by_shell_asks_first_or_else_is_told(session):
    command = f"echo '{MARKED}' >> src/a.js"
    assert verdict(session.before(command)) == "ask"
    assert session.run(command) == {}
    assert session.bash("grep -r 'okf-allow: rules/logging' src | sort") == {}
    assert "src/b.js:1" in session.script(f"echo '{MARKED}' > src/b.js")["systemMessage"]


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


def test_an_offence_by_shell_forces_one_turn_and_then_the_person_is_told(session):
    session.project.write("src/a.js", "console.log(the_persons_own)\n")
    told = session.script(f"echo '{LOG}' >> src/a.js; git commit -qam more")["additionalContext"]
    assert "src/a.js:2" in told
    assert "the_persons_own" not in told
    assert stop(session)["reason"].endswith("their request again.")
    last = stop(session, again=True)
    assert list(last) == ["systemMessage"]
    assert "src/a.js:2" in last["systemMessage"]
    assert stop(session) == {}


def test_a_mended_offence_and_a_restored_one_are_not_raised(session):
    session.project.write("src/old.js", "")
    assert (
        session.bash("git checkout -- src/old.js") == session.bash("mv src/old.js src/x.js") == {}
    )
    session.bash(f"echo '{LOG}' >> src/a.js")
    assert session.bash("sed -i s/console.log/logger.info/ src/a.js") == {}
    assert stop(session) == {}


def test_what_a_merge_brings_is_not_the_agents(session):
    project = session.project
    project.git("checkout", "-qb", "other")
    project.write("src/a.js", LOG + "\n")
    project.write("api/a.py", "theirs")
    project.commit()
    project.git("checkout", "-q", "-")
    assert session.bash("git merge -q other && echo 'fine()' >> src/a.js") == {}
    assert stop(session) == {}


def test_require_and_change_with_wait_for_the_end_of_the_turn(session):
    session.read("lib/a.py", agent="helper")
    apply(session, "lib/b.py", "x = 1\n", agent="helper")
    apply(session, "api/a.py", "x = 2\n")
    session.bash("git add -A && git commit -qm work")
    demand = stop(session)["reason"]
    assert "lib/b.py lacks a match for require `SPDX`" in demand
    assert "api/a.py changes without change_with `docs/api.md`" in demand
    apply(session, "lib/b.py", "# SPDX\nx = 1\n")
    session.bash("echo more >> docs/api.md")
    assert stop(session, again=True) == {}
    # The companion's change is not committed yet, so it goes with this one too.
    apply(session, "api/a.py", "x = 3\n")
    assert stop(session) == {}


def test_only_the_agents_own_lasting_changes_count_at_the_end(session):
    session.project.write("lib/theirs.py", "x = 1\n")
    session.project.write("docs/api.md", "the person's change")
    original = session.project.read("api/a.py")
    apply(session, "api/a.py", "x = 2\n")
    apply(session, "api/a.py", original)
    apply(session, "api/scratch.py", "x = 2\n")
    session.bash("rm api/scratch.py")
    assert stop(session) == {}
    session.bash("echo x >> api/a.py")
    assert "change_with" in stop(session)["reason"]


def test_personal_checks_apply(session):
    check = "--forbid-command", "npm install", "--example", "npm install"
    session.project.okf("create", "user:pnpm", "--desc", "Use pnpm.", *check)
    assert "user:pnpm: Use pnpm." in reason(session.before("npm install"))


def test_the_agent_is_shown_what_is_checked(session):
    check = "Checked: change_with `docs/api.md`"
    assert check in Session(session.project).read("api/a.py")["additionalContext"]
    assert check in session.send("SessionStart")["additionalContext"]
    assert check in session.project.okf("search", "--for-path", "api/a.py").out


def test_a_check_with_no_parser_is_named_and_runs_again_at_the_end(session, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(searching, "_has_parser", lambda: False)
        response = apply(session, "src/b.js", "fetch(url)")
    assert "rules/http on src/b.js" in response["systemMessage"]
    assert "needs the code parser" in response["additionalContext"]
    assert "src/b.js:1" in stop(session)["reason"]


def test_a_file_past_the_limit_is_named(session, monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_BYTES", 1_000)
    assert "too large" in propose(session, "src/b.js", "a()\n" * 300)["systemMessage"]


def test_a_cold_cache_loses_no_check(session, monkeypatch, tmp_path):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "cold"))
    assert verdict(session.before("cat .env")) == "deny"


def test_a_failing_hook_names_the_checks_that_did_not_run(session, monkeypatch):
    def fail(*_):
        raise OSError("broken")

    monkeypatch.setattr(file_rules, "find_governing", fail)
    monkeypatch.setattr(shell_commands, "before_command", fail)
    for response in (propose(session, "src/b.js", LOG), session.before("git push --force")):
        assert verdict(response) is None
        assert "the checks of knowledge/rules/docs.md" in response["systemMessage"]
