"""`okf show`: print one concept in full."""

import sys

from okf_memory.cli.open_memory import on_memory
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.format.concept import as_text
from okf_memory.format.text import one_line
from okf_memory.graph.neighbourhood import Neighbour
from okf_memory.graph.ontology import RELATED
from okf_memory.recall.show import ShownConcept, show
from okf_memory.recall.summary import freshness_label, freshness_text, trust_text
from okf_memory.requests.lookups import ShowRequest
from okf_memory.specs.progress_claims import EVIDENCE_KEY

_LABEL_WIDTH = 13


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
    return Reply(concept, _concept_text(concept))


def _concept_text(concept: ShownConcept) -> str:
    lines = []
    for label, value in _header_rows(concept):
        if value:
            lines.append(f"{label}:".ljust(_LABEL_WIDTH) + one_line(as_text(value)))
    if "neighborhood" in concept:
        lines += ["", "--- Neighbourhood ---"]
        lines += _neighbourhood_lines(concept["neighborhood"], concept["truncated"])
    lines += ["", "--- Body ---", concept["body"]]
    return "\n".join(lines).rstrip()


def _header_rows(concept: ShownConcept) -> list[tuple[str, object]]:
    """Each label and its value, which may be empty. A default status or tier is left out."""
    rows: list[tuple[str, object]] = [
        ("ID", concept["id"]),
        ("Type", concept["type"]),
        ("Title", concept["title"]),
        ("Description", concept["description"]),
        ("Tags", concept.get("tags")),
        ("Generated", _authorship_of(concept)),
    ]
    if concept.get("status") != "stable":
        rows.append(("Status", concept.get("status")))
    if "work" in concept:
        rows.append(("Progress", concept["work"]["state"]))
    if "extra" in concept:
        rows.append(("Evidence", concept["extra"].get(EVIDENCE_KEY)))
    rows.append(("Use instead", concept.get("successor")))
    if concept["governance"] != "context":
        rows.append(("Governance", concept["governance"]))
    inbound = [(link["source"], link["rel"]) for link in concept.get("backlinks", [])]
    outbound = [(link["target"], link["rel"]) for link in concept.get("links", [])]
    rows.append(("Code refs", concept.get("code_refs")))
    rows += [("Check", check) for check in concept.get("checks", [])]
    rows += [
        ("Trust Tier", trust_text(concept)),
        ("Freshness", freshness_text(concept)),
        ("Dead refs", concept.get("dead_refs")),
        ("Hash", concept["hash"]),
        ("Inbound", _describe_links(inbound)),
        ("Outbound", _describe_links(outbound)),
        ("Warning", concept.get("parse_warnings")),
    ]
    return rows


def _authorship_of(concept: ShownConcept) -> object:
    """The text "TIME by ACTOR", or whatever else the frontmatter has for `generated`."""
    authorship = concept.get("generated")
    if isinstance(authorship, dict):
        return f"{authorship.get('at', '?')} by {authorship.get('by', '?')}"
    return authorship


def _describe_links(links: list[tuple[str, str]]) -> list[str]:
    """From pairs of address and relation, each address once: "a", or "b (depends_on, part_of)"."""
    typed_relations: dict[str, list[str]] = {}
    for address, relation in sorted(links):
        relations = typed_relations.setdefault(address, [])
        if relation != RELATED:
            relations.append(relation)
    descriptions = []
    for address, relations in typed_relations.items():
        if relations:
            descriptions.append(f"{address} ({', '.join(relations)})")
        else:
            descriptions.append(address)
    return descriptions


def _neighbourhood_lines(neighbours: list[Neighbour], truncated: bool) -> list[str]:
    lines = [_neighbour_line(neighbour) for neighbour in neighbours]
    if truncated:
        lines.append("Cut short at the size budget. Show one of these to go on.")
    return lines or ["It has no links."]


def _neighbour_line(neighbour: Neighbour) -> str:
    """A line such as "specs/refunds -depends_on-> decisions/ledger [hold]: Append-only"."""
    words = []
    if neighbour["depth"] > 1:
        words.append(neighbour["via"])
    if neighbour["direction"] == "out":
        words.append(f"-{neighbour['rel']}->")
    else:
        words.append(f"<-{neighbour['rel']}-")
    words.append(neighbour["concept_id"])
    if labels := _notable_labels(neighbour):
        words.append(f"[{', '.join(labels)}]")
    gist = neighbour["description"] or neighbour["title"]
    return one_line(f"{' '.join(words)}: {gist}")


def _notable_labels(neighbour: Neighbour) -> list[str]:
    labels: list[str] = []
    if neighbour["governance"] != "context":
        labels.append(neighbour["governance"])
    if neighbour["freshness"] != "unknown":
        labels.append(freshness_label(neighbour["freshness"], is_suspect=neighbour["suspect"]))
    if "status" in neighbour:
        labels.append(neighbour["status"])
    return labels
