"""What git's own doings excuse in a shell command, and what is no write at all."""

import pytest

from hook_events import Session, add_rules

HELD = "billing/ledger.py"


@pytest.fixture
def session(project):
    add_rules(project)
    project.git("checkout", "-qb", "other")
    project.write(HELD, "theirs\n")
    project.commit()
    project.git("checkout", "-q", "main")
    return Session(project)


def alarm(response):
    return response.get("systemMessage", "")


def asks(session, command):
    return session.before(command).get("permissionDecision") == "ask"


def edit(session):
    return session.hidden(f"echo mine > {HELD}")


@pytest.mark.parametrize(
    ("command", "is_lost"),
    [
        ("git switch main && git checkout -- $(git diff --name-only)", True),
        ("git stash && git stash drop", True),
        ("git stash && git switch other && uname", False),
        ("git commit -qam work && git switch other && uname", False),
        ("git switch -c side && git commit -qam work && git switch main && uname", False),
    ],
)
def test_uncommitted_work_must_be_kept_somewhere(session, command, is_lost):
    session.project.write(HELD, "the person's own\n")
    assert (HELD in alarm(session.bash(command))) == is_lost


def test_a_hard_reset_to_a_revision_that_cannot_be_told_is_reported(session):
    assert HELD in alarm(session.bash("git reset --hard $(echo other)"))
    assert asks(session, "git reset --hard HEAD~1")


def test_removing_an_ignored_file_by_name_asks(session):
    session.project.write(".gitignore", "*.env\nbuild/\n")
    session.project.write("billing/prod.env", "1")
    session.project.write("billing/build/made.py", "1")
    assert asks(session, "rm billing/prod.env")
    assert not asks(session, "rm billing/build/made.py")


def test_a_worktree_that_the_command_adds_is_watched(session):
    assert not alarm(session.bash("git worktree add ../one && cd ../one && uname"))
    assert not alarm(session.bash("git worktree add --no-checkout ../two"))
    command = f"git worktree add ../new -b q && cd ../new && {edit(session)} && git commit -am x"
    assert HELD in alarm(session.bash(command))


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_a_file_that_git_overlooks_is_watched(session, mark):
    assert not alarm(session.bash(f"git update-index {mark} {HELD}"))
    assert HELD in alarm(session.bash(edit(session)))


def test_a_script_is_warned_of_a_hold_that_cannot_be_read(session):
    session.project.write("knowledge/odd.md", bytes(range(256)))
    assert "odd.md" in alarm(session.before(edit(session)))
    assert session.before("git status") == {}
    assert "The holds are in knowledge" in alarm(session.before("rm plain.py"))


def test_a_stash_excuses_only_a_command_that_applies_it(session):
    session.project.write(HELD, "mine\n")
    session.project.git("stash")
    assert HELD in alarm(session.bash(f"git checkout main && {edit(session)}"))
    session.project.git("restore", ".")
    assert not alarm(session.bash("git stash pop && uname"))


def test_a_conflict_is_excused_while_it_has_its_markers(session):
    session.project.write(HELD, "ours\n")
    session.project.commit()
    assert not alarm(session.bash("git merge other; uname"))
    assert not alarm(session.bash("git merge --abort; uname"))
    assert HELD in alarm(session.bash(f"git merge other; {edit(session)}"))


def test_what_writes_nothing_held_is_not_asked_about(session):
    for command in (
        f"ruby -rminitest/autorun bin/run.rb {HELD}",
        f"perl tool.pl -i {HELD}",
        "install -d api billing/new",
        f"cp -n plain.py {HELD}",
        "git restore billing",
        "cd build && rm -rf billing",
        "cd build || exit; rm -rf billing",
        "mkdir build; cd build; rm -rf billing",
    ):
        assert not asks(session, command), command
    for command in (
        f"[ -d build ] && cd build; rm {HELD}",
        f"ruby -rjson -pi.bak -e 1 {HELD}",
        "cp -n plain.py billing/new.py",
    ):
        assert asks(session, command), command


def test_an_alarm_quotes_the_hold_once(session):
    for text in ("one", "two"):
        response = session.script(f"echo {text} > {HELD}")
        assert response["additionalContext"].count("Billing is frozen") == 1
