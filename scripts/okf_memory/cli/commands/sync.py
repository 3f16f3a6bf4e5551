"""`okf sync`: the work list, as text for a terminal."""

from okf_memory.audit.sync import SyncReport, UncoveredArea, WorkItem, sync
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.requests.audits import SyncRequest

_DESCRIPTION_CHARACTERS = 200


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, SyncRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    request = request_from(args, SyncRequest)
    report = on_memory(args, lambda memory: sync(memory, request))
    return Reply(report, _report_text(report))


def _report_text(report: SyncReport) -> str:
    if report["total"]:
        paragraphs = [f"{report['total']} concept(s) to update, confirm or deprecate:"]
    else:
        paragraphs = ["No concept is behind its code."]
    paragraphs += [_item_text(item) for item in report["concepts"]]
    unlisted = report["total"] - len(report["concepts"])
    if unlisted:
        paragraphs.append(f"{unlisted} more follow once these are done.")
    if report["uncovered"]:
        paragraphs.append(_uncovered_text(report["uncovered"]))
    if report["captured"]:
        paragraphs.append(f"Captured conversations: {', '.join(report['captured'])}")
    if pending := report["pending_entries"]:
        paragraphs.append(f"{pending} entries await a fold: {okf_command('index')}")
    return "\n\n".join(paragraphs)


def _item_text(item: WorkItem) -> str:
    description = one_line(item["description"], _DESCRIPTION_CHARACTERS)
    lines = [
        f"{item['concept_id']} [{item['freshness']}]: {description}",
        f"  Why: {one_line(item['reason'])}",
    ]
    if item["diff"]:
        lines += [f"    {line}" for line in item["diff"].splitlines()]
    elif item["drifted_files"]:
        lines.append(f"  No diff to show for: {', '.join(item['drifted_files'])}")
    return "\n".join(lines)


def _uncovered_text(areas: list[UncoveredArea]) -> str:
    lines = ["Changed, and covered by no concept:"]
    for area in areas:
        lines.append(f"  {area['area']}/ ({area['count']}): {', '.join(area['files'])}")
    return "\n".join(lines)
