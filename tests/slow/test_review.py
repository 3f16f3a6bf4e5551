"""`okf review`, on real branches."""

import shutil

import pytest

from hook_events import add_rules
from snapshots import built_once
from support import Project

LIMITS = "def retry(job):\n    return run(job, attempts=3)\n\n\ndef other():\n    return 1\n"
NO_PRINT = "--forbid", r"print\(", "--example", "print(1)"


@built_once
def add_more_rules(project):
    add_rules(project)
    project.write("core/jobs.py", LIMITS)
    fact = "A job gets 3 attempts in `retry`."
    project.okf("create", "traps/retry", "--desc", fact, "--code-ref", "core/jobs.py#retry")
    why = "The other thing stays constant."
    project.okf("create", "decisions/other", "--desc", why, "--code-ref", "core/jobs.py#other")
    rule = "Use the logger."
    project.okf("create", "rules/logs", "--desc", rule, "--code-ref", "api/", *NO_PRINT)
    project.commit()


@pytest.fixture
def branch(project):
    add_more_rules(project)
    project.git("switch", "-qc", "work")
    return project


def found(project, *options, **keywords):
    items = project.json("review", *options, **keywords)["items"]
    return [(item["kind"], item["concept_id"]) for item in items]


def test_committed_uncommitted_and_untracked_work_most_pressing_first(branch):
    assert branch.okf("review").out.startswith("0 file(s) changed since main. No rule")
    branch.write("billing/ledger.py", "def verify_token():\n    return 1\nx = 1\n")
    branch.commit()
    branch.write("core/jobs.py", LIMITS.replace("=3", "=5"))
    branch.write("core/auth.py", branch.read("core/auth.py") + "# a note\n")
    branch.git("add", "core/auth.py")
    branch.write("api/new.py", "print(1)\nprint(2)  # okf-allow: rules/logs\n")
    branch.write("api/dump.bin", b"\0\1print(1)")
    before = branch.files(), branch.git("count-objects"), (branch / ".git/index").read_bytes()
    expected = [
        ("offence", "rules/logs"),
        ("hold", "holds/billing"),
        ("marked", "rules/logs"),
        ("suspect", "traps/retry"),
        ("constraint", "rules/errors"),
        ("decision", "decisions/sessions"),
    ]
    assert found(branch) == found(branch, "--base", "main", cwd="api") == expected
    text = branch.okf("review").out
    assert "at api/new.py:1: breaks forbid" in text and "guard will fail" in text
    assert before == (
        branch.files(),
        branch.git("count-objects"),
        (branch / ".git/index").read_bytes(),
    )
    branch.commit()
    assert found(branch) == expected


def test_rules_are_read_from_the_base(branch):
    branch.git("switch", "-q", "main")
    late = "--desc", "Plain things stay plain.", "--code-ref", "plain.py"
    branch.okf("create", "decisions/late", *late)
    branch.commit()
    branch.git("switch", "-q", "work")
    for name in ("rules/logs", "rules/errors", "decisions/sessions"):
        (branch / f"knowledge/{name}.md").unlink()
    for path in ("api/routes.py", "core/auth.py", "plain.py"):
        branch.write(path, branch.read(path) + "print(1)\n")
    assert found(branch) == [
        ("offence", "rules/logs"),
        ("weakened", "rules/logs"),
        ("weakened", "rules/errors"),
        ("decision", "decisions/late"),
        ("decision", "decisions/sessions"),
    ]
    shutil.rmtree(branch / "knowledge")
    assert ("weakened", "holds/billing") in found(branch)


OUTDATING = {
    "value": lambda project: project.write("core/jobs.py", LIMITS.replace("=3", "=5")),
    "definition": lambda project: project.write("core/jobs.py", "def other():\n    return 1\n"),
    "file": lambda project: (project / "core/jobs.py").unlink(),
}


@pytest.mark.parametrize("outdate", OUTDATING.values(), ids=OUTDATING)
def test_a_concept_that_was_already_suspect_is_left_out(branch, outdate):
    outdate(branch)
    assert ("suspect", "traps/retry") in found(branch)
    earlier = branch.commit()
    with (branch / "core/jobs.py").open("a") as file:
        file.write("\n\nLATER = 1\n")
    assert ("suspect", "traps/retry") in found(branch)
    assert ("suspect", "traps/retry") not in found(branch, "--base", earlier)


def test_a_confirm_holds_until_the_code_changes_again(branch):
    branch.write("core/jobs.py", LIMITS.replace("=3", "=5"))
    branch.okf("update", "traps/retry", "--desc", "A job gets 5 attempts in `retry`.")
    assert found(branch) == []
    branch.write("core/jobs.py", LIMITS.replace("=3", "=7"))
    assert found(branch) == [("suspect", "traps/retry")]


def test_code_that_moved_earlier_is_still_followed(branch):
    branch.okf(
        "create", "traps/file", "--desc", "Jobs run with attempts=3.", "--code-ref", "core/jobs.py"
    )
    branch.commit()
    branch.git("mv", "core/jobs.py", "core/tasks.py")
    moved = branch.commit()
    branch.write("core/tasks.py", LIMITS.replace("=3", "=5"))
    assert ("suspect", "traps/file") in found(branch, "--base", moved)


def test_the_default_base_is_the_copy_that_the_branch_left_last(branch):
    branch.git("switch", "-q", "main")
    branch.git("clone", "-q", ".", "../clone")
    clone = Project(branch.root.parent / "clone")
    clone.write("unpushed.py", "")
    clone.commit()
    assert "1 file(s) changed since origin/main" in clone.okf("review").out
    clone.git("switch", "-qc", "topic")
    assert "0 file(s) changed since main" in clone.okf("review").out
    branch.write("billing/theirs.py", "")
    branch.commit()
    clone.git("branch", "-qf", "main", "origin/main")
    clone.git("fetch", "-q")
    clone.git("merge", "-q", "--no-commit", "origin/main")
    assert "1 file(s) changed since origin/main. No rule" in clone.okf("review").out


def test_a_base_that_cannot_be_used(branch):
    assert "spelling" in branch.okf("review", "--base", "mian", status=2).err
    assert "--limit" in branch.okf("review", "--limit", "0", status=1).err
    branch.commit()
    url = branch.root.as_uri()
    branch.git("clone", "-q", "--depth=1", "--no-single-branch", url, "../shallow")
    shallow = Project(branch.root.parent / "shallow")
    assert "--unshallow" in shallow.okf("review", "--base", "origin/main", status=2).err


def test_before_the_first_commit_and_outside_git(folder):
    assert "needs a git repository" in folder.okf("review", status=2).err
    folder.git("init", "-q")
    folder.write("a.py", "")
    assert folder.json("review")["changed_files"] == 1


def test_packages_and_shared_bundles(project):
    project.write("web/app/a.js", "let a\n")
    for bundle in ("web/knowledge", "team"):
        project.okf("init", bundle)
        rule = "--desc", "Keep it small.", "--governance", "constraint", "--code-ref", "**/*.js"
        project.okf("create", "small", *rule, "--bundle", bundle)
    project.okf("scopes", "add", "team", "team")
    project.commit()
    project.write("top.js", "")
    assert found(project) == [("constraint", "@team/small")]
    project.write("web/app/a.js", "let b\n")
    both = [("constraint", "@team/small"), ("constraint", "web/knowledge:small")]
    assert found(project) == found(project, cwd="web") == both


def test_a_large_change_gives_a_short_review(branch):
    for number in range(200):
        branch.write(f"api/{number}.py", f"print({number})\n")
    assert branch.json("review")["items"][0]["place_count"] == 200
    assert len(branch.okf("review").out) < 1_500
