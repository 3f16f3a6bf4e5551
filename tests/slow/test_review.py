"""`okf review`, on real branches."""

import shutil

import pytest

from client_events import CLIENTS
from hook_events import add_rules
from installing import install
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


NO_EVAL = "--forbid", r"eval\(", "--example", "eval(1)"


def offences(project, *options):
    violations = project.json("guard", *options, status=None)["violations"]
    return [
        (each["address"], [(place["file"], place["line"]) for place in each["places"]])
        for each in violations
        if each["kind"] == "offence"
    ]


def advice(project):
    items = [item for item in project.json("review")["items"] if item["kind"] == "advice"]
    return [(place["file"], place["line"]) for item in items for place in item["places"]]


@pytest.mark.parametrize("state", ["untracked", "staged", "committed"])
@pytest.mark.parametrize("check", [NO_EVAL, ("--forbid-code", "eval($A)", "--example", "eval(1)")])
def test_the_line_that_prompted_a_check_gets_advice_and_fails_nothing(project, state, check):
    project.write("lib/old.py", "eval(1)\n")
    project.commit()
    project.git("switch", "-qc", "work")
    project.write("lib/new.py", "eval(2)\n")
    if state == "staged":
        project.git("add", "-A")
    if state == "committed":
        project.commit()
    reply = project.okf("create", "r", "--desc", "No eval.", "--code-ref", "lib/", *check).out
    assert "has 2 offences" in reply and "adds 1 offence (lib/new.py:1). Mend any" in reply
    assert found(project) == [("advice", "r"), ("added", "r")]
    assert advice(project) == [("lib/new.py", 1)] and project.json("review")["passed"]
    project.git("add", "-A")
    assert offences(project, "--staged") == []
    project.commit()
    assert project.okf("guard", "--base", "main").out.startswith("Passed")


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("ref", ["app/", "app/*.py", "app/old.py"])
@pytest.mark.parametrize("check", [NO_EVAL, ("--forbid-code", "eval($A)", "--example", "eval(1)")])
def test_advice_leaves_out_lines_that_only_moved(project, is_committed, ref, check):
    project.write("lib/old.py", "eval(1)\n")
    project.write("lib/notes.txt", "Never eval(2).\n")
    project.commit()
    project.git("switch", "-qc", "work")
    (project / "lib").rename(project / "app")
    if is_committed:
        project.commit()
    rule = "--desc", "A rule.", "--allow-duplicate", "--code-ref", ref
    assert "Mend" not in project.okf("create", "r", *rule, *check).out
    assert "Mend" not in project.okf("create", "s", *rule, "--require", "SPDX").out
    assert advice(project) == []
    project.write("app/old.py", "eval(1)\n\n\neval(other)  # SPDX\n")
    assert advice(project) == [("app/old.py", 4)]


def test_advice_leaves_out_what_an_install_writes(project):
    project.write("AGENTS.md", "Ours.\n")
    project.write(".mcp.json", "{}\n")
    project.commit()
    project.git("switch", "-qc", "work")
    install(project, "--github", *(f"--client={name}" for name in CLIENTS))
    project.write(".github/workflows/ours.yml", "name: okf\n")
    rule = "--desc", "A rule.", "--code-ref", "**", "--forbid", "okf", "--example", "okf"
    assert "adds 1 offence (.github/workflows/ours.yml:1)" in project.okf("create", "r", *rule).out
    assert advice(project) == [(".github/workflows/ours.yml", 1)]


def test_only_the_packs_own_files_are_spared_a_check(project):
    rule = "--desc", "A rule.", "--code-ref", "**", "--forbid", "risky", "--example", "risky"
    project.okf("create", "r", *rule)
    project.commit()
    project.git("switch", "-qc", "work")
    spared = [".agents/skills/okf-sync/SKILL.md", ".opencode/plugins/okf.js"]
    checked = [
        ".agents/skills/okf-deploy/run.sh",
        ".claude/commands/okf-release.md",
        ".github/workflows/okf-memory.yml",
    ]
    for path in spared + checked:
        project.write(path, "risky\n")
    project.commit()
    assert offences(project, "--base", "main") == [("r", [(path, 1) for path in checked])]


def test_old_offences_need_no_mending_but_an_unmet_companion_does(project):
    project.write("lib/old.py", "eval(1)\n")
    project.commit()
    project.write("lib/old.py", "x = 1\neval(1)\n")
    rule = "--code-ref", "lib/"
    assert "Mend" not in project.okf("create", "r", "--desc", "No eval.", *rule, *NO_EVAL).out
    reply = project.okf("create", "s", "--desc", "Keep notes.", *rule, "--change-with", "NEWS").out
    assert "adds 1 offence (lib/old.py). Mend any" in reply


def test_a_rule_that_is_made_stricter_reports_each_offence_once(branch):
    branch.write("api/new.py", "print(1)\nprint(2)  # okf-allow: rules/logs\n")
    branch.write("lib/new.py", "print(3)\n")
    branch.okf("update", "rules/logs", "--code-ref", "api/", "--code-ref", "lib/")
    branch.commit()
    assert offences(branch, "--base", "main") == [("rules/logs", [("api/new.py", 1)])]
    assert advice(branch) == [("lib/new.py", 1)]
    assert len(branch.json("guard", "--base", "main", status=1)["new_exceptions"]) == 1
    assert "This tightens the constraint, with checks" in branch.okf("review").out


def test_new_and_stricter_rules_are_listed_and_pass(branch):
    branch.write("lib/a.py", "x = 1\n")
    hold = "--governance", "hold"
    branch.okf("create", "holds/lib", "--desc", "Frozen for now.", "--code-ref", "lib/", *hold)
    branch.okf("create", "convention/tone", "--desc", "Write plainly.")
    branch.okf("create", "notes/plain", "--desc", "Nothing binding.")
    branch.okf("update", "decisions/other", "--governance", "constraint")
    branch.okf("update", "rules/errors", *hold)
    branch.okf("update", "rules/logs", "--title", "Logs")
    added = ["convention/tone", "decisions/other", "holds/lib", "rules/errors"]
    assert found(branch) == [("added", each) for each in added]
    assert branch.json("review")["passed"]


def test_a_rule_that_follows_a_rename_is_no_stricter(branch):
    branch.git("mv", "api", "web")
    branch.okf("check", "--fix", status=None)
    assert "web/" in branch.read("knowledge/rules/logs.md")
    assert "added" not in branch.json("review")["counts"]


def test_a_base_behind_its_upstream_gets_a_warning(branch):
    branch.git("branch", "upstream", "main")
    branch.git("branch", "--set-upstream-to", "upstream", "main")
    assert branch.json("guard", "--base", "main")["warnings"] == []
    branch.git("switch", "-q", "upstream")
    branch.write("later.txt", "x")
    branch.commit()
    branch.git("switch", "-q", "work")
    for command, base in (("guard", "main"), ("review", "main"), ("guard", "refs/heads/main")):
        assert "main is behind upstream" in branch.okf(command, "--base", base).err
    branch.git("branch", "--set-upstream-to", "upstream")
    assert branch.json("review", "--base", "HEAD")["warnings"] == []


def test_the_label_is_advised_only_where_a_workflow_reads_it(branch):
    branch.write("api/new.py", "print(1)\n")
    branch.commit()
    assert "that person, pass --approve" in branch.okf("guard", "--base", "main", status=1).out
    branch.write(".github/workflows/gate.yaml", "# okf-approved")
    assert "label the pull request" in branch.okf("guard", "--base", "main", status=1).out


def test_one_pending_write_is_counted_grammatically(branch):
    branch.okf("create", "notes/plain", "--desc", "Nothing binding.")
    assert "1 write(s) await a fold" in branch.okf("sync").out
    assert "1 write(s) wait for the merge" in branch.okf("index").out
