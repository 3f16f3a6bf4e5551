from typing import Any

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line
from okf_memory.importing.discover import KINDS
from okf_memory.importing.importer import SCOPES, import_source
from okf_memory.importing.slimming import check_slimming
from okf_memory.locations import okf_command
from okf_memory.write.batch import AWAITS_FOLD
from okf_memory.write.transaction import Author

_MOST_LINES = 40


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a file or folder; the repository root for its README and manifests; or auto-memory",
    )
    parser.add_bundle()
    parser.add_argument("--as", dest="kind", choices=KINDS, help="default: told from each file")
    parser.add_argument("--scope", choices=SCOPES, help="personal notes never go to the project")
    parser.add_argument(
        "--overwrite",
        metavar="ID",
        action="append",
        default=[],
        help="give this kept concept its source's text (repeatable)",
    )
    parser.add_argument("--actor", default="process:okf-import", help="who is writing")
    parser.add_argument("--dry-run", action="store_true", help="list the changes and write nothing")
    parser.add_argument(
        "--slimmed",
        metavar="FILE",
        help="write nothing; check that each line of SOURCE that FILE drops is in a concept",
    )


def run(args: Arguments) -> Reply:
    if args.slimmed:
        proof = on_memory(args, lambda memory: check_slimming(memory, args.source, args.slimmed))
        return Reply(proof, _proof_text(args, proof), int(bool(proof["lost_lines"])))
    options = {name: getattr(args, name) for name in ("kind", "scope", "overwrite", "dry_run")}
    author = Author(args.actor)
    report = on_memory(args, lambda memory: import_source(memory, args.source, author, **options))
    return Reply(report, _report_text(args, report))


def _report_text(args: Arguments, report: dict[str, Any]) -> str:
    concepts = sorted(report["concepts"], key=lambda concept: not concept["differs"])
    lines = _some(
        [
            f"{c['outcome']:<8} {c['concept_id']}" + (f": {c['reason']}" if c["reason"] else "")
            for c in concepts
            if c["outcome"] != "unchanged"
        ]
    )
    lines += _some([f"skipped  {reason}" for reason in report["skipped"]])
    lines += _some([f"redacted {s['file']}:{s['line']}: {s['kind']}" for s in report["secrets"]])
    counts = ", ".join(f"{count:,} {name}" for name, count in report["counts"].items() if count)
    lines.append(f"{args.source}: {counts or 'it has no text that the bundle lacks'}.")
    if report["other_files"]:
        lines.append(f"{report['other_files']:,} other file(s) are not Markdown, and stay behind.")
    if personal := sum(c["concept_id"].startswith("user:") for c in concepts):
        lines.append(f"{personal:,} of them are in the user scope, which is never committed.")
    if concepts and concepts[0]["differs"]:
        flags = {"--as": args.kind, "--scope": args.scope, "--bundle": args.bundle}
        same = [word for flag, value in flags.items() if value for word in (flag, value)]
        command = okf_command(
            "import", args.source, *same, "--overwrite", concepts[0]["concept_id"]
        )
        lines.append(f"To discard a kept concept's text for the source's: {command}")
    if args.dry_run or report["pending"]:
        lines.append("Dry run: nothing was written." if args.dry_run else AWAITS_FOLD)
    if args.dry_run:
        lines.insert(0, "What an import would do:")
    return "\n".join(lines)


def _proof_text(args: Arguments, proof: dict[str, Any]) -> str:
    lost, removed = proof["lost_lines"], proof["removed_lines"]
    lines = [f"{args.source}:{line['line']}: {one_line(line['text'], 120)}" for line in lost]
    lines.append(
        f"Tokens: about {proof['tokens_before']:,} before, {proof['tokens_after']:,} after."
    )
    if lost:
        lines.append(
            f"{len(lost):,} of {removed:,} removed line(s) are in no concept. "
            f"Keep them, or bring them in first: {okf_command('import', args.source)}"
        )
    else:
        lines.append(f"All {removed:,} removed line(s) are in concepts.")
    return "\n".join(lines)


def _some(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LINES
    printable = [line if line.isprintable() else one_line(line) for line in lines[:_MOST_LINES]]
    return [*printable, f"… and {more:,} more (--json lists all)"] if more > 0 else printable
