"""`okf graph`: print what depends on a concept or a path, the statistics, or a diagram."""

from okf_memory.cli.open_memory import on_memory, shift_lone_bundle
from okf_memory.cli.parser import Arguments, Parser, Reply
from okf_memory.cli.request_flags import add_request_flags, request_from
from okf_memory.errors import Refusal
from okf_memory.format.text import first_few, one_line
from okf_memory.graph.diagrams import as_dot, as_mermaid
from okf_memory.graph.questions import Answer, answer_question, whole_graph
from okf_memory.graph.statistics import Statistics, statistics
from okf_memory.graph.subgraph import ExplainedEdge, Node, cut_notices, short_title
from okf_memory.requests.reports import GraphRequest

_DIAGRAMS = {"mermaid": as_mermaid, "dot": as_dot}
# Mermaid refuses a diagram that is too large.
_MOST_MERMAID_EDGES = 500
_MOST_NAMED_IN_ROW = 10
_LABEL_WIDTH = 13


def add_arguments(parser: Parser) -> None:
    add_request_flags(parser, GraphRequest)
    parser.add_bundle()
    parser.add_argument("--format", choices=["text", *_DIAGRAMS], default="text")
    for name in _DIAGRAMS:
        parser.add_argument(
            f"--{name}",
            action="store_const",
            const=name,
            dest="format",
            help=f"the same as --format {name}",
        )


def run(args: Arguments) -> Reply:
    shift_lone_bundle(args, "subject")
    if args.subject:
        return _answer_question(args)
    if args.format in _DIAGRAMS:
        return _draw_whole_graph(args)
    _refuse_question_flags(args, allowed=())
    counts = on_memory(args, statistics)
    return Reply(counts, _statistics_text(counts))


def _answer_question(args: Arguments) -> Reply:
    question = request_from(args, GraphRequest)
    result = on_memory(args, lambda memory: answer_question(memory, question))
    if args.format in _DIAGRAMS:
        draw = _DIAGRAMS[args.format]
        return Reply(result, draw(result))
    return Reply(result, _answer_text(result))


def _draw_whole_graph(args: Arguments) -> Reply:
    _refuse_question_flags(args, allowed=("rel", "limit"))
    limit = args.limit
    if limit is None and args.format == "mermaid":
        limit = _MOST_MERMAID_EDGES
    subgraph = on_memory(args, lambda memory: whole_graph(memory, args.rel or "", limit))
    draw = _DIAGRAMS[args.format]
    return Reply(subgraph, draw(subgraph))


def _refuse_question_flags(args: Arguments, allowed: tuple[str, ...]) -> None:
    """With no subject, refuse a flag that would be ignored."""
    for name in sorted(GraphRequest._fields):
        if name == "subject" or name in allowed:
            continue
        if getattr(args, name) is not None:
            raise Refusal(f"--{name} narrows a question. Name a concept or a path to ask about.")


def _answer_text(result: Answer) -> str:
    """The edges under headings such as "? depends_on decisions/ledger", whose "?" they fill."""
    subject = result["subject"]
    nodes = {node["id"]: node for node in result["nodes"]}
    lines_by_heading: dict[str, list[str]] = {}
    for edge in result["edges"]:
        if edge["target"] == subject:
            heading = f"? {edge['rel']} {subject}"
            other_end = nodes[edge["source"]]
        else:
            heading = f"{subject} {edge['rel']} ?"
            other_end = nodes[edge["target"]]
        group = lines_by_heading.setdefault(one_line(heading), [])
        group.append(_node_line(other_end, subject))
        if edge["derived"]:
            group.append(_derivation_line(edge))

    lines = [_subject_line(result)]
    for heading, group in lines_by_heading.items():
        lines.append(heading)
        lines += group
    if not result["edges"]:
        lines.append("No edges match.")
    return "\n".join(lines + cut_notices(result))


def _subject_line(result: Answer) -> str:
    """A line such as "bugs/rounding (Bug, so also Task)"."""
    line = result["subject"]
    if types := ", so also ".join(known["type"] for known in result["types"]):
        line += f" ({types})"
    return one_line(line)


def _node_line(node: Node, subject: str) -> str:
    line = f"  {one_line(node['id'])}"
    if node["kind"] != "context":
        line += f" [{node['kind']}]"
    line += f": {short_title(node)}"
    if node["id"] == subject:
        line += " (itself, in a cycle)"
    return line


def _derivation_line(edge: ExplainedEdge) -> str:
    """Why a derived edge holds: "as a -depends_on-> b <-has_part- c", and then the axioms."""
    here = edge["source"]
    chain = here
    for link in edge["chain"]:
        if link["source"] == here:
            here = link["target"]
            chain += f" -{link['rel']}-> {here}"
        else:
            here = link["source"]
            chain += f" <-{link['rel']}- {here}"
    line = f"    as {one_line(chain)}"
    if edge["axioms"]:
        line += f" ({'; '.join(edge['axioms'])})"
    return line


def _statistics_text(counts: Statistics) -> str:
    lines = [
        f"{counts['concept_count']:,} concept(s), {counts['deprecated_count']:,} deprecated, "
        f"{counts['link_count']:,} link(s)"
    ]
    rows = {
        "Types": _names_with_counts(counts["by_type"]),
        "Governance": _names_with_counts(counts["by_governance"]),
        "Relations": _names_with_counts(counts["by_relation"]),
        "Tags": _names_with_counts(counts["by_tag"]),
        "Most linked": _names_with_counts(counts["top_linked"]),
        "Orphans": counts["orphans"],
    }
    for label, items in rows.items():
        if listed := one_line(first_few(items, _MOST_NAMED_IN_ROW)):
            lines.append(f"{label}:".ljust(_LABEL_WIDTH) + listed)
    return "\n".join(lines)


def _names_with_counts(counts: dict[str, int]) -> list[str]:
    return [f"{name} {count:,}" for name, count in counts.items()]
