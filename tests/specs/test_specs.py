import json

import pytest

from graphs import concept, ontology, over_mcp
from okf_memory.format.frontmatter_block import body_of
from okf_memory.specs.task_board import TaskBoard
from okf_memory.store.bundle import Bundle
from support import ROOT

DONE = ("--set", "x-okf-progress=done")
PROOF = ("--set", "x-okf-evidence=pytest: 3 passed")


def template(name):
    return body_of((ROOT / "templates" / "concepts" / f"{name}.md").read_text())


def item(project, name, body="", progress="pending", type="Task"):
    return concept(project, name, body, type, **{"x-okf-progress": progress})


def states(project):
    report = project.json("spec")
    tasks = [task for spec in report["specs"] for task in spec["tasks"]]
    return {i["concept_id"]: i["state"] for i in report["specs"] + report["tasks"] + tasks}


def threads(project):
    return [thread.id for thread in TaskBoard(Bundle(str(project / "knowledge"))).open_threads()]


@pytest.fixture
def planned(project):
    item(project, "s", progress="proposed", type="Spec")
    item(project, "one", "[[implements:s]]")
    item(project, "two", "[[implements:s]] [[depends_on:one]]")
    return project


def test_a_spec_from_proposal_to_done_on_the_command_line(project):
    assert "no specs or tasks" in project.okf("spec").out
    project.okf("create", "s", "--type", "Spec", "--title", "Refunds", "--body", template("spec"))
    assert states(project) == {"s": "proposed"}
    for name, title in (("one", "1. Write entries"), ("two", "2. Add the endpoint")):
        project.okf("create", name, "--type", "Task", "--title", title, "--body", template("task"))
        project.okf("relate", name, "s", "--rel", "implements")
    project.okf("relate", "two", "one", "--rel", "depends_on")
    report = project.json("spec", "s")
    assert (report["ready"], report["blocked"]) == (["one"], ["two"])
    assert "waits for one" in project.okf("spec").out
    assert "Open threads:" in project.okf("brief").out

    project.okf("update", "one", "--set", "x-okf-progress=in_progress")
    assert threads(project) == ["one", "s", "two"]
    before = project.files()
    assert "without evidence" in project.okf("update", "one", *DONE, status=1).err
    assert "Finish or deprecate: one, two" in project.okf("update", "s", *DONE, status=1).err
    assert project.files() == before
    project.okf("update", "one", *DONE, *PROOF)
    assert states(project) == {"s": "in_progress", "one": "done", "two": "ready"}
    assert project.json("spec")["specs"][0]["progress"] == 0.5

    project.okf("update", "two", *DONE, *PROOF)
    assert set(states(project).values()) == {"done"}
    assert not threads(project)
    project.okf("update", "s", *DONE)
    assert "1 done and not shown" in project.okf("spec").out
    assert "evidence: pytest: 3 passed" in project.okf("spec", "--all").out
    project.okf("validate", "--strict")


def test_a_spec_from_proposal_to_done_over_mcp_alone(project):
    done = {"x-okf-progress": "done"}
    task = [
        {"op": "create", "concept_id": "t", "type": "Task", "title": "Write entries"},
        {"op": "relate", "source_id": "t", "target_id": "s", "rel": "implements"},
    ]
    _, proposed, _, ready, refused, _, shown, left = over_mcp(
        project,
        ("okf_create", {"concept_id": "s", "type": "Spec", "title": "Refunds"}),
        ("okf_show", {"concept_id": "s"}),
        ("okf_batch", {"operations": task}),
        ("okf_search", {"report": "specs"}),
        ("okf_update", {"concept_id": "t", "set": done}),
        ("okf_update", {"concept_id": "t", "set": {**done, "x-okf-evidence": "3 tests pass"}}),
        ("okf_show", {"concept_id": "s"}),
        ("okf_search", {"report": "specs"}),
    )
    assert proposed["structuredContent"]["work"]["state"] == "proposed"
    assert ready["structuredContent"]["ready"] == ["t"]
    assert refused["isError"]
    assert "without evidence" in refused["content"][0]["text"]
    assert shown["structuredContent"]["work"]["state"] == "done"
    assert left["structuredContent"]["specs"] == []


@pytest.mark.parametrize(
    ("body", "counts"),
    [
        ("# Evidence\n\n3 tests pass", True),
        ("## Evidencia\r\n```\r\n# 3 passed\r\nok\r\n```\r\n", True),
        ("# Evidence\n## Tests\n<https://ci.example/1>", True),
        ("# Evidence\n\n# Notes\nMuch text.", False),
        ("# Evidence\n<!-- to come -->\n- TODO", False),
        ("# Evidence\n```sh\n```", False),
        ("# Evidence\n## Related\n- [s](s.md)", False),
        ("```\n# Evidence\n3 tests pass\n```", False),
        (template("task"), False),
    ],
)
def test_what_counts_as_evidence(project, body, counts):
    project.okf("create", "t", "--type", "task", "--body", body, *DONE, status=0 if counts else 1)
    item(project, "t", body, "done")
    assert states(project) == {"t": "done" if counts else "unproven"}


def test_no_route_leads_to_done_without_evidence(planned):
    batch = [{"op": "update", "concept_id": "one", "set": {"x-okf-progress": "Done"}}]
    planned.okf("batch", "-", stdin=json.dumps(batch), status=1)
    planned.okf("create", "three", "--type", "Task", "--tags", "status-done", status=1)
    planned.okf("create", "four", *DONE)
    planned.okf("update", "four", "--type", "Task", status=1)
    planned.okf("update", "one", *DONE, "--set", "x-okf-evidence=true", status=1)
    planned.okf("update", "one", *DONE, *PROOF)
    planned.okf("update", "one", "--unset", "x-okf-evidence", status=1)
    refusal = planned.okf("update", "two", "--set", "x-okf-progress=finished", status=1)
    assert "in_progress" in refusal.err


def test_a_hand_edited_done_counts_for_nothing_but_blocks_no_repair(planned):
    item(planned, "one", "[[implements:s]]", "done")
    item(planned, "s", progress="done", type="Spec")
    assert states(planned) == {"s": "in_progress", "one": "unproven", "two": "waiting"}
    assert "marked done without evidence" in planned.okf("spec").out
    planned.okf("move", "s", "specs/s")
    planned.okf("move", "one", "first")
    assert threads(planned) == ["specs/s", "first", "two"]


def test_a_finished_spec_can_be_moved(planned):
    for name in ("one", "two"):
        planned.okf("update", name, *DONE, *PROOF)
    planned.okf("update", "s", *DONE)
    planned.okf("move", "one", "first")
    planned.okf("move", "s", "specs/s")
    assert states(planned) == {"specs/s": "done", "first": "done", "two": "done"}


def test_what_a_task_waits_for(planned):
    concept(planned, "decision")
    item(planned, "three", "[[depends_on:decision]]")
    item(planned, "four", "[[depends_on:gone]]")
    item(planned, "later", "[[depends_on:s]]", "proposed", "Spec")
    item(planned, "five", "[[implements:later]]")
    assert planned.json("spec")["ready"] == ["one", "three"]
    assert "depends on gone, which does not exist" in planned.okf("spec", "four").out
    planned.okf("update", "s", "--set", "x-okf-progress=blocked")
    assert planned.json("spec")["ready"] == ["three"]
    assert "not Spec or Task" in planned.okf("spec", "decision", status=1).err


def test_a_deprecated_task_is_dropped_or_stands_for_its_successor(planned):
    planned.okf("deprecate", "one")
    assert states(planned) == {"s": "ready", "two": "ready"}
    item(planned, "new")
    planned.okf("deprecate", "one", "--by", "new")
    assert planned.json("spec", "two")["tasks"][0]["waiting_on"] == ["new"]


def test_tasks_that_wait_for_each_other_are_named(planned):
    planned.okf("relate", "one", "two", "--rel", "depends_on")
    report = planned.json("spec")
    assert (report["ready"], [set(circle) for circle in report["cycles"]]) == ([], [{"one", "two"}])


def test_the_vocabulary_applies_to_work(planned):
    ontology(
        planned,
        "subclass_of: Bug -> Task",
        "inverse_of: blocks -> depends_on",
        "sub_property_of: implements -> depends_on",
    )
    item(planned, "bug", "[[implements:s]] [[blocks:one]]", type="Bug")
    assert states(planned) == {"s": "ready", "bug": "ready", "one": "waiting", "two": "waiting"}
    planned.okf("update", "bug", *DONE, status=1)


def test_okf_mcp_tags_are_read(project):
    concept(project, "s", type="spec", tags=["status-proposed"])
    concept(project, "s/a", "[[implements:s]]\n## Evidencia\nok", "task", tags=["status-done"])
    concept(project, "s/b", "[[implements:s]]", "task", tags=["status-blocked"])
    assert states(project) == {"s": "in_progress", "s/a": "done", "s/b": "blocked"}
