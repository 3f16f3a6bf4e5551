"""`okf scan`: print the repository's shape, and what it has to import, or its history's leads."""

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.format.text import one_line
from okf_memory.importing.leads import wording
from okf_memory.importing.leads.gather import gather_leads
from okf_memory.importing.offers import ImportOffer
from okf_memory.importing.scan import AgentFile, BundleFacts, FileCount, ScanReport, scan
from okf_memory.locations import okf_command

_COUNTED_NAME_WIDTH = 30
_FOLDER_NAME_WIDTH = 60


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--history", action="store_true", help="leads for concepts, from git")
    parser.add_argument("--since", metavar="REF", default="", help="only from later commits")
    parser.add_argument(
        "--new", action="store_true", help="only from commits that memory has not caught up with"
    )
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    if args.history or args.since or args.new:
        return _scan_history(args)
    report = on_memory(args, scan)
    return Reply(report, _report_text(report))


def _scan_history(args: Arguments) -> Reply:
    found = on_memory(args, lambda memory: gather_leads(memory, args.since, args.new))
    report = wording.fit(found)
    return Reply(report, wording.report_text(report))


def _report_text(report: ScanReport) -> str:
    folders = [_folder_text(folder) for folder in report["folders"]]
    manifests = [one_line(path) for path in report["manifests"]]
    docs = [_docs_text(place) for place in report["docs"]]
    agent_files = [_agent_file_text(file) for file in report["agent_files"]]
    offers = [_offer_text(offer) for offer in report["imports"]]
    omitted = report["omitted"]
    parts = [
        _headline(report),
        _indented_list("Folders", folders, omitted["folders"]),
        f"README: {report['readme'] or 'none'}",
        _inline_list("Manifests", manifests, omitted["manifests"]),
        _inline_list("Docs", docs, omitted["docs"]),
        _indented_list("Agent files", agent_files, omitted["agent_files"]),
        _bundle_text(report["bundle"]),
        _indented_list("Can be imported", offers, omitted["imports"]),
    ]
    return "\n".join(parts)


def _headline(report: ScanReport) -> str:
    """The first line, such as "shop: 12 file(s) (9 .py, 3 .md), not in git"."""
    count = f"{report['files']:,} file(s)"
    if not report["complete"]:
        count = f"over {count}"
    line = f"{one_line(report['root'])}: {count}{_counts_in_brackets(report['extensions'])}"
    if not report["in_git"]:
        line += ", not in git"
    return line


def _inline_list(title: str, items: list[str], omitted: int) -> str:
    if not items:
        return f"{title}: none"
    return f"{title}: " + ", ".join(_with_omitted_count(items, omitted))


def _indented_list(title: str, items: list[str], omitted: int) -> str:
    if not items:
        return f"{title}: none"
    lines = [f"  {item}" for item in _with_omitted_count(items, omitted)]
    return "\n".join([f"{title}:", *lines])


def _with_omitted_count(items: list[str], omitted: int) -> list[str]:
    if omitted:
        return [*items, f"… {omitted:,} more"]
    return items


def _counts_in_brackets(counts: dict[str, int]) -> str:
    """Text such as " (9 .py, 3 .md)", or "" if nothing was counted."""
    if not counts:
        return ""
    items = [f"{count:,} {one_line(name, _COUNTED_NAME_WIDTH)}" for name, count in counts.items()]
    return f" ({', '.join(items)})"


def _folder_text(folder: FileCount) -> str:
    *parents, name = folder["path"].split("/")
    indent = "  " * len(parents)
    return f"{indent}{one_line(name, _FOLDER_NAME_WIDTH)}/ {folder['files']:,}"


def _docs_text(place: FileCount) -> str:
    """A folder with the number of its documents, or one document's name."""
    path = one_line(place["path"])
    if place["path"].endswith("/"):
        return f"{path} {place['files']:,}"
    return path


def _agent_file_text(file: AgentFile) -> str:
    if "links_to" in file:
        return one_line(f"{file['path']}: a link to {file['links_to']}")
    return one_line(f"{file['path']}: {file['lines']:,} line(s), about {file['tokens']:,} tokens")


def _bundle_text(bundle: BundleFacts | None) -> str:
    if bundle is None:
        return f"Bundle: none. Create one: {okf_command('init')}"
    types = _counts_in_brackets(bundle["types"])
    return f"Bundle: {bundle['path']}, {bundle['concepts']:,} concept(s){types}"


def _offer_text(offer: ImportOffer) -> str:
    command = offer["command"]
    if not command.isprintable():
        command = one_line(command)
    text = f"{command}  # {offer['kind']}, {offer['files']:,} file(s)"
    if offer["imported"]:
        text += f", {offer['imported']:,} concept(s) imported"
    return text
