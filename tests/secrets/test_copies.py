"""A value that one line of a concept gives away is a secret on its other lines too."""

import json

import pytest

from hook_events import Session
from okf_memory.mcp.workspace import Workspace
from secret_texts import PASSWORD

COPY = f"description: Staging uses {PASSWORD} these days."
NAMED = f"DB_PASSWORD={PASSWORD}"
NOTE = f"---\ntype: Note\n{COPY}\n---\n\n{NAMED}\n"
CHECKS = "x-okf-checks: [{forbid: TODO, example: TODO}]"


def rule(*lines, body=NAMED):
    return "\n".join(["---", "type: Rule", "code_refs: [app.py]", *lines, "---", "", body, ""])


def assert_redacted(*outputs):
    for output in outputs:
        assert "[redacted]" in output
        assert PASSWORD not in output


@pytest.mark.parametrize(
    "text",
    [
        rule("governance: constraint", COPY),
        rule("governance: hold", "title: Staging password", f"description: {PASSWORD}", body=""),
    ],
)
def test_review_redacts_a_new_rule(project, monkeypatch, text):
    project.commit()
    project.write("knowledge/stg.md", text)
    monkeypatch.chdir(project.root)
    assert_redacted(
        project.okf("review", status=None).out,
        project.okf("review", "--json", status=None).out,
        json.dumps(Workspace(None).call("okf_review", {})),
    )


@pytest.mark.parametrize("kind", ["governance: hold", CHECKS])
@pytest.mark.parametrize("is_removed", [False, True])
def test_guard_and_review_redact_a_committed_rule(project, kind, is_removed):
    project.write("knowledge/stg.md", rule(kind, COPY))
    project.commit()
    project.write("app.py", "# TODO\n")
    if is_removed:
        project.git("rm", "-q", "knowledge/stg.md")
    project.git("add", "app.py")
    assert_redacted(
        project.okf("guard", "--staged", status=1).out,
        project.okf("review", status=None).out,
    )


@pytest.mark.parametrize("word", ["governance", "code_refs"])
def test_redaction_lifts_no_hold(project, word):
    project.write("knowledge/stg.md", rule("governance: hold", body=f"amqp://app:{word}@queue"))
    project.commit()
    project.write("app.py", "changed = 1\n")
    project.git("add", "app.py")
    assert "changes held files" in project.okf("guard", "--staged", status=1).out


def test_the_reply_to_a_write_redacts_the_title(project):
    project.write("knowledge/stg.md", NOTE.replace("description", "title"))
    assert_redacted(project.okf("update", "stg", "--tags", "x", "--json").out)


def test_a_batch_quotes_no_copy_from_a_concept_that_it_has_staged(project):
    words = "Migrations run in order on staging before the nightly billing job starts."
    description = f"{words} Use"
    text = f"---\ntype: Note\n# {NAMED}\ndescription: {description} {PASSWORD}\n---\n{words}\n"
    project.write("knowledge/stg.md", text)
    twin = {"description": description, "body": words}
    batch = [
        {"op": "update", "concept_id": "stg", "tags": ["x"]},
        {"op": "create", "concept_id": "stg2", **twin},
    ]
    assert_redacted(project.okf("batch", "-", stdin=json.dumps(batch), status=1).err)


@pytest.mark.parametrize("value", [PASSWORD, "hunter2", "Plum_Kettle7x"])
def test_every_line_with_the_value_is_named(project, value):
    project.commit()
    escaped = value.replace("_", "\\_")
    text = NOTE.replace(PASSWORD, value) + f"\nType {escaped}, then {escaped} again.\n"
    hook = Session(project).write("knowledge/stg.md", text)["systemMessage"]
    project.git("add", "knowledge/stg.md")
    commands = [["validate"], ["check"], ["guard", "--staged"]]
    for out in [hook, *(project.okf(*words, status=1).out for words in commands)]:
        assert [out.count(f"stg.md:{line}") for line in (3, 6, 8)] == [1, 1, 1], out
        assert value not in out


def test_a_write_may_not_leave_a_copy_that_nothing_names(project):
    text = f"{NOTE}\nOr try {PASSWORD}.\n"
    project.write("knowledge/stg.md", text)
    for words, place in [
        (["--body", "In the vault."], "Line 3 of stg.md"),
        (["--body", "In the vault.", "--dry-run"], "in its description"),
        (["--desc", "Staging.", "--body", f"Or try {PASSWORD}."], "Line 8 of stg.md"),
    ]:
        refused = project.okf("update", "stg", *words, status=1)
        assert place in refused.err
        assert PASSWORD not in refused.out + refused.err
    content = text.replace(NAMED, "In the vault.")
    edit = Session(project).tool("PreToolUse", "Write", "knowledge/stg.md", content=content)
    assert edit["permissionDecision"] == "deny"
    assert "Line 3 " in edit["permissionDecisionReason"]
    assert project.read("knowledge/stg.md") == text


def test_the_copy_can_go_first_or_in_the_same_write(project):
    project.write("knowledge/a.md", NOTE)
    project.write("knowledge/b.md", NOTE)
    project.okf("update", "a", "--desc", "Staging.")
    project.okf("update", "a", "--body", "In the vault.")
    project.okf("update", "b", "--desc", "Bridges.", "--body", "Ask Ann.")
    assert PASSWORD not in str(project.files())


@pytest.mark.parametrize(
    ("value", "lines"),
    [
        ("orders2024", ["code_refs: [src/orders2024/**]"]),
        ("orders2024", ["code_refs:", "  - src/orders2024/**"]),
        ("shopdb1", ["description: Connect to shopdb1-replica."]),
    ],
)
def test_a_copy_that_was_never_hidden_does_not_stop_the_removal(project, value, lines):
    text = "\n".join(["---", "type: Note", *lines, "---", "", f"DB_PASSWORD={value}", ""])
    project.write("knowledge/stg.md", text)
    project.okf("update", "stg", "--body", "In the vault.")
    assert "DB_PASSWORD" not in project.read("knowledge/stg.md")
