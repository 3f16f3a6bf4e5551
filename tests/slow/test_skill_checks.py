"""Each check that the skill shows does what the skill says of it."""

import json
import re
import shlex

from okf_memory.checks.engine import check_command
from okf_memory.checks.rules import rule_in
from okf_memory.store.memory import Memory
from support import ROOT

SKILL = ROOT / "skills/okf-memory"
# For each row of the table: a file, text that breaks the rule, and text that keeps it.
TRIALS = [
    ("src/a.ts", "await fetch(u, {});", "// fetch(u)\nprefetch(u);"),
    ("src/a.js", 'const m = require("moment/min");', "const moment = 1;"),
    ("a.py", "t = datetime.now()", "datetime.now(UTC), dt.now(), datetime.datetime.now()"),
    ("a.go", 'package a\nfunc f() { fmt.Println("a", 1) }', "package a\n// fmt.Println(1)"),
    ("src/a.rs", "fn f() { let a = g(1).unwrap(); }", "fn f() { g().unwrap_or(1); }"),
    ("A.java", "class A { void f() { x.printStackTrace(); } }", "class A { }"),
    ("a.c", "void f() { if (a) strcpy(a, b); }", "void f() { strncpy(a, b, 1); }"),
    ("spec/a.rb", "sleep 2", "# sleep 2"),
    ("db/1.sql", "alter table t drop  column a;", "alter table t add column a;"),
    ("src/a.lua", "x = 1", "-- SPDX-License-Identifier: MIT"),
    ("api/a.txt", "changed", None),
]


def failing(project):
    items = project.json("review")["items"]
    return [(item["kind"], item["concept_id"]) for item in items if item["place_count"]]


def test_the_reference(project):
    page = (SKILL / "references/checks.md").read_text("utf-8")
    *on_files, (_, on_commands) = re.findall(r"(?m)^\|.*?\| `(\[.*?\])` \| `(\{.*\})` \|$", page)
    start = project.git("rev-parse", "HEAD")
    for (refs, check), (path, bad, good) in zip(on_files, TRIALS, strict=True):
        fields = {"code_refs": json.loads(refs), "checks": [json.loads(check)]}
        project.okf("batch", "-", stdin=json.dumps([{"op": "create", "concept_id": "r", **fields}]))
        project.commit()
        project.write(path, bad + "\n")
        assert failing(project) == [("offence", "r")], check
        if good is None:
            project.write("docs/api.md", "changed")
        else:
            project.write(path, good + "\n")
        assert failing(project) == [], check
        project.git("reset", "-q", "--hard", start)
        project.git("clean", "-qfd")

    create = {"op": "create", "concept_id": "r", "checks": [json.loads(on_commands)]}
    project.okf("batch", "-", stdin=json.dumps([create]))
    [bundle] = Memory(start=str(project.root)).bundles("project")
    rules = [rule_in(bundle, concept) for concept in bundle.cache.checked_concepts()]
    assert check_command(rules, "cd web && npm i left-pad").offences
    assert not check_command(rules, "pnpm add npm && echo npm").offences


def test_the_skills_own_example(project):
    text = (SKILL / "SKILL.md").read_text("utf-8").replace("\\\n", " ")
    [command] = re.findall(r"(?m)^okf (create .*--forbid.*)", text)
    project.okf(*shlex.split(command))
    project.commit()
    project.write("src/cli.py", "print(1)\n")
    assert failing(project) == []
    project.write("src/a.py", "print(1, 2)\n")
    assert failing(project) == [("offence", "convention/logging")]


def test_only_an_unchecked_rule_gets_advice_on_checks(project):
    def advice(concept_id, text, *options):
        return project.json("create", concept_id, "--desc", text, *options).get("checks", "")

    assert "--forbid" in advice("convention/a", "Handlers must not call print.")
    assert "--forbid" in advice("b", "Use pnpm, not npm.")
    assert advice("convention/c", "Keep functions small.") == ""
    assert advice("d", "Tokens never reach the database.") == ""
    assert advice("e", "Do not touch billing.", "--governance", "hold") == ""
