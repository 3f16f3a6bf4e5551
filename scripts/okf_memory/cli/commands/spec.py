"""`okf spec`: print the progress of specs and tasks."""

from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.specs.progress_report import (
    ItemProgress,
    ProgressReport,
    SpecProgress,
    spec_report,
    without_done,
)

_TITLE_WIDTH = 100
_EVIDENCE_WIDTH = 100


def add_arguments(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="one spec or task (default: all open)")
    parser.add_bundle()
    parser.add_argument("--all", action="store_true", help="list what is done too")


def run(args: Arguments) -> Reply:
    shift_lone_bundle(args, "id")
    report = on_memory(args, lambda memory: spec_report(memory, args.id))
    if args.all or args.id:
        return Reply(report, _report_text(report))
    # Only the text leaves out what is done. The JSON always has it.
    return Reply(report, _report_text(without_done(report)))


def _report_text(report: ProgressReport) -> str:
    blocks = [_task_block(_spec_heading(spec), spec["tasks"]) for spec in report["specs"]]
    if report["tasks"]:
        blocks.append(_task_block("Tasks:", report["tasks"]))
    for cycle in report["cycles"]:
        blocks.append(f"These wait for each other; remove one link: {one_line(' -> '.join(cycle))}")
    if done_count := report.get("done_count"):
        blocks.append(f"{done_count} done and not shown. See them: {okf_command('spec', '--all')}")
    if not blocks:
        example = okf_command("create", "specs/NAME", "--type", "Spec", "--desc", "...")
        return f"There are no specs or tasks. Propose one: {example}"
    return "\n\n".join(blocks)


def _spec_heading(spec: SpecProgress) -> str:
    """A line such as "specs/refunds [in_progress, 1/3 done] Partial refunds"."""
    if spec["tasks_total"]:
        count = f"{spec['by_status'].get('done', 0)}/{spec['tasks_total']} done"
    else:
        count = "no tasks"
    return f"{one_line(spec['concept_id'])} [{spec['state']}, {count}] {_title_with_notes(spec)}"


def _task_block(heading: str, tasks: list[ItemProgress]) -> str:
    lines = [heading]
    for task in tasks:
        address = one_line(task["concept_id"])
        lines.append(f"  {task['state']:<12}{address}: {_title_with_notes(task)}")
    return "\n".join(lines)


def _title_with_notes(item: ItemProgress) -> str:
    """The title, and in brackets what explains the state: "Refund screen (waits for tasks/api)"."""
    notes = []
    if "waiting_on" in item:
        notes.append(f"waits for {', '.join(item['waiting_on'])}")
    for missing_id in item.get("missing", []):
        notes.append(f"depends on {missing_id}, which does not exist")
    if item["state"] == "unproven":
        notes.append("marked done without evidence")
    if "evidence" in item:
        notes.append(f"evidence: {one_line(item['evidence'], _EVIDENCE_WIDTH)}")
    title = one_line(item["title"], _TITLE_WIDTH)
    if not notes:
        return title
    return f"{title} ({one_line('; '.join(notes))})"
