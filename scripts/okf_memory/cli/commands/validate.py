from okf_memory.audit.validate import validate
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line


def add_arguments(parser: Parser) -> None:
    parser.add_bundle()
    parser.add_argument(
        "--strict", action="store_true", help="fail on orphans, broken links and old fields"
    )
    parser.add_argument(
        "--drift", "--drift-git", action="store_true", help="warn of code and index drift"
    )
    parser.add_argument("--stale", action="store_true", help="fail on concepts past stale_after")
    parser.add_argument("--stale-within", metavar="30d", help="or that will be by then")


def run(args: Arguments) -> Reply:
    options = {name: getattr(args, name) for name in ("strict", "drift", "stale", "stale_within")}
    report = on_memory(args, lambda memory: validate(memory, **options))
    gates, warnings = report["gate_findings"], report["warnings"]
    if not args.strict:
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
        f"{report['stale_count']} stale{' [--strict]' if args.strict else ''}. {verdict}"
    )
    return Reply(report, "\n".join(lines), int(not report["gate_passed"]))
