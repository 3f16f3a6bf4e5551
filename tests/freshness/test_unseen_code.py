"""When git fails, or a sparse checkout leaves files out, nothing false is said or recorded."""

import os

import pytest

import damage
from hook_events import Session, add_rules

REASONS = {
    damage.remove_git: "not on PATH",
    damage.age_git: "2.14 is too old",
    damage.disown_repository: "safe.directory",
    damage.corrupt_index: "index file",
}
SPARSE_FIX = "git sparse-checkout add knowledge"


@pytest.mark.parametrize("harm", damage.GIT_FAULTS)
def test_a_failing_git_is_named_and_nothing_is_called_gone(harm, tmp_path, monkeypatch):
    scene = damage.Scene(tmp_path)
    project = scene.project
    project.okf("confirm", "holds/billing")
    project.okf("create", "guide", "--code-ref", "docs/")
    project.commit()
    project.write("docs/ignored.pyc", "")
    project.write(".git/info/exclude", "*.pyc\n")
    with monkeypatch.context() as patch:
        harm(scene)
        patch.setattr(os, "environ", scene.env)
        before = project.files()
        shown = project.okf("show", "guide", "--json")
        assert shown.json["freshness"] == "unknown" and REASONS[harm] in shown.err
        for words in (["check", "--fix"], ["sync"], ["doctor"]):
            done = project.okf(*words, status=None)
            assert REASONS[harm] in done.out + done.err
            assert "is gone" not in done.out and "matches nothing" not in done.out
        assert REASONS[harm] in project.okf("confirm", "guide", status=1).err
        assert REASONS[harm] in project.okf("guard", "--staged", status=2).err
        assert project.files() == before
        assert REASONS[harm] in project.okf("create", "more", "--code-ref", "docs/").err
    (project / ".git/index").unlink()
    project.git("reset")
    assert project.json("show", "guide")["freshness"] == "fresh"
    assert project.json("show", "more")["freshness"] in ("fresh", "unknown")


def test_code_that_is_left_out_is_not_gone_and_cannot_be_confirmed(project):
    add_rules(project)
    project.git("sparse-checkout", "set", "--sparse-index", "knowledge")
    report = project.okf("check", "--fix").out
    assert "gone" not in report and "matches nothing" not in report
    assert "leaves out" in project.okf("confirm", "decisions/sessions", status=1).err
    assert "Nothing matches" not in project.okf("create", "more", "--code-ref", "api/").out
    project.git("sparse-checkout", "disable")
    assert project.json("show", "decisions/sessions")["freshness"] == "fresh"
    assert project.json("show", "more")["freshness"] != "changed"


@pytest.mark.parametrize("kept", [[], ["knowledge/decisions"]])
def test_rules_that_are_left_out_still_apply_and_no_second_bundle_is_made(project, kept):
    add_rules(project)
    project.git("sparse-checkout", "set", "billing", "api", *kept)
    before = project.files()
    session = Session(project)
    brief = session.send("SessionStart")["additionalContext"]
    assert SPARSE_FIX in brief and "okf-init" not in brief
    assert "frozen for the audit" in session.edit("billing/ledger.py")["permissionDecisionReason"]
    assert session.edit("api/routes.py")["permissionDecision"] == "deny"
    assert session.edit("plain.py") == {}
    for words in (["init"], ["create", "holds/billing"], ["search", "audit"], ["doctor"]):
        done = project.okf(*words, status=None)
        assert SPARSE_FIX in done.out + done.err
    assert SPARSE_FIX in project.okf("init", ".okf", status=1).err
    assert project.files() == before


def test_the_copy_of_a_left_out_hold_follows_git(project):
    add_rules(project)
    project.git("switch", "-c", "lifted")
    project.git("rm", "knowledge/holds/billing.md")
    project.commit()
    project.git("switch", "main")
    assert "systemMessage" not in Session(project).bash("git sparse-checkout set billing")
    for branch, verdict in [("main", "ask"), ("lifted", None), ("main", "ask")]:
        assert "systemMessage" not in Session(project).bash(f"git switch {branch}")
        assert Session(project).edit("billing/ledger.py").get("permissionDecision") == verdict
