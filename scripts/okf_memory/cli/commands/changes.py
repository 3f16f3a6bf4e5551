from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.history.changes import changes
from okf_memory.requests.reports import ChangesRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, ChangesRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    request = request_from(args, ChangesRequest)
    report, label = on_memory(args, lambda m: (changes(m, request), m.label))
    period = f"({report['since']} .. {report['until']})"
    lines = [f"Found {report['total']} changed concept(s) in '{label}' {period}:"]
    for change in report["changes"]:
        lines.append(f"\n{change['concept_id']} ({one_line(change['title']) or 'deleted'})")
        for done in change["operations"]:
            detail = " ".join(done[key] for key in ("op", "target", "note") if key in done)
            lines.append(f"  {done['at']}  {one_line(detail, 300)}")
    return Reply(report, "\n".join(lines))
