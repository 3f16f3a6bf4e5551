"""What only a person may do, and secrets."""

import os

import pytest

from hook_events import add_rules
from okf_memory.governance.secrets import find_secrets, redact_secrets
from support import public_data

# Built from parts, so that no scanner takes this file for a leak.
SECRETS = [
    "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEow1BAAKCAQEA7b" * 3,
    "AKIA" + "Q3EGRT5YZ7KD2MNB",
    "ghp_" + "a1B2" * 9,
    "github_pat_" + "a1B2_" * 12,
    "glpat-" + "a1B2" * 5,
    "xoxb-" + "1234567890-a1B2c3D4e5F6g7",
    "sk-ant-" + "api03-" + "a1B2" * 12,
    "sk_live_" + "a1B2" * 6,
    "AIza" + "a1B2c" * 7,
    "postgres://app:" + "hunter2" + "@db.internal/app",
    "postgres://app:" + "%40Xk9vTq2Lm" + "@db",
    "redis://:" + "12345678" + "@cache:6379",
]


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


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize("flag", ["--body", "--desc", "--change-note"])
def test_a_secret_is_refused_without_being_echoed(project, secret, flag):
    before = project.files()
    result = project.okf("create", "leak", flag, f"Use {secret} here", "--json", status=1)
    assert "Line " in result.err
    assert secret[-18:] not in result.out + result.err + redact_secrets(f"Use {secret} here")
    assert project.files() == before


def test_validate_finds_a_secret_that_came_another_way(project):
    project.write("knowledge/leak.md", f"---\ntype: Fact\n---\n\n{SECRETS[2]}\n")
    out = project.okf("validate", status=1).out
    assert "leak.md:5" in out
    assert SECRETS[2] not in out


@pytest.mark.parametrize(
    "text",
    [
        "Keys open with -----BEGIN PRIVATE KEY----- and live in the vault.",
        "AKIAIOSFODNN7EXAMPLE and ghp_" + "x" * 36,
        "postgres://user:password@host, mysql://a:${DB_PASS}@h, amqp://a:<secret>@h, x://demo:demo@h",
        "https://x-access-token:GITHUB_TOKEN@github.com and http://localhost:8080/a@b",
        "docker://alpine:3.18@sha256:0123abcd",
        "the task-based-scheduling-of-long-running-jobs-in-2024-Q1 note",
    ],
)
def test_prose_and_placeholders_pass(text):
    assert list(find_secrets(text)) == []


def test_no_false_alarm_on_the_public_bundles():
    files = list(public_data("bundles").rglob("*.md"))
    assert len(files) > 2_000
    assert [file for file in files if list(find_secrets(file.read_text("utf-8")))] == []
