"""Checks as the code changes under them: renames, other languages, and counts that are kept."""

import pytest

from hook_events import Session
from okf_memory.checks import standing

FORBID = ("--forbid", r"console\.log\(", "--example", "console.log(a)")
OLD = "start()\nconsole.log(old)\n" + "more()\n" * 20


@pytest.fixture
def ruled(project):
    project.write("src/a.js", OLD)
    project.write("src/b.js", "other()\n")
    project.okf("create", "rules/logs", "--desc", "Use the logger.", "--code-ref", "src/", *FORBID)
    project.commit("rule")
    return project


def guard(project, status):
    project.git("add", "-A")
    return project.okf("guard", "--staged", status=status).out


def offences(project):
    findings = project.json("check", status=None)["findings"]
    return "".join(each["message"] for each in findings if each["rule"] == "offences")


def test_checks_follow_a_folder_through_renames(ruled):
    ruled.git("mv", "src", "lib")
    guard(ruled, 0)
    ruled.commit()
    ruled.git("mv", "lib", "app")
    guard(ruled, 0)
    ruled.write("app/c.js", "console.log(c)")
    report = guard(ruled, 1)
    assert "app/c.js:1" in report
    assert "a.js" not in report
    ruled.commit()
    assert "app/c.js:1" in ruled.okf("guard", "--base", "HEAD^", status=1).out
    assert "2 offences (app/a.js:2, app/c.js:1)" in offences(ruled)
    assert "rules/logs" in ruled.okf("search", "--for-path", "app/d.js").out
    ruled.okf("move", "rules/logs", "rules/output")
    ruled.commit()
    ruled.write("app/d.js", "console.log(d)")
    assert "app/d.js:1" in guard(ruled, 1)


@pytest.mark.parametrize("command", ["git mv src lib", "mv src lib"])
def test_the_hooks_follow_a_rename_before_it_is_committed(ruled, command):
    session = Session(ruled)
    session.read("src/a.js")
    assert "breaks" not in str(session.bash(command))
    assert "breaks" not in str(session.send("Stop"))
    response = session.edit("lib/b.js", "other()", "console.log(b)")
    assert response["permissionDecision"] == "deny"
    assert "breaks" in response["permissionDecisionReason"]
    assert "lib/c.js:1" in str(session.bash("echo 'console.log(c)' > lib/c.js"))


def test_a_file_that_leaves_the_folder_leaves_the_rule(ruled):
    ruled.git("mv", "src/a.js", "a.js")
    ruled.write("a.js", f"{OLD}console.log(new)\n")
    guard(ruled, 0)


@pytest.mark.parametrize(
    ("others", "changed", "status"),
    [
        ([], "lib/a.js", 1),
        ([], "lib/a.sql", 1),
        (["lib/a.js"], "lib/notes.md", 1),
        (["lib/a.py"], "lib/a.js", 0),
        (["lib/a.py"], "lib/a.sql", 0),
        ([], "lib/README.md", 0),
        (["lib/a.js"], "elsewhere.js", 0),
    ],
)
def test_a_typed_code_pattern_must_suit_some_file_of_its_rule(project, others, changed, status):
    check = "{ forbid_code: 'from $A import b', example: from a import b }"
    fields = f"type: Rule\ndescription: Typed.\ncode_refs: [lib/]\nx-okf-checks: [{check}]"
    project.write("knowledge/typed.md", f"---\n{fields}\n---\n")
    for path in others:
        project.write(path, "a = 1\n")
    project.commit()
    project.write(changed, "a = 2\n")
    assert ("not-run  typed" in guard(project, status)) == bool(status)


def test_only_changed_files_are_counted_again(ruled, monkeypatch):
    read = []
    read_texts = standing._read_texts

    def note_and_read(root, paths):
        read.extend(paths)
        return read_texts(root, paths)

    monkeypatch.setattr(standing, "_read_texts", note_and_read)
    offences(ruled)
    read.clear()
    ruled.write("src/b.js", "console.log(b)")
    assert "(src/a.js:2, src/b.js:1)" in offences(ruled)
    assert read == ["src/b.js"]
    ruled.write("src/b.js", "\nconsole.log(b)")
    assert "(src/a.js:2, src/b.js:2)" in offences(ruled)
    ruled.git("checkout", "src/b.js")
    assert "(src/a.js:2)" in offences(ruled)
    ruled.write("src/c.js", "console.log(c)")
    assert "(src/a.js:2, src/c.js:1)" in offences(ruled)
    ruled.write(".gitignore", "c.js\n")
    assert "(src/a.js:2)" in offences(ruled)
    ruled.write("src/d.js", "console.log(d)")
    ruled.commit()
    assert "(src/a.js:2, src/d.js:1)" in offences(ruled)
    assert "src/a.js" not in read
    ruled.git("rm", "src/a.js")
    assert "(src/d.js:1)" in offences(ruled)
    ruled.git("reset", "--hard", "HEAD^")
    assert "(src/a.js:2, src/c.js:1)" in offences(ruled)  # no longer ignored
