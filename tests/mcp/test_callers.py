"""A caller who is not the machine's user reaches the project and their own notes, and no more."""

import json

import pytest

from okf_memory.mcp.caller_workspace import CallerWorkspace, user_folder_for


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
