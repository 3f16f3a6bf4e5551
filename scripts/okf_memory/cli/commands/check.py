from okf_memory.audit.check import check
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.requests.audits import CheckRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, CheckRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    request = request_from(args, CheckRequest)
    report = on_memory(args, lambda m: check(m, request))
    lines = [
        f"fixed   {done['path']}: {done['repair']}" for done in report["repaired"][: request.limit]
    ]
    for found in report["findings"]:
        lines.append(f"{found['severity']:<8}{found['file']}:{found['line']} [{found['id']}]")
        lines.append(f"{'':<8}{one_line(found['message'])}")
        if found["fix"] not in found["message"]:
            lines.append(f"{'':<8}Fix: {one_line(found['fix'])}")
    if report["left_out"]:
        counts = ", ".join(f"{count} {rule}" for rule, count in report["left_out"].items())
        lines.append(f"Not shown: {counts}. For one rule: {okf_command('check', '--rule', 'RULE')}")
    repaired = f", {len(report['repaired'])} repaired" if request.fix else ""
    verdict = "No errors." if report["passed"] else "Failed."
    lines.append(
        f"{report['concept_count']} concept(s), {report['total']} finding(s){repaired}. {verdict}"
    )
    return Reply(report, "\n".join(lines), int(not report["passed"]))
