from okf_memory.audit.check import check
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line
from okf_memory.locations import okf


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument("--fix", action="store_true", help="first make the safe mechanical repairs")
    parser.add_argument("--rule", help="show only this rule's findings, such as duplicate")
    parser.add_argument("--limit", type=int, default=40, help="findings to show (default 40)")


def run(args: Arguments) -> Reply:
    report = on_memory(args, lambda m: check(m, fix=args.fix, rule=args.rule, limit=args.limit))
    lines = [
        f"fixed   {done['path']}: {done['repair']}" for done in report["repaired"][: args.limit]
    ]
    for found in report["findings"]:
        lines.append(f"{found['severity']:<8}{found['file']}:{found['line']} [{found['id']}]")
        lines.append(f"{'':<8}{one_line(found['message'])}")
        if found["fix"] not in found["message"]:
            lines.append(f"{'':<8}Fix: {one_line(found['fix'])}")
    if report["left_out"]:
        counts = ", ".join(f"{count} {rule}" for rule, count in report["left_out"].items())
        lines.append(f"Not shown: {counts}. For one rule: {okf('check', '--rule', 'RULE')}")
    repaired = f", {len(report['repaired'])} repaired" if args.fix else ""
    verdict = "No errors." if report["passed"] else "Failed."
    lines.append(
        f"{report['concept_count']} concept(s), {report['total']} finding(s){repaired}. {verdict}"
    )
    return Reply(report, "\n".join(lines), int(not report["passed"]))
