"""`okf check`: the audit, as text for a terminal."""

from okf_memory.audit.check import CheckReport, ShownFinding, check
from okf_memory.audit.rules import CHECK_RULES
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.locations import okf_command
from okf_memory.requests.audits import CheckRequest

# Each entry starts with a label, such as "warning", in a column of this width.
_LABEL_WIDTH = 8
_INDENT = " " * _LABEL_WIDTH


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, CheckRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    request = request_from(args, CheckRequest)
    report = on_memory(args, lambda memory: check(memory, request))
    lines = []
    for repair in report["repaired"][: request.limit]:
        lines.append(f"{'fixed':<{_LABEL_WIDTH}}{repair['path']}: {repair['repair']}")
    for finding in report["findings"]:
        lines += _finding_lines(finding)
    left_out = _left_out_of_interest(report, request)
    if left_out:
        counts = ", ".join(f"{count} {rule}" for rule, count in left_out.items())
        lines.append(f"Not shown: {counts}. For one rule: {okf_command('check', '--rule', 'RULE')}")
    total = len(report["findings"]) + sum(left_out.values())
    lines.append(_summary_line(report, request, total))
    return Reply(report, "\n".join(lines), status=int(not report["passed"]))


def _left_out_of_interest(report: CheckReport, request: CheckRequest) -> dict[str, int]:
    """Whoever asks for one rule hears of no other, but for errors, which fail the check."""
    counts = {}
    for rule, count in report["left_out"].items():
        if request.rule in ("", rule) or CHECK_RULES[rule].severity == "error":
            counts[rule] = count
    return counts


def _finding_lines(finding: ShownFinding) -> list[str]:
    label = finding["severity"].ljust(_LABEL_WIDTH)
    lines = [
        f"{label}{finding['file']}:{finding['line']} [{finding['id']}]",
        f"{_INDENT}{one_line(finding['message'])}",
    ]
    if finding["fix"] not in finding["message"]:
        lines.append(f"{_INDENT}Fix: {one_line(finding['fix'])}")
    return lines


def _summary_line(report: CheckReport, request: CheckRequest, total: int) -> str:
    counts = f"{report['concept_count']} concept(s), {total} finding(s)"
    if request.fix:
        counts += f", {len(report['repaired'])} repaired"
    if report["passed"]:
        return f"{counts}. No errors."
    return f"{counts}. Failed."
