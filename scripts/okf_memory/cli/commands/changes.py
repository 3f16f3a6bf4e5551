"""`okf changes`: print the concepts that changed in a period."""

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.history.changes import ChangesReport, Operation, changes
from okf_memory.requests.reports import ChangesRequest

_OPERATION_WIDTH = 300


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, ChangesRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    request = request_from(args, ChangesRequest)
    report, label = on_memory(args, lambda memory: (changes(memory, request), memory.label))
    return Reply(report, _report_text(report, label))


def _report_text(report: ChangesReport, bundle_label: str) -> str:
    period = f"({report['since']} .. {report['until']})"
    lines = [f"Found {report['total']} changed concept(s) in '{bundle_label}' {period}:"]
    for change in report["changes"]:
        title = one_line(change["title"]) or "deleted"
        lines.append(f"\n{change['concept_id']} ({title})")
        lines += [_operation_line(operation) for operation in change["operations"]]
    return "\n".join(lines)


def _operation_line(operation: Operation) -> str:
    words = [operation["op"]]
    if "target" in operation:
        words.append(operation["target"])
    if "note" in operation:
        words.append(operation["note"])
    return f"  {operation['at']}  {one_line(' '.join(words), _OPERATION_WIDTH)}"
