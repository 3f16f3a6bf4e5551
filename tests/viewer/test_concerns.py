"""What the page is given on rules and on flagged concepts."""

import json
import re
import shlex

from graphs import concept


def entries(project):
    project.okf("view")
    data = re.search(r'type="application/json">([^<]*)</script>', project.read("okf-view.html"))
    return {entry["id"]: entry for entry in json.loads(data[1])["concepts"]}


def words(entry):
    return [concern["word"] for concern in entry["review"]]


def test_the_first_command_of_each_concern_clears_it(project):
    project.write("src/a.py", "MAX_ROWS = 100\n")
    project.write("src/b.py", "def greet():\n    return 'hello'\n")
    project.write("src/c.py", "LOST = True\n")
    project.okf("create", "it's late", "--stale-after", "2020-01-01")
    project.okf("create", "rows", "--desc", "`MAX_ROWS` is 100.", "--code-ref", "src/a.py")
    project.okf("create", "moved", "--desc", "We greet with hello.", "--code-ref", "src/b.py")
    project.okf("create", "gone", "--code-ref", "src/c.py")
    concept(project, "task", type="Task", tags=["status-done"])
    project.commit()
    project.write("src/a.py", "MAX_ROWS = 100_000\n")
    project.git("mv", "src/b.py", "src/d.py")
    project.git("rm", "-q", "src/c.py")
    found = entries(project)
    assert {name: words(entry) for name, entry in found.items()} == {
        "gone": ["broken"],
        "it's late": ["expired"],
        "moved": [],
        "rows": ["suspect"],
        "task": ["unproven"],
    }
    assert found["rows"]["review"][0]["commit"] == "The change is not yet committed."
    for entry in found.values():
        [concern] = entry["review"] or [entry["drift"]]
        _, command = concern["steps"][0]
        program, *arguments = shlex.split(command.replace("EACH REF", "src/a.py"))
        assert program == "okf"
        project.okf(*arguments)
    assert [each for each in entries(project).values() if each["review"] or each["drift"]] == []


def test_one_concern_hides_no_other_and_evidence_has_no_secret(project):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    project.write("src/a.py", "MAX_ROWS = 100\n")
    project.write(".agents/scripts/okf.py", "")
    checks = {"x-okf-checks": [{"forbid": "x"}]}
    fields = {"description": "`MAX_ROWS` is 100.", "code_refs": ["src/a.py"], **checks}
    concept(project, "a", "[[b/missing]]", stale_after="soon", **fields)
    project.commit()
    project.write("src/a.py", f"MAX_ROWS = 5\nKEY = '{token}'\n")
    commit = project.commit(f"Use {token}")
    entry = entries(project)["a"]
    assert words(entry) == ["suspect", "expired", "malformed", "dead link"]
    suspect, expired, *_ = entry["review"]
    assert "+MAX_ROWS = 5" in suspect["diff"]
    assert suspect["commit"].startswith(f"Commit `{commit[:7]}` by Tester")
    assert suspect["steps"][0][1] == "python3 .agents/scripts/okf.py confirm a"
    assert expired["reasons"] == ["its `stale_after` is not a date: soon"]
    assert token not in project.read("okf-view.html")


def test_a_holds_paths_say_what_became_of_them(project):
    project.write("old/a.py", "print('held')\n")
    concept(project, "a", governance="hold", code_refs=["old/", "!old/b.py", "new/*.sql"])
    project.commit()
    project.git("mv", "old", "renamed")
    assert entries(project)["a"]["places"] == [
        ["old/", "no such path"],
        ["!old/b.py", ""],
        ["new/*.sql", ""],
        ["renamed", "after a rename"],
    ]
