"""`okf import`: bring existing notes in, or prove that a slimmed file loses nothing."""

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import first_few, one_line
from okf_memory.importing.importer import ImportReport, import_source
from okf_memory.importing.scope_import import ConceptReport
from okf_memory.importing.slimming import SlimmingProof, check_slimming
from okf_memory.locations import okf_command
from okf_memory.requests.imports import ImportRequest
from okf_memory.write.batch import AWAITS_FOLD

_MOST_LINES = 40  # in each list
_MOST_FILES_IN_WARNING = 3
_LOST_LINE_WIDTH = 120


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, ImportRequest)
    parser.add_bundle()
    parser.add_argument(
        "--slimmed",
        metavar="FILE",
        help="write nothing; check that each line of SOURCE that FILE drops is in a concept",
    )


def run(args: Arguments) -> Reply:
    request = request_from(args, ImportRequest)
    if args.slimmed:
        proof = on_memory(args, lambda memory: check_slimming(memory, request.source, args.slimmed))
        status = 1 if proof["lost_lines"] else 0
        return Reply(proof, _proof_text(proof, request.source), status)
    report = on_memory(args, lambda memory: import_source(memory, request))
    return Reply(report, _report_text(report, request, args.bundle))


def _report_text(report: ImportReport, request: ImportRequest, bundle: str | None) -> str:
    lines = []
    if request.dry_run:
        lines.append("What an import would do:")
    lines += _detail_lines(report)
    lines += _total_lines(report, request.source)
    differing = [concept for concept in report["concepts"] if concept["differs"]]
    if differing:
        command = _overwrite_command(request, bundle, differing[0]["concept_id"])
        lines.append(f"To discard a kept concept's text for the source's: {command}")
    if request.dry_run:
        lines.append("Dry run: nothing was written.")
    elif report["pending"]:
        lines.append(AWAITS_FOLD)
    return "\n".join(lines)


def _detail_lines(report: ImportReport) -> list[str]:
    """The lists of concepts, skipped files, warnings and redacted secrets."""
    concepts = [concept for concept in report["concepts"] if concept["outcome"] != "unchanged"]
    # Those that differ from their source need a decision, so they come first.
    concepts.sort(key=lambda concept: not concept["differs"])
    outcomes = [_concept_line(concept) for concept in concepts]
    skipped = [f"skipped  {reason}" for reason in report["skipped"]]
    secrets = [
        f"redacted {secret['file']}:{secret['line']}: {secret['kind']}"
        for secret in report["secrets"]
    ]
    lines = []
    for listing in (outcomes, skipped, _warning_lines(report), secrets):
        lines += _shorten_list(listing)
    return lines


def _warning_lines(report: ImportReport) -> list[str]:
    """A line for each message, with the files that it is about."""
    files_by_message: dict[str, list[str]] = {}
    for warning in report["warnings"]:
        files_by_message.setdefault(warning["message"], []).append(warning["file"])
    return [
        f"warning  {first_few(files, _MOST_FILES_IN_WARNING)}: {message}."
        for message, files in files_by_message.items()
    ]


def _concept_line(concept: ConceptReport) -> str:
    line = f"{concept['outcome']:<8} {concept['concept_id']}"
    if concept["reason"]:
        line += f": {concept['reason']}"
    return line


def _shorten_list(lines: list[str]) -> list[str]:
    """The first lines, made safe to print, and then a count of the rest."""
    shown = []
    for line in lines[:_MOST_LINES]:
        if not line.isprintable():
            line = one_line(line)
        shown.append(line)
    if len(lines) > _MOST_LINES:
        shown.append(f"… and {len(lines) - _MOST_LINES:,} more (--json lists all)")
    return shown


def _total_lines(report: ImportReport, source: str) -> list[str]:
    counts = [f"{count:,} {outcome}" for outcome, count in report["counts"].items() if count]
    summary = ", ".join(counts) or "it has no text that the bundle lacks"
    lines = [f"{source}: {summary}."]
    if report["other_files"]:
        lines.append(f"{report['other_files']:,} other file(s) are not Markdown, and stay behind.")
    personal = sum(concept["concept_id"].startswith("user:") for concept in report["concepts"])
    if personal:
        lines.append(f"{personal:,} of them are in the user scope, which is never committed.")
    return lines


def _overwrite_command(request: ImportRequest, bundle: str | None, concept_id: str) -> str:
    """The command that repeats this import, and overwrites one concept."""
    words = [request.source]
    if request.kind:
        words += ["--as", request.kind]
    if request.scope:
        words += ["--scope", request.scope]
    if bundle:
        words += ["--bundle", bundle]
    return okf_command("import", *words, "--overwrite", concept_id)


def _proof_text(proof: SlimmingProof, source: str) -> str:
    lost_lines = proof["lost_lines"]
    removed = proof["removed_lines"]
    lines = []
    for lost in lost_lines:
        lines.append(f"{source}:{lost['line']}: {one_line(lost['text'], _LOST_LINE_WIDTH)}")
    lines.append(
        f"Tokens: about {proof['tokens_before']:,} before, {proof['tokens_after']:,} after."
    )
    if lost_lines:
        lines.append(
            f"{len(lost_lines):,} of {removed:,} removed line(s) are in no concept. "
            f"Keep them, or bring them in first: {okf_command('import', source)}"
        )
    else:
        lines.append(f"All {removed:,} removed line(s) are in concepts.")
    return "\n".join(lines)
