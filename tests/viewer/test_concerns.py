"""What the page is given on rules and on flagged concepts."""

import json
import re
import shlex
import shutil

from graphs import concept


def page_data(project, *options):
    project.okf("view", *options)
    data = re.search(r'type="application/json">([^<]*)</script>', project.read("okf-view.html"))
    return json.loads(data[1])


def entries(project, *options):
    return {entry["id"]: entry for entry in page_data(project, *options)["concepts"]}


def words(entry):
    return [concern["word"] for concern in entry["review"]]


def test_the_commands_run_as_they_are_and_change_no_text(project):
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
    reason = "src/a.py lost `100`, which this concept mentions"
    assert found["rows"]["review"][0]["reasons"] == [reason]
    assert found["gone"]["review"][0]["diff"] == ""
    assert "`knowledge/rows.md`" in found["rows"]["review"][0]["steps"][0][0]
    for entry in found.values():
        [concern] = entry["review"] or [entry["drift"]]
        _, command = concern["steps"][0]
        program, *arguments = shlex.split(command)
        assert program == "okf"
        # The audit fails, as one concept stays broken.
        project.okf(*arguments, status=int(arguments[0] == "check"))
    after = entries(project)
    # These two must be mended in their files.
    assert [name for name in after if after[name]["review"] or after[name]["drift"]] == [
        "gone",
        "task",
    ]
    assert all(after[name]["description"] == found[name]["description"] for name in found)


def test_a_guarded_file_that_changed_leads_to_review_and_offences_are_counted(project):
    project.write("src/a.py", "OLD = True\n")
    project.write("LICENSE", "Mine\n")
    project.okf("create", "held", "--governance", "hold", "--code-ref", "LICENSE")
    project.okf("create", "quiet", "--code-ref", "src/", "--forbid", "print", "--example", "print")
    commit = project.commit()
    project.git("checkout", "-qb", "work")
    assert page_data(project)["revision"] == f"branch `work` at `{commit[:7]}`"
    project.write("src/a.py", "OLD = True\nprint(OLD)\n")
    project.write("LICENSE", "Mine\n\n# 2\n")
    found = entries(project)
    assert found["quiet"]["offences"] == {"total": 1, "places": ["src/a.py:2"], "not_run": []}
    assert [command for _, command in found["held"]["drift"]["steps"]] == ["okf review"]
    project.git("checkout", "-q", "--detach")
    project.write("knowledge/loose.md", "No type.\n")
    data = page_data(project)
    assert data["revision"] == f"commit `{commit[:7]}`, with uncommitted changes"
    assert data["untyped"] == 1


def test_a_shared_concept_gets_no_command(project):
    fields = "type: Fact\nstale_after: 2020-01-01"
    project.write("vendor/org/index.md", '---\nokf_version: "0.2"\n---\n')
    project.write("vendor/org/old.md", f"---\n{fields}\n---\n[gone](gone.md)\n")
    project.okf("scopes", "add", "org", "vendor/org")
    concerns = entries(project, "--scope", "all")["@org/old"]["review"]
    step = ["`@org` is read-only here. Mend it where it comes from", ""]
    assert [concern["steps"] for concern in concerns] == [[step], [step]]


def test_a_bundle_outside_git_goes_by_its_own_name(project, tmp_path_factory):
    bundle = tmp_path_factory.mktemp("downloads") / "cardpack"
    shutil.copytree(project / "knowledge", bundle)
    project.okf("view", "--bundle", bundle, "--out", project / "okf-view.html")
    assert "<title>cardpack · memory</title>" in project.read("okf-view.html")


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


def test_the_page_names_no_file_that_git_does_not_track(project):
    project.write("src/a.py", "MAX_ROWS = 100\n")
    project.write("src/b.py", "def greet():\n    return 'hello'\n")
    project.okf("create", "rows", "--desc", "`MAX_ROWS` is 100.", "--code-ref", "**/*.py")
    project.okf("create", "quiet", "--code-ref", "src/", "--forbid", "print", "--example", "print")
    project.commit()
    project.write("src/a.py", "MAX_ROWS = 7\nprint()\n")
    (project / "src/b.py").rename(project / "src/for-bob-too.py")
    for path in ("for-bob.md", "for-bob/a.py", "src/for-bob.py", "src/for-bob/a.py"):
        project.write(path, "MAX_ROWS = 100\nprint()\n")
    found = entries(project)
    assert found["quiet"]["offences"]["places"] == ["src/a.py:2"]
    assert words(found["rows"]) == ["suspect"]
    assert "for-bob" not in project.read("okf-view.html")


def test_the_steps_for_a_renamed_name_end_with_no_flag(project):
    project.write("src/a.py", "MAX_ROWS = 100\n")
    project.okf("create", "rows", "--desc", "`MAX_ROWS` is 100.", "--code-ref", "src/a.py")
    project.commit()
    project.write("src/a.py", "ROW_LIMIT = 100\n")
    *steps, _deprecate = entries(project)["rows"]["review"][0]["steps"]
    text = project.read("knowledge/rows.md")
    project.write("knowledge/rows.md", text.replace("MAX_ROWS", "ROW_LIMIT"))
    for _, command in steps:
        project.okf(*shlex.split(command)[1:])
    assert entries(project)["rows"]["freshness"] == "fresh"
