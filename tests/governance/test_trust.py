"""What only a person may do."""

import os

import pytest

from hook_events import add_rules


def at_terminal(project, *words, answer):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    process = project.spawn(*words, stdin=theirs, stderr=theirs)
    os.write(ours, f"{answer}\n".encode())
    process.communicate(timeout=60)
    shown = os.read(ours, 65_536).decode()
    os.close(ours)
    os.close(theirs)
    return process.returncode, shown


def tier(project):
    shown = project.json("show", "fact")
    return shown["trust_tier"], shown.get("changed_since_review", False)


@pytest.fixture
def reviewed(project):
    project.okf("create", "other")
    project.okf("create", "fact", "--body", "It is so. See [it](other.md).")
    status, shown = at_terminal(project, "verify", "fact", answer="y")
    assert status == 0
    assert "It is so." in shown
    return project


def test_a_review_survives_a_confirm_a_move_and_link_repair(reviewed):
    reviewed.okf("confirm", "fact")
    reviewed.okf("move", "other", "deep/other")
    assert tier(reviewed) == ("human-reviewed", False)


def test_an_edit_ends_a_review_with_or_without_the_tool(reviewed):
    text = reviewed.read("knowledge/fact.md")
    reviewed.write("knowledge/fact.md", text.replace("is so", "is not so"))
    assert tier(reviewed) == ("unverified", True)
    assert "changed since review" in reviewed.okf("search", "fact").out
    reviewed.write("knowledge/fact.md", text)
    reviewed.okf("update", "fact", "--desc", "New.")
    assert tier(reviewed) == ("unverified", True)


def test_declining_writes_nothing_and_a_machine_needs_no_terminal(project):
    project.okf("create", "fact")
    assert at_terminal(project, "verify", "fact", answer="n")[0] == 1
    assert tier(project) == ("unverified", False)
    project.okf("verify", "fact", "--actor", "process:nightly")
    assert tier(project) == ("machine-confirmed", False)


@pytest.mark.parametrize(
    "words",
    [
        ["verify", "rules/errors"],
        ["update", "rules/errors", "--tags", "x", "--actor", "human:someone"],
        ["create", "new", "--actor", "Human/someone"],
        ["update", "rules/errors", "--set", "verified=[{by: 'human:someone', at: 2999-01-01}]"],
        ["update", "holds/billing", "--governance", "constraint"],
        ["update", "holds/billing", "--unset", "governance"],
        ["update", "holds/billing", "--set", "code_refs=[]"],
        ["update", "holds/billing", "--code-ref", "billing/ledger.py"],
        ["update", "holds/billing", "--code-ref", "*"],
        ["update", "holds/billing", "--status", "draft"],
        ["deprecate", "holds/billing"],
    ],
)
def test_forging_and_weakening_are_refused_without_a_terminal(project, words):
    add_rules(project)
    before = project.files()
    assert "person" in project.okf(*words, status=1).err
    assert project.files() == before


def test_a_hold_may_be_widened_by_anyone_and_lifted_by_a_person(project):
    add_rules(project)
    project.okf("update", "holds/billing", "--code-ref", "billing/**", "--code-ref", "tax/")
    status, shown = at_terminal(project, "deprecate", "holds/billing", answer="y")
    assert (status, "weakens the hold" in shown) == (0, True)
    assert project.json("search", "--for-path", "billing/ledger.py") == []
