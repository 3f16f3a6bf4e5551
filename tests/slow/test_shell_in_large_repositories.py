"""In a large repository, git is asked about less around a command."""

import subprocess
import time

import pytest

from hook_events import BASH, Session, add_rules
from okf_memory import limits
from okf_memory.clients.claude_code.hook_commands import plugin_hooks, repository_hooks
from okf_memory.hooks import shell_scope


@pytest.fixture
def session(project, monkeypatch):
    monkeypatch.setattr(shell_scope, "LARGE_INDEX_BYTES", 0)
    add_rules(project)
    return Session(project)


def test_earlier_changes_are_not_laid_to_a_command(project, session):
    project.write("billing/ledger.py", "earlier = 1\n")
    project.write("api/routes.py", "earlier = 1\n")
    (project / "core/auth.py").unlink()
    time.sleep(0.02)
    assert session.script("touch billing/ledger.py; echo 1 > plain.py") == {}
    assert session.send("Stop") == {}


@pytest.mark.parametrize(
    ("earlier", "command"),
    [
        ("rm core/auth.py", "touch core/scratch.tmp"),
        ("git rm -q core/auth.py", "touch build.log"),
        ("rm -r api", "touch build.log"),
        ("echo 1 > api/routes.py", "git commit -qam earlier"),
        ("mkdir api/v1; echo 1 > api/v1/a.py", "touch api/v1/notes api/notes"),
    ],
)
def test_a_command_beside_an_earlier_change_is_not_blamed(project, session, earlier, command):
    assert session.script("true") == {}
    subprocess.run([BASH, "-c", earlier], cwd=project.root, check=True)
    time.sleep(0.02)
    assert session.script(command) == {}
    assert session.send("Stop") == {}


@pytest.mark.parametrize(
    "command",
    [
        "mv staging api/mod; touch api/mod/notes",
        "mv api old; mv staging api",
        "rm api/untracked.py",
        "rm -r api",
    ],
)
def test_a_change_that_leaves_no_new_file_time_is_seen(project, session, command):
    project.write("staging/routes.py", "staged = 1\n")
    project.write("api/untracked.py", "earlier = 1\n")
    time.sleep(0.02)
    assert "problem documents" in session.script(command)["additionalContext"]


def test_a_change_of_each_tier_is_seen(project, session):
    project.write("billing/ledger.py", "earlier = 1\n")
    undo = "git show HEAD:billing/ledger.py > billing/ledger.py"
    assert "puts on hold" in session.script(undo)["systemMessage"]
    assert "problem documents" in session.script("echo 1 > api/new.py")["additionalContext"]
    session.script("rm core/auth.py")
    assert "decisions/sessions" in str(session.send("Stop"))


def test_the_hold_of_a_bundle_below_the_root_is_watched(project, session):
    hold = "---\ntype: Rule\ngovernance: hold\ncode_refs: ['**/*.sql']\n---\nFrozen.\n"
    project.write("examples/shop/knowledge/schema.md", hold)
    project.write("examples/shop/a.sql", "select 1\n")
    project.commit()
    assert "puts on hold" in session.script("echo 2 > examples/shop/a.sql")["systemMessage"]


def test_a_hold_that_can_match_anywhere_is_watched(project, session):
    project.okf("create", "sql", "--governance=hold", "--code-ref=**/migrations/**", "--desc=No.")
    project.commit()
    project.write("app/db/migrations/1.sql", "select 1\n")
    assert session.script("touch app/db/migrations/1.sql") == {}
    assert "puts on hold" in session.script("rm app/db/migrations/1.sql")["systemMessage"]
    make = "mkdir -p new/migrations; echo 1 > new/migrations/2.sql"
    assert "puts on hold" in session.script(make)["systemMessage"]


def test_each_hook_has_time_for_the_waits_that_it_may_meet():
    for hooks in (repository_hooks(), plugin_hooks()):
        timeouts = {event: group["hooks"][0]["timeout"] for event, group in hooks.items()}
        assert timeouts["Stop"] > limits.LOCK_SECONDS + min(timeouts.values())
        assert timeouts["PreToolUse"] == max(timeouts.values())
