import shutil

import pytest

from hook_events import add_rules
from support import Project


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
    assert verdicts(branch) == {
        "passed": True,
        "violations": [],
        "new_human_verifications": [],
        "new_exceptions": [],
        "warnings": [],
    }


def test_a_held_file_fails_until_approved(branch, monkeypatch):
    branch.git("mv", "billing/ledger.py", "ledger.py")
    assert verdicts(branch)["violations"][0]["files"] == ["billing/ledger.py"]
    assert "frozen for the audit" in branch.okf("guard", "--base", "main", status=1).out
    mistyped = branch.okf("guard", "--base", "main", "--approve", "other", status=1)
    assert "no hold or check named other" in mistyped.out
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


def test_an_unknown_base_cannot_run_and_a_first_commit_passes(repo):
    repo.write("a", "")
    repo.git("add", "a")
    repo.okf("guard", "--staged")
    assert "fetch-depth" in repo.okf("guard", "--base", "nope", status=2).err


def test_it_fails_closed_when_git_fails(branch, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in branch.okf("guard", "--staged", status=2).err


def test_a_hold_through_a_link_binds(project):
    project.write("v2/a.py", "1")
    (project / "current").symlink_to("v2")
    project.okf("create", "frozen", "--governance", "hold", "--code-ref", "current/")
    project.commit()
    project.git("checkout", "-qb", "work")
    project.write("v2/a.py", "2")
    assert verdicts(project)["violations"][0]["files"] == ["v2/a.py"]


def test_no_git_setting_hides_a_held_file(branch):
    for setting in [
        *("color.ui=always", "color.grep=always", "color.diff=always", "core.abbrev=4"),
        *("diff.external=true", "diff.relative=true", "diff.renames=copies", "diff.noprefix=true"),
        *("grep.patternType=perl", "grep.lineNumber=true", "grep.column=true"),
        *("diff.hide.textconv=true", "core.bigFileThreshold=1", "grep.threads=-1"),
    ]:
        branch.git("config", *setting.split("="))
    branch.write(".git/info/attributes", "*.py diff=hide\n*.md binary\n")
    branch.write("billing/ledger.py", "x")
    assert verdicts(branch)["violations"][0]["files"] == ["billing/ledger.py"]
    branch.okf("guard", "--base", "main", cwd="api", status=1)
    branch.git("replace", "HEAD", "main")
    branch.okf("guard", "--base", "main", status=1)


def test_it_fails_closed_when_git_cannot_read_the_holds(branch, monkeypatch):
    branch.write("billing/ledger.py", "x")
    branch.commit()
    with monkeypatch.context() as patch:
        patch.setenv("GIT_ICASE_PATHSPECS", "1")
        assert branch.okf("guard", "--base", "main", status=None).status != 0
    blob = branch.git("rev-parse", "HEAD:knowledge/holds/billing.md")
    stored = branch / f".git/objects/{blob[:2]}/{blob[2:]}"
    stored.rename(stored.with_name("lost"))
    assert "git fsck" in branch.okf("guard", "--base", "main", status=2).err


def with_submodule(project, *refs):
    """Add vendor/lib, which git is told to ignore, and a hold for each ref. Returns the first."""
    library = Project(project / "vendor/lib")
    library.git("init", "-q")
    library.write("src/a.c", "1")
    library.write("notes.txt", "1")
    library.commit()
    section = '[submodule "a.lib"]\npath = vendor/lib\nurl = ../lib\nignore = all\n'
    project.write(".gitmodules", section)
    for number, ref in enumerate(refs):
        project.write(f"knowledge/h{number}.md", f"---\ngovernance: hold\ncode_refs: {ref}\n---\n")
    stage_submodule(project)
    project.commit()
    project.git("config", "diff.ignoreSubmodules", "all")
    project.git("config", "diff.submodule", "log")
    project.git("checkout", "-qb", "work")
    return library


def stage_submodule(project):
    commit = Project(project / "vendor/lib").git("rev-parse", "HEAD")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},vendor/lib")


def violated(project):
    return [violation["concept_id"] for violation in verdicts(project)["violations"]]


@pytest.mark.parametrize("change", ["bump", "removal", "files", "link", "move"])
def test_a_held_submodule_cannot_change(project, change):
    held = ["[vendor/lib]", "[vendor/]", "[vendor/lib/src/a.c]", "['vendor/{lib,b}/src']"]
    held += ["['vendor/*/src/*.c']", "['**/*.c']"]
    library = with_submodule(project, *held, "[vendor/, '!vendor/lib']", "['*.c', vendor/li]")
    if change == "bump":
        library.write("src/a.c", "2")
        library.commit()
        stage_submodule(project)
    else:
        project.git("update-index", "--force-remove", "vendor/lib")
        library.root.rename(project / ("lib" if change == "move" else "../lib"))
    if change == "files":
        project.write("vendor/lib/notes.txt", "1")
    if change == "link":
        library.root.symlink_to("../../lib")
    assert violated(project) == [f"h{number}" for number in range(len(held))]


def test_a_glob_holds_a_submodule_unless_git_can_see_that_no_match_changed(project):
    library = with_submodule(project, "['**/*.c']")
    library.write("notes.txt", "2")
    library.commit()
    stage_submodule(project)
    assert violated(project) == []
    shutil.rmtree(library / ".git")
    project.okf("guard", "--base", "main", status=1)


def test_a_held_submodule_keeps_its_address(project):
    with_submodule(project, "[vendor/lib]")
    project.git("config", "--file", ".gitmodules", "submodule.a.lib.shallow", "true")
    assert violated(project) == []
    project.git("config", "--file", ".gitmodules", "submodule.a.lib.url", "../fork")
    assert violated(project) == ["h0"]
