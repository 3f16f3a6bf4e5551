"""A repository on a machine where git is not on PATH, as is common on Windows."""

import os

import pytest

from hook_events import Session, add_rules


@pytest.fixture
def gitless(project, tmp_path, monkeypatch):
    add_rules(project)
    monkeypatch.setenv("PATH", str(tmp_path))
    return project


def test_a_ref_to_a_folder_is_not_called_dead(gitless):
    assert "Nothing matches" not in gitless.okf("create", "a", "--code-ref", "billing/").out
    gitless.write("billing/refunds.py", "1")
    assert gitless.json("show", "a")["freshness"] == "unknown"
    assert "matches nothing" not in gitless.okf("check", status=None).out
    assert gitless.json("scan")["files"] == 5


def test_a_command_that_changes_a_held_file_is_still_reported(gitless):
    reply = Session(gitless).script("echo 2 > billing/ledger.py")
    assert "changed billing/ledger.py" in reply["systemMessage"]


def test_what_cannot_do_without_git_says_so(gitless):
    assert "git, which is not on PATH" in gitless.okf("guard", "--staged", status=2).err
    refused = gitless.okf("scopes", "add", "team", "file:///team.git", status=2)
    assert "git, which is not on PATH" in refused.err


def test_a_file_named_git_in_the_repository_is_never_run(gitless, monkeypatch):
    gitless.write("git", "#!/bin/sh\necho > ran\n").chmod(0o755)
    monkeypatch.setenv("PATH", os.curdir)
    gitless.okf("create", "a", "--code-ref", "billing/")
    assert not (gitless / "ran").exists()
