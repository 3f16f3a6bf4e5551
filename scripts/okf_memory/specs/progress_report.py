"""Progress of specs and tasks."""

from collections import Counter
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.specs.tasks import STATES, TaskBoard
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory

Report = dict[str, Any]


def open_threads(plan: TaskBoard) -> list[Concept]:
    """Open specs and tasks, most pressing first."""
    return [plan.items[i] for i in _in_order(plan, list(plan.items)) if plan.state(i) != "done"]


def spec_report(memory: Memory, address: str | None = None) -> Report:
    """Every spec and task, or those of the spec or task at `address`."""
    bundle, concept = memory.concept(address) if address else (memory.project, None)
    plan = TaskBoard(bundle)
    if concept and concept.id not in plan.items:
        what = "deprecated" if concept.deprecated else f"of type {concept.type}, not Spec or Task"
        raise Refusal(f"'{address}' is {what}. See those in use: {okf_command('spec')}")
    item_id = concept.id if concept else None
    chosen = [item_id] if item_id else list(plan.items)
    specs = [known for known in chosen if known in plan.tasks]
    loose = [k for k in chosen if k not in plan.tasks and (item_id or k not in plan.specs)]
    tasks = list(dict.fromkeys([*(task for spec in specs for task in plan.tasks[spec]), *loose]))
    named = bundle.address
    circles = [circle for circle in plan.circles() if {*circle} & {*chosen, *tasks}]
    return {
        "specs": [_spec(plan, spec) for spec in _in_order(plan, specs)],
        "tasks": [_item(plan, task) for task in _in_order(plan, loose)],
        "ready": [named(task) for task in tasks if plan.state(task) == "ready"],
        "blocked": [named(task) for task in tasks if plan.state(task) in ("blocked", "waiting")],
        "cycles": [list(map(named, circle)) for circle in circles],
    }


def progress_of(bundle: Bundle, item_id: str) -> Report | None:
    """Where one spec or task stands, if that is what `item_id` is."""
    plan = TaskBoard(bundle)
    if item_id not in plan.items:
        return None
    return _spec(plan, item_id) if item_id in plan.tasks else _item(plan, item_id)


def without_done(report: Report) -> Report:
    def still_open(items: list[Report]) -> list[Report]:
        return [item for item in items if item["state"] != "done"]

    specs = [{**spec, "tasks": still_open(spec["tasks"])} for spec in still_open(report["specs"])]
    done = sum(item["state"] == "done" for item in report["specs"] + report["tasks"])
    return {**report, "specs": specs, "tasks": still_open(report["tasks"]), "done_count": done}


def report_text(report: Report) -> str:
    blocks = []
    for spec in report["specs"]:
        total = spec["tasks_total"]
        count = f"{spec['by_status'].get('done', 0)}/{total} done" if total else "no tasks"
        head = f"{one_line(spec['concept_id'])} [{spec['state']}, {count}] {_label(spec)}"
        blocks.append("\n".join([head, *_task_lines(spec["tasks"])]))
    if loose := _task_lines(report["tasks"]):
        blocks.append("\n".join(["Tasks:", *loose]))
    blocks += [
        f"These wait for each other; remove one link: {one_line(' -> '.join(circle))}"
        for circle in report["cycles"]
    ]
    if done := report.get("done_count"):
        blocks.append(f"{done} done and not shown. See them: {okf_command('spec', '--all')}")
    example = okf_command("create", "specs/NAME", "--type", "Spec", "--desc", "...")
    return "\n\n".join(blocks) or f"There are no specs or tasks. Propose one: {example}"


def _in_order(plan: TaskBoard, ids: list[str]) -> list[str]:
    return sorted(ids, key=lambda i: (STATES.index(plan.state(i)), i in plan.tasks, i))


def _item(plan: TaskBoard, item_id: str) -> Report:
    state, address = plan.state(item_id), plan.bundle.address
    waits = [] if state == "done" else plan.waiting_on(item_id)
    optional = {
        "waiting_on": [address(known) for known in waits if known in plan.items],
        "missing": [known for known in waits if known not in plan.items],
        "evidence": one_line(plan.evidence(item_id), 300) if state == "done" else "",
    }
    item = {"concept_id": address(item_id), "title": plan.items[item_id].title, "state": state}
    return {**item, **{key: value for key, value in optional.items() if value}}


def _spec(plan: TaskBoard, spec_id: str) -> Report:
    tasks = _in_order(plan, plan.tasks[spec_id])
    counts = Counter(map(plan.state, tasks))
    return {
        **_item(plan, spec_id),
        "tasks_total": len(tasks),
        "by_status": dict(counts),
        "progress": round(counts["done"] / len(tasks), 3) if tasks else int(plan.is_done(spec_id)),
        "tasks": [_item(plan, task) for task in tasks],
    }


def _task_lines(tasks: list[Report]) -> list[str]:
    return [
        f"  {task['state']:<12}{one_line(task['concept_id'])}: {_label(task)}" for task in tasks
    ]


def _label(item: Report) -> str:
    notes = [f"waits for {', '.join(item['waiting_on'])}"] if "waiting_on" in item else []
    notes += [f"depends on {known}, which does not exist" for known in item.get("missing", ())]
    if item["state"] == "unproven":
        notes.append("marked done without evidence")
    if "evidence" in item:
        notes.append(f"evidence: {one_line(item['evidence'], 100)}")
    return one_line(item["title"], 100) + (f" ({one_line('; '.join(notes))})" if notes else "")
