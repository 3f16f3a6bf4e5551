"""`okf validate`: conformance to OKF, as text for a terminal."""

from okf_memory.audit.validate import ValidateReport, validate
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.requests.audits import ValidateRequest


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, ValidateRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    request = request_from(args, ValidateRequest)
    report = on_memory(args, lambda memory: validate(memory, request))
    text = _report_text(report, request.strict)
    return Reply(report, text, status=int(not report["gate_passed"]))


def _report_text(report: ValidateReport, strict: bool) -> str:
    """A line for each finding, with the worst last, and then a summary."""
    errors = report["errors"]
    gates = report["gate_findings"]
    warnings = report["warnings"]
    # Without --strict, a gate finding is one more warning, unless it fails anyway.
    if not strict:
        failed = set(report.get("failed_gates", []))
        warnings = [message for message in gates if message not in failed] + warnings
        gates = [message for message in gates if message in failed]
    lines = [f"warn  {one_line(message)}" for message in warnings]
    lines += [f"gate  {one_line(message)}" for message in gates]
    lines += [f"error {one_line(message)}" for message in errors]

    counts = (
        f"{report['concept_count']} concept(s), {len(errors)} error(s), "
        f"{len(gates)} gate finding(s), {len(warnings)} warning(s); "
        f"{len(report['broken_links'])} broken link(s), {len(report['orphans'])} orphan(s), "
        f"{report['stale_count']} stale"
    )
    if "secret_count" in report:
        counts += f", {report['secret_count']} secret(s)"
    if strict:
        counts += " [--strict]"
    version = "no version"
    if "declared_version" in report:
        version = f"v{report['declared_version']}"
    heading = f'OKF v0.2 check of "{report["bundle_path"]}" ({version})'
    if "package_bundles" in report:
        heading += f" and {len(report['package_bundles'])} package bundle(s)"
    lines.append(f"{heading}: {counts}. {_verdict(report)}")
    return "\n".join(lines)


def _verdict(report: ValidateReport) -> str:
    if report["gate_passed"]:
        return "Conformant."
    if report["is_conformant"]:
        return "Conformant, but the producer gate failed."
    return "NOT conformant."
