"""Which files and changes a check reaches, and what is said of one that is mistyped."""

import json

import pytest

LOG = ("--forbid", r"console\.log\(", "--example", "console.log(a)")


def add_rule(project, *options, ref="src/"):
    reply = project.okf("create", "rules/a", "--desc", "A rule.", "--code-ref", ref, *options)
    project.commit("rule")
    return reply.out


def guard(project, status):
    project.git("add", "-A")
    return project.okf("guard", "--staged", status=status).out


@pytest.mark.parametrize(
    ("kind", "pattern", "example", "other"),
    [
        ("--forbid-code", "eval($$$)", "eval(x)", "`${eval(x)}`"),
        ("--forbid-command", "TOKEN", "echo TOKEN", "cat TOKEN"),
    ],
)
def test_an_example_that_decides_the_reading_needs_a_person(project, kind, pattern, example, other):
    project.write("src/a.js", "a\n")
    add_rule(project, kind, pattern, "--example", example)
    refusal = project.okf("update", "rules/a", kind, pattern, "--example", other, status=1)
    assert "changes the example" in refusal.err
    file = "knowledge/rules/a.md"
    project.write(file, project.read(file).replace(example, other))
    assert "changes the example" in guard(project, 1)


def test_a_rule_may_be_moved_and_reworded_at_once(project):
    add_rule(project, *LOG)
    project.okf("move", "rules/a", "rules/b")
    project.okf("update", "rules/b", "--desc", "Reworded.", *LOG[:3], "console.log(b)")
    guard(project, 0)
    file = "knowledge/rules/b.md"
    project.write(file, project.read(file).replace("src", "lib"))
    assert "loosens" in guard(project, 1)


def test_a_copy_in_a_merge_is_new(project):
    text = "a\n\n\nconsole.log(1)\n\n\nb\n"
    project.write("src/a.js", text)
    add_rule(project, *LOG)
    project.git("checkout", "-b", "side")
    project.write("src/a.js", text.replace("a\n", "console.log(2)\n"))
    project.commit("theirs")
    project.git("checkout", "-")
    project.write("src/a.js", text.replace("b\n", "c\n"))
    project.commit("ours")
    project.git("merge", "--no-commit", "side")
    guard(project, 0)
    project.write("src/a.js", project.read("src/a.js") + "console.log(1)\n")
    assert "src/a.js:8" in guard(project, 1)


def test_change_with_is_read_from_the_working_folder_and_not_met_by_removal(project):
    project.write("web/api/a.js", "a\n")
    project.write("web/docs/api.md", "a\n")
    check = {"change_with": "docs/api.md", "require": None}
    write = {"op": "create", "concept_id": "a", "description": "A.", "code_refs": ["api/"]}
    project.okf("batch", "-", stdin=json.dumps([{**write, "checks": [check]}]), cwd="web")
    assert project.json("show", "a")["checks"] == [{"change_with": "web/docs/api.md"}]
    project.commit("rule")
    project.write("web/api/a.js", "b\n")
    project.git("rm", "web/docs/api.md")
    assert "changes without" in guard(project, 1)
    project.git("rm", "-f", "web/api/a.js")
    guard(project, 0)


def test_notebooks_and_scripts_are_counted(project):
    cell = {"cell_type": "code", "source": ['read("/home/a")']}
    project.write("src/a.ipynb", json.dumps({"cells": [cell]}))
    project.write("src/run", "#!/bin/bash\neval b\n")
    text = ("--forbid", r'read\("/home', "--example", 'read("/home')
    reply = add_rule(project, *text, "--forbid-code", "eval $A", "--example", "eval a")
    assert "2 offences (src/a.ipynb:1, src/run:2)" in reply


def test_a_folder_is_searched_unless_it_is_a_bundle(project):
    add_rule(project, *LOG)
    project.write("src/a/knowledge/logs.md", "---\ntype: Rule\n---\nconsole.log(a)\n")
    guard(project, 0)
    project.write("src/help/knowledge/faq.md", "console.log(a)\n")
    assert "faq.md:1" in guard(project, 1)


@pytest.mark.parametrize(
    ("lines", "fix"),
    [
        ("forbid: TODO\nexample: TODO", "put it in an item of `x-okf-checks`"),
        ('x-okf-checks:\n  - forbid: "a\\.b"\n    example: a.b', "single quotes"),
        ("x-okf-checks:\n  forbid: a\n  example: a\n  forbid: b", "with a dash"),
    ],
)
def test_a_mistyped_check_gets_one_fix(project, lines, fix):
    head = "type: Rule\ndescription: A.\ngovernance: constraint\ncode_refs: ['**']"
    project.write("knowledge/a.md", f"---\n{head}\n{lines}\n---\n")
    report = project.okf("validate", status=None).out
    assert fix in report
    assert "double quotes" not in report
    assert ("single quotes" in report) == (fix == "single quotes")


def test_a_pattern_that_is_only_a_wildcard_is_refused(project):
    flags = "--desc", "A rule.", "--code-ref", "*.php", "--forbid-code", "$DB", "--example", "$DB"
    assert "only a wildcard" in project.okf("create", "rules/a", *flags, status=1).err


def test_a_refusal_says_how_to_add_a_check(project):
    add_rule(project, *LOG)
    new = "--forbid", "TODO", "--example", "TODO"
    assert "give the old ones too" in project.okf("update", "rules/a", *new, status=1).err
    project.okf("update", "rules/a", *LOG, *new)


def test_guard_shows_a_mark_and_says_if_it_names_another_rule(project):
    add_rule(project, *LOG)
    project.write("src/a.js", "console.log(1) // okf-allow: a\n")
    assert "the mark does not name rules/a" in guard(project, 1)
    project.write("src/a.js", "// okf-allow: rules/a, for the usage\nconsole.log(1)\n")
    assert "console.log(1) (below // okf-allow: rules/a, for the usage)" in guard(project, 0)


def test_guard_says_what_it_did_not_check(project, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    add_rule(project, *LOG)
    assert "checked" not in project.okf("guard", "--base", "main").out
    project.write("src/a.js", "console.log(1)\n")
    assert "Uncommitted changes were not checked" in project.okf("guard", "--base", "main").out
    assert "Nothing is staged" in project.okf("guard", "--staged").out
    assert "--staged" in project.okf("guard", status=2).err
