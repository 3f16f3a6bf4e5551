"""`okf sync`: the work list, as text for a terminal."""

from okf_memory.audit.sync import SyncReport, UncoveredArea, WorkItem, sync
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.recall.summary import freshness_label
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
    suspects = [item for item in report["concepts"] if item["suspect"]]
    others = [item for item in report["concepts"] if not item["suspect"]]
    if report["total_suspect"]:
        paragraphs = [f"{report['total_suspect']} concept(s) to update, confirm or deprecate:"]
    elif report["total"]:
        paragraphs = ["No concept is suspect."]
    else:
        paragraphs = ["No concept is behind its code."]
    paragraphs += [_item_text(item) for item in suspects]
    if unlisted := report["total_suspect"] - len(suspects):
        paragraphs.append(f"{unlisted} more follow once these are done.")
    if count := report["total"] - report["total_suspect"]:
        paragraphs.append(_merely_changed_text(others, count))
    if report["uncovered"]:
        paragraphs.append(_uncovered_text(report["uncovered"]))
    if report["captured"]:
        paragraphs.append(f"Captured conversations: {', '.join(report['captured'])}")
    if pending := report["pending_entries"]:
        paragraphs.append(f"{pending} write(s) await a fold: {okf_command('index')}")
    return "\n\n".join(paragraphs)


def _item_text(item: WorkItem) -> str:
    description = one_line(item["description"], _DESCRIPTION_CHARACTERS)
    label = freshness_label(item["freshness"], is_suspect=True)
    lines = [
        f"{item['concept_id']} [{label}]: {description}",
        f"  Why: {one_line(item['reason'])}",
    ]
    if item["diff"]:
        lines += [f"    {line}" for line in item["diff"].splitlines()]
    elif item["drifted_files"]:
        lines.append(f"  No diff to show for: {', '.join(item['drifted_files'])}")
    return "\n".join(lines)


def _merely_changed_text(listed: list[WorkItem], count: int) -> str:
    lines = [f"{count} concept(s) need nothing, as the change does not seem to bear on them."]
    for item in listed:
        reason = one_line(item["reason"], _DESCRIPTION_CHARACTERS)
        lines.append(f"  {item['concept_id']} [{item['freshness']}]: {reason}")
    if 0 < len(listed) < count:
        lines.append(f"  And {count - len(listed)} more (--limit).")
    return "\n".join(lines)


def _uncovered_text(areas: list[UncoveredArea]) -> str:
    lines = ["Changed, and covered by no concept:"]
    for area in areas:
        lines.append(f"  {area['area']}/ ({area['count']}): {', '.join(area['files'])}")
    return "\n".join(lines)
