"""`okf review`: what memory says about a change, as text for a terminal or a job summary."""

from okf_memory.audit.review import Item, ReviewReport, review
from okf_memory.cli.annotations import inert_in_log
from okf_memory.cli.commands.guard import describe_place
from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.output import print_warning
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.requests.audits import ReviewRequest

_LABEL_WIDTH = len("constraint ")


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, ReviewRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    request = request_from(args, ReviewRequest)
    report = on_memory(args, lambda memory: review(memory, request))
    for warning in report["warnings"]:
        print_warning(inert_in_log(one_line(warning)))
    # Each line starts with our own words, so no text of a user's can be a workflow's command.
    return Reply(report, inert_in_log("\n".join(_report_lines(report))))


def _report_lines(report: ReviewReport) -> list[str]:
    opening = f"{report['changed_files']:,} file(s) changed since {one_line(report['base'])}"
    if not report["items"]:
        return [f"{opening}. No rule, decision or concept is affected."]
    lines = [f"{opening}."]
    for kind, count in report["counts"].items():
        listed = [item for item in report["items"] if item["kind"] == kind]
        for item in listed:
            lines += _item_lines(item)
        if count > len(listed):
            lines.append(_labelled(kind, f"and {count - len(listed):,} more; raise --limit"))
    if not report["passed"]:
        lines.append("guard will fail this change, unless it is mended or a person approves it.")
    if "advice" in report["counts"]:
        lines.append("Advice comes from checks that this change adds, and fails nothing.")
    if "suspect" in report["counts"]:
        lines.append("Read each suspect concept against the change, then update or confirm it.")
    return lines


def _item_lines(item: Item) -> list[str]:
    headline = f"{item['concept_id']}: {item['description'] or item['what']}"
    lines = [_labelled(item["kind"], headline)]
    if item["places"]:
        lines += [_labelled("", describe_place(place)) for place in item["places"]]
        if unlisted := item["place_count"] - len(item["places"]):
            lines.append(_labelled("", f"and {unlisted:,} more"))
    elif item["kind"] == "suspect":
        lines.append(_labelled("", f"Why: {item['what']}"))
    elif item["files"]:
        files = ", ".join(item["files"])
        if unlisted := item["file_count"] - len(item["files"]):
            files += f", and {unlisted:,} more"
        lines.append(_labelled("", f"This {item['what']}: {files}"))
    return lines


def _labelled(label: str, text: str) -> str:
    return label.ljust(_LABEL_WIDTH) + one_line(text)
