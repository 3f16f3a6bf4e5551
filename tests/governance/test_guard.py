import shutil

import pytest

from hook_events import add_rules


@pytest.fixture
def branch(project):
    add_rules(project)
    project.git("checkout", "-qb", "work")
    return project


def verdicts(project):
    """The report on the staged change, which must equal that on the committed one."""
    project.git("add", "-A")
    staged = project.okf("guard", "--staged", "--json", status=None)
    project.commit()
    based = project.okf("guard", "--base", "main", "--json", status=staged.status)
    assert staged.json == based.json
    assert staged.status == (not staged.json["passed"])
    return staged.json


def test_an_ordinary_change_and_a_moved_hold_pass(branch):
    branch.write("api/routes.py", "x")
    branch.okf("move", "holds/billing", "holds/audit")
    assert verdicts(branch) == {"passed": True, "violations": [], "new_human_verifications": []}


def test_a_held_file_fails_until_approved(branch, monkeypatch):
    branch.git("mv", "billing/ledger.py", "ledger.py")
    assert verdicts(branch)["violations"][0]["files"] == ["billing/ledger.py"]
    assert "frozen for the audit" in branch.okf("guard", "--base", "main", status=1).out
    mistyped = branch.okf("guard", "--base", "main", "--approve", "other", status=1)
    assert "no hold named other" in mistyped.out
    branch.okf("guard", "--base", "main", "--approve", "all")
    monkeypatch.setenv("OKF_APPROVE", "holds/billing")
    branch.okf("guard", "--base", "main")


def test_a_change_cannot_lift_its_own_hold(branch):
    shutil.rmtree(branch / "knowledge")
    branch.write("billing/ledger.py", "x")
    found = [violation["what"] for violation in verdicts(branch)["violations"]]
    assert found == ["changes held files", "weakens the hold (removes it)"]


def test_a_hold_added_to_the_base_since_the_fork_binds(branch):
    branch.write("plain.py", "x")
    branch.commit()
    branch.git("checkout", "-q", "main")
    branch.okf("create", "plain", "--governance", "hold", "--code-ref", "plain.py")
    branch.write("billing/ledger.py", "approved on main")
    branch.commit()
    branch.git("checkout", "-q", "work")
    (violation,) = branch.json("guard", "--base", "main", status=1)["violations"]
    assert violation["files"] == ["plain.py"]
    branch.git("merge", "--no-commit", "main")
    branch.okf("guard", "--staged")


def test_new_human_verifications_are_listed(branch):
    stamp = 'verified: { by: "human:someone", at: "2999-01-01T00:00:00Z" }'
    path = "knowledge/rules/errors.md"
    branch.write(path, branch.read(path).replace("status: stable", stamp))
    report = verdicts(branch)
    assert report["passed"]
    assert [review["by"] for review in report["new_human_verifications"]] == ["human:someone"]


def test_codeowners_lines(branch):
    out = branch.okf("guard", "--codeowners", "--owner", "@org/audit").out
    assert out == "/billing @org/audit\n/knowledge/holds/billing.md @org/audit\n"


def test_an_unknown_base_cannot_run_and_a_first_commit_passes(repo):
    repo.write("a", "")
    repo.git("add", "a")
    repo.okf("guard", "--staged")
    assert "fetch-depth" in repo.okf("guard", "--base", "nope", status=2).err


def test_it_fails_closed_when_git_fails(branch, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "git status" in branch.okf("guard", "--staged", status=2).err


def test_a_hold_through_a_link_binds(project):
    project.write("v2/a.py", "1")
    (project / "current").symlink_to("v2")
    project.okf("create", "frozen", "--governance", "hold", "--code-ref", "current/")
    project.commit()
    project.git("checkout", "-qb", "work")
    project.write("v2/a.py", "2")
    assert verdicts(project)["violations"][0]["files"] == ["v2/a.py"]


@pytest.mark.parametrize("setting", ["color.ui", "color.grep"])
def test_a_hold_binds_where_git_always_colours(branch, setting):
    branch.git("config", setting, "always")
    branch.write("billing/ledger.py", "x")
    assert verdicts(branch)["violations"][0]["files"] == ["billing/ledger.py"]
