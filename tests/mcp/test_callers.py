"""A caller who is not the machine's user reaches the project and their own notes, and no more."""

import hashlib
import json
import os
import re

import pytest

from okf_memory.mcp.caller_workspace import CallerWorkspace, user_folder_for
from support import Project


@pytest.fixture
def ann(project):
    project.okf("create", "user:mine", "--desc", "Zebra of the host.")
    project.okf("create", "local:mine", "--desc", "Zebra of the clone.")
    project.okf("create", "shared-fact", "--desc", "Zebra of the team.")
    project.write(".gitignore", "private/\n")
    project.write("private/knowledge/index.md", '---\nokf_version: "0.2"\n---\n')
    project.write(
        "private/knowledge/mine.md",
        "---\ntype: Fact\ndescription: Zebra of the ignored.\ncode_refs: [private/]\n---\n",
    )
    return CallerWorkspace(str(project.root), user_folder_for("issuer", "ann"))


def test_each_caller_has_a_user_scope_of_their_own(project, ann):
    bob = CallerWorkspace(str(project.root), user_folder_for("issuer", "bob"))
    note = {"concept_id": "user:mine", "description": "Zebra of Ann."}
    created = ann.call("okf_create", note)["structuredContent"]
    assert created["bundle"] == "user:"

    def found_by(caller):
        hits = caller.call("okf_search", {"query": "zebra"})["structuredContent"]["results"]
        return {hit["description"] for hit in hits}

    assert found_by(ann) == {"Zebra of Ann.", "Zebra of the team."}
    assert found_by(bob) == {"Zebra of the team."}
    assert not bob.call("okf_create", note)["isError"]


def test_no_argument_leads_to_what_is_personal_to_the_host(project, ann):
    calls = [
        ("okf_show", {"concept_id": "user:mine"}),
        ("okf_show", {"concept_id": "local:mine"}),
        ("okf_search", {"query": "zebra", "scope": "local"}),
        ("okf_search", {"for_path": "private/a.py"}),
        ("okf_check", {"sync": True}),
        ("okf_create", {"concept_id": "again", "description": "Zebra of the host."}),
    ]
    for place in (".git/okf-memory/local", "private/knowledge", "private"):
        calls.append(("okf_search", {"query": "zebra", "scope": place}))
        calls.append(("okf_search", {"query": "zebra", "bundle": place}))
        calls.append(("okf_show", {"concept_id": f"{place}:mine"}))
    for name, arguments in calls:
        reply = json.dumps(ann.call(name, arguments))
        for private in ("Zebra of the host", "the clone", "the ignored", str(project.root)):
            assert private not in reply, (name, arguments)


def test_no_ref_check_or_base_brings_back_a_file_that_git_ignores(project, ann, tmp_path):
    hidden = ["private/a.py", ".git/a.py", "link.py"]
    (project / "link.py").symlink_to("private/a.py")

    def set_hidden_code(text):
        for path in hidden[:2]:
            project.write(path, text)

    set_hidden_code("def stripes():\n    return 'okapi'\n")
    replies = []
    for number, path in enumerate(hidden):
        fact = {"concept_id": f"f{number}", "description": "Uses `stripes`.", "code_refs": [path]}
        rule = {"concept_id": f"r{number}", "code_refs": [path, f"{path}#stripe", "*.py"]}
        rule["checks"] = [{"forbid": "ok.pi", "example": "okepi"}]
        for arguments in (fact, rule):
            replies.append(ann.call("okf_create", {**arguments, "allow_duplicate": True}))
            assert not replies[-1]["structuredContent"].get("offences")
    project.commit()
    set_hidden_code("def spots():\n    return 'okapi'\n")
    project.write("knowledge/wip.md", "---\ntype: Fact\ndescription: okapi\n---\n")
    project.git("stash", "-u")
    for name, arguments in [("okf_check", {"sync": True}), ("okf_check", {}), ("okf_review", {})]:
        replies.append(ann.call(name, arguments))
    assert "okapi" not in json.dumps(replies) and "spots" not in json.dumps(replies)
    for base in ("stash", "a\0"):
        assert ann.call("okf_review", {"base": base})["isError"]
    assert not ann.call("okf_review", {"base": "HEAD~1"})["isError"]


def test_a_bundle_that_the_host_has_allowed_is_not_allowed_to_a_caller(project, ann, tmp_path):
    outside = Project(tmp_path / "outside")
    outside.okf("init")
    rule = ["--code-ref", "*.py", "--forbid", "print", "--example", "print"]
    outside.okf("create", "rule", "--desc", "No okapi.", *rule)
    project.okf("scopes", "add", "team", outside / "knowledge")
    project.commit()
    project.write("a.py", "print\n")
    assert "okapi" in project.okf("review", status=None).out
    for name, arguments in [("okf_review", {}), ("okf_show", {"concept_id": "@team/rule"})]:
        reply = json.dumps(ann.call(name, arguments))
        assert "okapi" not in reply and str(tmp_path) not in reply


def test_a_path_in_a_concepts_own_text_stays_as_written(project, ann):
    body = f"Built in {project.root}/out."
    ann.call("okf_create", {"concept_id": "build", "body": body})
    assert body in ann.call("okf_show", {"concept_id": "build"})["structuredContent"]["body"]


def test_a_mistyped_ref_is_matched_only_with_names_that_git_lists(project, ann):
    project.write("src/payroll.py", "")
    project.write("private/payroll.py", "")
    refs = ["src/payrol.py", "private/payrol.py"]
    reply = json.dumps(ann.call("okf_create", {"concept_id": "a", "code_refs": refs}))
    assert "src/payroll.py" in reply and "private/payroll.py" not in reply


def test_a_concept_that_git_ignores_counts_as_missing(project, ann):
    project.commit()
    project.write(".git/info/exclude", "*.local.md\nown/\n")
    note = "---\ntype: Fact\ndescription: Zebra okapi.\ncode_refs: [a.py]\ngovernance: hold\n---\n"
    for path in ("me.local.md", "own/a.md", "own/log.md"):
        project.write(f"knowledge/{path}", f"{note}## 2020-01-01\n* [okapi](/shared-fact.md)\n")
    (project / "knowledge/link.md").symlink_to("own/a.md")
    project.write("a.py", "")
    update = {"op": "update", "concept_id": "me.local", "title": "Mine"}
    calls = [
        ("okf_show", {"concept_id": "me.local"}),
        ("okf_show", {"concept_id": "link"}),
        ("okf_show", {"concept_id": "shared-fact", "depth": 2}),
        ("okf_search", {"query": "zebra"}),
        ("okf_search", {"for_path": "a.py"}),
        ("okf_changes", {"since": "2019-01-01"}),
        ("okf_check", {}),
        ("okf_review", {}),
        ("okf_batch", {"operations": [update], "dry_run": True}),
        ("okf_create", {"concept_id": "again", "description": "Zebra."}),
    ]
    for name, arguments in calls:
        assert "okapi" in project.okf("search", "zebra").out  # the host still has them
        assert "okapi" not in json.dumps(ann.call(name, arguments)), (name, arguments)
    assert not ann.call("okf_create", {"concept_id": "yaks"})["isError"]
    assert "okapi" not in project.read("knowledge/index.md")
    before = project.files()
    for concept_id in ("me.local", "new.local", "own/b"):
        assert ann.call("okf_create", {"concept_id": concept_id})["isError"]
    assert project.files() == before


def test_a_shared_folder_that_git_ignores_is_empty_to_a_caller(project, ann):
    rule = "description: No okapi.\ncode_refs: ['*.py']\ngovernance: constraint"
    project.write("private/knowledge/rule.md", f"---\ntype: Fact\n{rule}\n---\n")
    project.okf("scopes", "add", "team", "private/knowledge")
    project.commit()
    project.write("a.py", "print\n")
    assert "okapi" in project.okf("review", status=None).out
    for name, arguments in [("okf_review", {}), ("okf_show", {"concept_id": "@team/rule"})]:
        assert "okapi" not in json.dumps(ann.call(name, arguments))


def test_a_bundle_that_is_kept_out_of_git_as_a_whole_can_be_served(repo):
    repo.okf("init")
    repo.write(".gitignore", "knowledge/\n")
    ann = CallerWorkspace(str(repo.root), user_folder_for("ann"))
    assert not ann.call("okf_create", {"concept_id": "a"})["isError"]
    assert not ann.call("okf_show", {"concept_id": "a"})["isError"]


@pytest.mark.parametrize("place", ["root", "home"])
def test_a_path_in_a_rule_stays_as_written(project, place):
    path = {"root": f"{project.root}/x", "home": os.path.expanduser("~/x")}[place]
    ann = CallerWorkspace(str(project.root), user_folder_for("ann"))
    project.write("a.sh", f"cd {path}\n")
    project.commit()
    checks = [{"forbid": path, "example": f"cd {path}"}]
    rule = {"description": f"Not {path}.", "tags": [path], "checks": checks}
    rule |= {"governance": "constraint", "code_refs": ["*.sh"]}
    replies = [ann.call("okf_create", {"concept_id": "a", **rule})]
    shown = ann.call("okf_show", {"concept_id": "a"})["structuredContent"]
    assert (shown["checks"], shown["tags"]) == (checks, [path])
    project.commit()
    project.write("a.sh", f"cd {path}/y\n")
    project.write("b.sh", f"cd {path}\n")
    others = [{"forbid": "y", "example": "y"}]
    for name, arguments in [
        ("okf_update", {"concept_id": "a", "checks": others}),
        ("okf_search", {"for_path": "a.sh"}),
        ("okf_changes", {"since": "1d"}),
        ("okf_review", {}),
        ("okf_check", {}),
        ("okf_check", {"sync": True}),
    ]:
        replies.append(ann.call(name, arguments))
    assert f"`{path}`" in json.dumps(replies[1])
    for reply in replies:
        assert not re.search("[.~]/x", json.dumps(reply)), reply["structuredContent"]


def test_a_callers_folder_has_the_name_that_the_docs_give():
    digest = hashlib.sha256(b'["https://login.example.com", "ann"]').hexdigest()
    assert user_folder_for("https://login.example.com", "ann").endswith(digest[:32])
