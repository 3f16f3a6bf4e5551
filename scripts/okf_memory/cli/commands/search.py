from typing import Any

from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.text import one_line
from okf_memory.locations import display_path
from okf_memory.recall.summary import freshness_text, trust_text
from okf_memory.requests.lookups import SearchRequest
from okf_memory.search.query import search
from okf_memory.store.memory import Memory


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, SearchRequest)
    parser.add_bundle()


def run(args: Arguments) -> Reply:
    if args.for_path or args.filter or args.stale_within:
        shift_lone_bundle(args, "query")
    query = request_from(args, SearchRequest)

    def find(memory: Memory) -> tuple[list[dict[str, Any]], str]:
        hits = search(memory, query)
        first = memory.project_if_any() if query.scope == "all" else None
        return hits, display_path((first or memory.bundles(query.scope)[0]).path) if hits else ""

    hits, label = on_memory(args, find)
    if not hits:
        asked = one_line(query.query or query.filter or f"stale within {query.stale_within}", 200)
        subject = f"path '{query.for_path}'" if query.for_path else f"query '{asked}'"
        return Reply([], f"No matching concepts found for {subject}")
    governing = f" governing '{query.for_path}'" if query.for_path else ""
    heading = f"Found {len(hits)} matching concept(s){governing} in '{label}':"
    return Reply(
        hits, "\n\n".join([heading, *(_hit_text(n, hit) for n, hit in enumerate(hits, 1))])
    )


def _hit_text(number: int, hit: dict[str, Any]) -> str:
    tier, status = f"[{hit['governance']}]", hit.get("status", "stable")
    kind = one_line(hit["type"] + (f", {status}" if status in ("draft", "deprecated") else ""), 60)
    labels = [
        f"Matches: {', '.join(hit['matched_on']) or 'filter'}",
        f"Trust: {trust_text(hit)}",
        f"Freshness: {freshness_text(hit)}",
    ]
    labels += [f"Approximate: {', '.join(hit['approximate'])}"] if "approximate" in hit else []
    labels += [f"Supersedes: {hit['superseded_from']}"] if "superseded_from" in hit else []
    lines = [
        f"{number:2}. {tier:<12} [{hit['score']:.2f}] {one_line(hit['concept_id'])} ({kind})",
        one_line(hit["description"] or hit["title"], 300),
        " | ".join(labels),
        *([f"> {hit['snippet']}"] if "snippet" in hit else []),
        *(f"Warning: {warning}" for warning in hit.get("parse_warnings", ())),
    ]
    return "\n    ".join(lines)
