import sys

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.concept import as_text
from okf_memory.format.text import one_line
from okf_memory.graph.neighbourhood import neighbourhood_lines
from okf_memory.graph.ontology import RELATED
from okf_memory.recall.show import show
from okf_memory.recall.summary import freshness_text, trust_text
from okf_memory.requests.lookups import ShowRequest
from okf_memory.specs.progress_claims import EVIDENCE_KEY


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, ShowRequest)
    parser.add_bundle()
    parser.add_argument("--raw", action="store_true", help="print the file as it is")


def run(args: Arguments) -> Reply:
    request = request_from(args, ShowRequest)
    concept = on_memory(args, lambda memory: show(memory, request))
    if args.raw and not args.json:
        sys.stdout.write(concept["raw_content"])
        return Reply(None, "")
    generated = concept.get("generated")
    if isinstance(generated, dict):
        generated = f"{generated.get('at', '?')} by {generated.get('by', '?')}"
    rows = {
        "ID": concept["id"],
        "Type": concept["type"],
        "Title": concept["title"],
        "Description": concept["description"],
        "Tags": concept.get("tags"),
        "Generated": generated,
        "Status": concept.get("status") != "stable" and concept.get("status"),
        "Progress": concept.get("work", {}).get("state"),
        "Evidence": concept.get("extra", {}).get(EVIDENCE_KEY),
        "Use instead": concept.get("successor"),
        "Governance": concept["governance"] != "context" and concept["governance"],
        "Code refs": concept.get("code_refs"),
        "Trust Tier": trust_text(concept),
        "Freshness": freshness_text(concept),
        "Hash": concept["hash"],
        "Inbound": _linked(concept.get("backlinks", []), "source"),
        "Outbound": _linked(concept.get("links", []), "target"),
        "Warning": concept.get("parse_warnings"),
    }
    head = [
        f"{label + ':':<13}{one_line(as_text(value))}" for label, value in rows.items() if value
    ]
    near = ["", "--- Neighbourhood ---", *neighbourhood_lines(concept)] if args.depth else []
    return Reply(concept, "\n".join([*head, *near, "", "--- Body ---", concept["body"]]).rstrip())


def _linked(links: list[dict[str, str]], end: str) -> list[str]:
    relations: dict[str, list[str]] = {}
    for link in sorted(links, key=lambda link: link[end]):
        relations.setdefault(link[end], []).extend({link["rel"]} - {RELATED})
    return [f"{other} ({', '.join(rels)})" if rels else other for other, rels in relations.items()]
