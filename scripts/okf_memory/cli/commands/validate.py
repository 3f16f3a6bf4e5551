from okf_memory.audit.validate import validate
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
    gates, warnings = report["gate_findings"], report["warnings"]
    if not request.strict:
        gates, warnings = [], gates + warnings
    groups = {"warn ": warnings, "gate ": gates, "error": report["errors"]}
    lines = [f"{prefix} {one_line(text)}" for prefix, texts in groups.items() for text in texts]
    if report["gate_passed"]:
        verdict = "Conformant."
    elif report["is_conformant"]:
        verdict = "Conformant, but the producer gate failed."
    else:
        verdict = "NOT conformant."
    declared = f"v{report['declared_version']}" if "declared_version" in report else "no version"
    lines.append(
        f'OKF v0.2 check of "{report["bundle_path"]}" ({declared}): '
        f"{report['concept_count']} concept(s), {len(report['errors'])} error(s), "
        f"{len(gates)} gate finding(s), {len(warnings)} warning(s); "
        f"{len(report['broken_links'])} broken link(s), {len(report['orphans'])} orphan(s), "
        f"{report['stale_count']} stale{' [--strict]' if request.strict else ''}. {verdict}"
    )
    return Reply(report, "\n".join(lines), int(not report["gate_passed"]))
