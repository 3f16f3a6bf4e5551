"""`okf search`: find concepts, and print a few lines about each."""

from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.locations import display_path
from okf_memory.recall.summary import freshness_text, trust_text
from okf_memory.requests.lookups import SearchRequest
from okf_memory.search.hits import SearchHit
from okf_memory.search.query import search
from okf_memory.store.memory import Memory

_QUERY_WIDTH = 200
_KIND_WIDTH = 60
_DESCRIPTION_WIDTH = 300


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, SearchRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    if args.for_path or args.filter or args.stale_within:
        shift_lone_bundle(args, "query")
    request = request_from(args, SearchRequest)
    return on_memory(args, lambda memory: _answer(memory, request, args.json))


def _answer(memory: Memory, request: SearchRequest, as_json: bool) -> Reply:
    hits = search(memory, request, with_links=as_json)  # The text does not show them.
    if not hits:
        return Reply([], f"No matching concepts found for {_subject_of(request)}")
    paragraphs = [_heading(memory, request, hits)]
    for number, hit in enumerate(hits, start=1):
        paragraphs.append(_hit_text(number, hit))
    return Reply(hits, "\n\n".join(paragraphs), is_redacted=True)


def _subject_of(request: SearchRequest) -> str:
    if request.for_path:
        return f"path '{request.for_path}'"
    asked = request.query or request.filter or f"stale within {request.stale_within}"
    return f"query '{one_line(asked, _QUERY_WIDTH)}'"


def _heading(memory: Memory, request: SearchRequest, hits: list[SearchHit]) -> str:
    heading = f"Found {len(hits)} matching concept(s)"
    if request.for_path:
        heading += f" governing '{request.for_path}'"
    return f"{heading} in '{_first_bundle_label(memory, request.scope, hits)}':"


def _first_bundle_label(memory: Memory, scope: str, hits: list[SearchHit]) -> str:
    has_project = memory.project_if_any() or any(hit["scope"] == "project" for hit in hits)
    if scope in ("all", "project") and has_project:
        return memory.label
    return display_path(memory.bundles(scope)[0].path)


def _hit_text(number: int, hit: SearchHit) -> str:
    tier = f"[{hit['governance']}]"
    address = one_line(hit["concept_id"])
    lines = [
        f"{number:2}. {tier:<12} [{hit['score']:.2f}] {address} ({_kind_of(hit)})",
        one_line(hit["description"] or hit["title"], _DESCRIPTION_WIDTH),
        " | ".join(_labels_of(hit)),
    ]
    if "checks" in hit and hit["governance"] != "context":
        from okf_memory.format.checks import checks_text  # few concepts have any

        lines.append(f"Checked: {one_line(checks_text(hit['checks']), _DESCRIPTION_WIDTH)}")
    if "snippet" in hit:
        lines.append(f"> {hit['snippet']}")
    for warning in hit.get("parse_warnings", []):
        lines.append(f"Warning: {warning}")
    return "\n    ".join(lines)


def _kind_of(hit: SearchHit) -> str:
    """The type, with the status unless it is stable: "Decision" or "Decision, draft"."""
    kind = hit["type"]
    if hit.get("status") in ("draft", "deprecated"):
        kind += f", {hit['status']}"
    return one_line(kind, _KIND_WIDTH)


def _labels_of(hit: SearchHit) -> list[str]:
    matched_on = ", ".join(hit["matched_on"]) or "filter"
    labels = [
        f"Matches: {matched_on}",
        f"Trust: {trust_text(hit)}",
        f"Freshness: {freshness_text(hit)}",
    ]
    if "approximate" in hit:
        labels.append(f"Approximate: {', '.join(hit['approximate'])}")
    if "superseded_from" in hit:
        labels.append(f"Supersedes: {hit['superseded_from']}")
    return labels
