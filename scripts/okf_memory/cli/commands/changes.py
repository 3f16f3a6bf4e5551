from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line
from okf_memory.history.changes import changes


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--since", required=True, help="a date, a time, or a duration such as 7d")
    parser.add_argument("--until", help="default: now")
    parser.add_argument("--limit", type=int, default=50, help="default 50, at most 500")


def run(args: Arguments) -> Reply:
    report, label = on_memory(
        args, lambda m: (changes(m, args.since, args.until, args.limit), m.label)
    )
    period = f"({report['since']} .. {report['until']})"
    lines = [f"Found {report['total']} changed concept(s) in '{label}' {period}:"]
    for change in report["changes"]:
        lines.append(f"\n{change['concept_id']} ({one_line(change['title']) or 'deleted'})")
        for done in change["operations"]:
            detail = " ".join(done[key] for key in ("op", "target", "note") if key in done)
            lines.append(f"  {done['at']}  {one_line(detail, 300)}")
    return Reply(report, "\n".join(lines))
