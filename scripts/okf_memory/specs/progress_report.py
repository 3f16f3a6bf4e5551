"""The progress of specs and tasks, as the result of `okf spec`."""

from collections import Counter
from typing import NotRequired, TypedDict

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.specs.task_board import State, TaskBoard
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_in_area

_EVIDENCE_WIDTH = 300


class ItemProgress(TypedDict):
    """Where a spec or a task stands."""

    concept_id: str
    title: str
    state: State
    waiting_on: NotRequired[list[str]]
    missing: NotRequired[list[str]]  # ids that it depends on, but that do not exist
    evidence: NotRequired[str]


class SpecProgress(ItemProgress):
    tasks_total: int
    by_status: dict[State, int]
    progress: float  # the share of its tasks that are done, from 0 to 1
    tasks: list[ItemProgress]


class ProgressReport(TypedDict):
    specs: list[SpecProgress]
    tasks: list[ItemProgress]  # those that are not listed under a spec
    ready: list[str]
    blocked: list[str]
    cycles: list[list[str]]
    done_count: NotRequired[int]  # how many `without_done` took out of `specs` and `tasks`


def spec_report(memory: Memory, address: str | None = None) -> ProgressReport:
    """The progress of every spec and task, or of just the one at `address`."""
    if not address:
        return _report_on_all(bundles_in_area(memory))

    bundle, concept = memory.concept(address)
    board = TaskBoard(bundle)
    if board.is_spec(concept.id):
        return _report_on(board, specs=[concept.id], lone_tasks=[])
    if board.is_task(concept.id):
        return _report_on(board, specs=[], lone_tasks=[concept.id])
    raise _not_an_item(address, concept)


def progress_of(bundle: Bundle, concept_id: str) -> ItemProgress | None:
    """Where one spec or task stands. Any other concept gives None."""
    board = TaskBoard(bundle)
    if board.is_spec(concept_id):
        return _spec_progress(board, concept_id)
    if board.is_task(concept_id):
        return _item_progress(board, concept_id)
    return None


def without_done(report: ProgressReport) -> ProgressReport:
    """A copy of the report that lists only open work."""
    open_specs: list[SpecProgress] = []
    for spec in report["specs"]:
        if spec["state"] != "done":
            open_specs.append({**spec, "tasks": _open_items(spec["tasks"])})
    open_tasks = _open_items(report["tasks"])
    done_specs = len(report["specs"]) - len(open_specs)
    done_tasks = len(report["tasks"]) - len(open_tasks)
    return {
        **report,
        "specs": open_specs,
        "tasks": open_tasks,
        "done_count": done_specs + done_tasks,
    }


def _open_items(items: list[ItemProgress]) -> list[ItemProgress]:
    return [item for item in items if item["state"] != "done"]


def _not_an_item(address: str, concept: Concept) -> Refusal:
    if concept.deprecated:
        problem = "is deprecated"
    else:
        problem = f"is of type {concept.type}, not Spec or Task"
    return Refusal(f"'{address}' {problem}. See those in use: {okf_command('spec')}")


def _report_on_all(bundles: list[Bundle]) -> ProgressReport:
    whole = ProgressReport(specs=[], tasks=[], ready=[], blocked=[], cycles=[])
    for board in map(TaskBoard, bundles):
        specs = [item_id for item_id in board.items if board.is_spec(item_id)]
        tasks = [item_id for item_id in board.items if board.is_task(item_id)]
        lone_tasks = [task for task in tasks if not board.specs_of(task)]
        part = _report_on(board, specs, lone_tasks)
        whole["specs"] += part["specs"]
        whole["tasks"] += part["tasks"]
        whole["ready"] += part["ready"]
        whole["blocked"] += part["blocked"]
        whole["cycles"] += part["cycles"]
    return whole


def _report_on(board: TaskBoard, specs: list[str], lone_tasks: list[str]) -> ProgressReport:
    """A report of `specs` with their tasks, and of `lone_tasks` apart from any spec."""
    tasks = []
    for spec in specs:
        tasks += board.tasks_of(spec)
    tasks = list(dict.fromkeys(tasks + lone_tasks))
    ready = [task for task in tasks if board.state(task) == "ready"]
    blocked = [task for task in tasks if board.state(task) in ("blocked", "waiting")]
    reported = {*specs, *tasks}
    cycles = [cycle for cycle in board.cycles() if reported.intersection(cycle)]
    return {
        "specs": [_spec_progress(board, spec) for spec in board.most_pressing_first(specs)],
        "tasks": [_item_progress(board, task) for task in board.most_pressing_first(lone_tasks)],
        "ready": _addresses_of(board, ready),
        "blocked": _addresses_of(board, blocked),
        "cycles": [_addresses_of(board, cycle) for cycle in cycles],
    }


def _item_progress(board: TaskBoard, item_id: str) -> ItemProgress:
    progress: ItemProgress = {
        "concept_id": board.bundle.address(item_id),
        "title": board.items[item_id].title,
        "state": board.state(item_id),
    }
    if progress["state"] == "done":
        if evidence := one_line(board.evidence(item_id), _EVIDENCE_WIDTH):
            progress["evidence"] = evidence
        return progress

    awaited_ids = board.waiting_on(item_id)
    existing = [awaited for awaited in awaited_ids if awaited in board.items]
    missing = [awaited for awaited in awaited_ids if awaited not in board.items]
    if existing:
        progress["waiting_on"] = _addresses_of(board, existing)
    if missing:
        progress["missing"] = missing
    return progress


def _spec_progress(board: TaskBoard, spec_id: str) -> SpecProgress:
    tasks = board.most_pressing_first(board.tasks_of(spec_id))
    state_counts = Counter(board.state(task) for task in tasks)
    if tasks:
        share_done = round(state_counts["done"] / len(tasks), 3)
    else:
        share_done = int(board.is_done(spec_id))
    return {
        **_item_progress(board, spec_id),
        "tasks_total": len(tasks),
        "by_status": dict(state_counts),
        "progress": share_done,
        "tasks": [_item_progress(board, task) for task in tasks],
    }


def _addresses_of(board: TaskBoard, item_ids: list[str]) -> list[str]:
    return [board.bundle.address(item_id) for item_id in item_ids]
