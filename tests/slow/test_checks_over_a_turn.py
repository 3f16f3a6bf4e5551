"""The rules' checks in the hooks: over several steps, on odd files, and when they cannot run."""

import json

import pytest

from checked_session import LOG, MARKED, apply, informed_session, propose, reason, stop, verdict
from hook_events import OLD_CODE
from okf_memory import limits
from okf_memory.checks import searching


@pytest.fixture
def session(project):
    return informed_session(project, "src/a.js", "lib/a.py", "api/a.py")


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


def test_an_offence_that_the_agent_committed_outlasts_a_restore(session):
    session.bash(f"echo '{LOG}' >> src/a.js; git commit -qam more; echo x >> src/a.js")
    session.bash("git restore src/a.js")
    assert "src/a.js:2" in stop(session)["reason"]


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
    original = session.project.read("api/a.py")
    apply(session, "api/a.py", "x = 2\n")
    apply(session, "api/a.py", original)
    apply(session, "api/scratch.py", "x = 2\n")
    session.bash("rm api/scratch.py")
    assert stop(session) == {}
    session.bash("echo x >> api/a.py")
    assert "change_with" in stop(session)["reason"]
    session.project.write("docs/api.md", "the person's change")
    assert stop(session, again=True) == {}


def test_personal_checks_apply(session):
    check = "--forbid-command", "npm install", "--example", "npm install"
    session.project.okf("create", "user:pnpm", "--desc", "Use pnpm.", *check)
    assert "user:pnpm: Use pnpm." in reason(session.before("npm install"))


def test_a_check_with_no_parser_is_named_and_runs_again_at_the_end(session, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(searching, "_has_parser", lambda: False)
        response = apply(session, "src/b.js", "fetch(url)")
    assert "rules/http on src/b.js" in response["systemMessage"]
    assert "needs the code parser" in response["additionalContext"]
    assert "src/b.js:1" in stop(session)["reason"]


def test_a_file_past_the_limit_is_named(session, monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_BYTES", 1_000)
    assert "too large" in apply(session, "src/b.js", "a()\n" * 300)["systemMessage"]
    assert "too large" in session.edit("src/b.js", old="a", replace_all=True)["systemMessage"]


def test_a_pattern_that_hits_the_bound_is_named_and_the_others_still_run(session, monkeypatch):
    check = "--forbid", "(a+)+$", "--example", "a", "--code-ref", "src/b.js"
    session.project.okf("create", "rules/slow", "--desc", "No trailing letters.", *check)
    monkeypatch.setattr(limits, "SEARCH_SECONDS", 0.3)
    response = propose(session, "src/b.js", f"{'a' * 60}!\n{LOG}")
    assert "src/b.js:2" in reason(response)
    assert "rules/slow on src/b.js" in response["systemMessage"]


def test_a_cold_cache_loses_no_check(session, monkeypatch, tmp_path):
    monkeypatch.setenv("OKF_CACHE_DIR", str(tmp_path / "cold"))
    assert verdict(session.before("cat .env")) == "deny"
