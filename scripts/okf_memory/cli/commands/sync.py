from typing import Any

from okf_memory.audit.sync import sync
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.requests.audits import SyncRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, SyncRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    request = request_from(args, SyncRequest)
    report = on_memory(args, lambda m: sync(m, request))
    total, items = report["total"], report["concepts"]
    parts = [
        f"{total} concept(s) to update, confirm or deprecate:"
        if total
        else "No concept is behind its code."
    ]
    parts += map(_item_text, items)
    if total > len(items):
        parts.append(f"{total - len(items)} more follow once these are done.")
    if report["uncovered"]:
        areas = (
            f"  {a['area']}/ ({a['count']}): {', '.join(a['files'])}" for a in report["uncovered"]
        )
        parts.append("\n".join(["Changed, and covered by no concept:", *areas]))
    if report["captured"]:
        parts.append(f"Captured conversations: {', '.join(report['captured'])}")
    if report["pending_entries"]:
        parts.append(f"{report['pending_entries']} entries await a fold: {okf_command('index')}")
    return Reply(report, "\n\n".join(parts))


def _item_text(item: dict[str, Any]) -> str:
    lines = [f"{item['concept_id']} [{item['freshness']}]: {one_line(item['description'], 200)}"]
    lines.append(f"  Why: {one_line(item['reason'])}")
    if item["diff"]:
        lines += [f"    {line}" for line in item["diff"].splitlines()]
    elif item["drifted_files"]:
        lines.append(f"  No diff to show for: {', '.join(item['drifted_files'])}")
    return "\n".join(lines)
