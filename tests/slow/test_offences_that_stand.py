"""An offence is told although a merge or a formatter comes between it and the end of the turn."""

import pytest

from hook_events import Session
from snapshots import built_once

OFFEND = "printf 'console.%s(1)\\n' log >> src/a.js"
RESOLVE = "perl -ni -e 'print unless /^[<=>]{7}/' src/a.js"


@built_once
def add_conflict(project):
    project.write("src/a.js", "a = 1\n")
    check = ["--forbid", r"console\.log\(", "--example", "console.log(1)"]
    project.okf("create", "logging", "--desc", "Use the logger.", "--code-ref", "src/", *check)
    project.commit()
    project.git("checkout", "-qb", "theirs")
    project.write("src/a.js", "console.log(theirs)\n")
    project.commit()
    project.git("checkout", "-q", "main")
    project.write("src/a.js", "a = 3\n")
    project.commit()


@pytest.fixture
def session(project):
    add_conflict(project)
    return Session(project)


@pytest.mark.parametrize("work", [OFFEND, "true"])
@pytest.mark.parametrize(
    "commands",
    [
        ["git merge theirs || true", "WORK; git commit -qam merge"],
        ["git merge theirs; WORK; git commit -qam merge"],
        ["git rebase theirs || true", "WORK; git add src; GIT_EDITOR=true git rebase --continue"],
    ],
)
def test_only_what_the_agent_adds_to_a_resolution_counts(session, commands, work):
    for command in commands:
        session.bash(command.replace("WORK", f"{RESOLVE}; {work}"))
    reason = session.send("Stop").get("reason", "")
    assert ("console.log(1)" in reason) == (work == OFFEND)
    assert "console.log(theirs)" not in reason


@pytest.mark.parametrize("formatted", ["console.log(1);", "console.log(\n  1,\n);"])
def test_a_formatter_does_not_excuse_an_offence(session, formatted):
    session.bash(OFFEND)
    session.project.write("src/a.js", f"a = 3;\n{formatted}\n")
    assert "logging" in session.send("Stop")["reason"]


def test_a_formatter_does_not_excuse_a_missing_companion(session):
    project = session.project
    project.write("api.md", "API\n")
    project.okf("create", "api", "--desc", "Docs.", "--code-ref", "src/", "--change-with", "api.md")
    project.commit()
    session.bash("perl -pi -e s/3/4/ src/a.js")
    project.write("src/a.js", "a=4\n")
    assert "api.md" in session.send("Stop")["reason"]
