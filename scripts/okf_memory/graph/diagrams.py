"""A subgraph in the diagram languages Mermaid and DOT. Derived edges are dashed."""

import re
from typing import NamedTuple

from okf_memory.format.text import one_line
from okf_memory.graph.ontology import RELATED
from okf_memory.graph.subgraph import Subgraph, cut_notices, short_title

_COLOURS = {"hold": "#d1342f", "constraint": "#c77700"}
# Mermaid reads labels as Markdown, so what would open a list or emphasis is escaped too.
_SPECIAL_IN_MERMAID = (
    r"[^\w ,./()'-]"  # anything but words and harmless punctuation
    r"|^-"  # "- item"
    r"|^\d(?=\d*[.)] )"  # the first digit of "12. item"
    r"|\b_"  # "_emphasis_"
)


class _Arrow(NamedTuple):
    source: str
    relation: str
    target: str
    derived: bool


def as_mermaid(subgraph: Subgraph) -> str:
    names = _node_names(subgraph)
    lines = ["flowchart LR"]
    for node in subgraph["nodes"]:
        line = f"{names[node['id']]}[{_quote_for_mermaid(short_title(node))}]"
        if node["kind"] in _COLOURS:
            line += f":::{node['kind']}"
        lines.append(line)
    for arrow in _arrows_of(subgraph):
        shaft = "-.->" if arrow.derived else "-->"
        if arrow.relation != RELATED:
            shaft += f"|{_quote_for_mermaid(arrow.relation)}|"
        lines.append(f"{names[arrow.source]} {shaft} {names[arrow.target]}")
    for kind, colour in _COLOURS.items():
        lines.append(f"classDef {kind} stroke:{colour},stroke-width:2px")
    lines += [f"%% {notice}" for notice in cut_notices(subgraph)]
    return "\n  ".join(lines)


def as_dot(subgraph: Subgraph) -> str:
    names = _node_names(subgraph)
    lines = ["digraph okf {", "rankdir=LR;", "node [shape=box, style=rounded];"]
    for node in subgraph["nodes"]:
        attributes = f"label={_quote_for_dot(short_title(node))}"
        attributes += f", tooltip={_quote_for_dot(node['id'])}"
        if node["kind"] in _COLOURS:
            attributes += f', color="{_COLOURS[node["kind"]]}"'
        lines.append(f"{names[node['id']]} [{attributes}];")
    for arrow in _arrows_of(subgraph):
        label = "" if arrow.relation == RELATED else arrow.relation
        attributes = f"label={_quote_for_dot(label)}"
        if arrow.derived:
            attributes += ", style=dashed"
        lines.append(f"{names[arrow.source]} -> {names[arrow.target]} [{attributes}];")
    lines += [f"// {notice}" for notice in cut_notices(subgraph)]
    return "\n  ".join(lines) + "\n}"


def _quote_for_mermaid(text: str) -> str:
    """`text` in quotes, with each special character as its number: `<` becomes `#60;`."""
    escaped = re.sub(_SPECIAL_IN_MERMAID, lambda match: f"#{ord(match.group())};", text or " ")
    return f'"{escaped}"'


def _quote_for_dot(text: str) -> str:
    escaped = one_line(text).replace("&", "&amp;")
    escaped = escaped.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


def _node_names(subgraph: Subgraph) -> dict[str, str]:
    """A name for each node that needs no quoting, by the node's id: n0, n1 and so on."""
    return {node["id"]: f"n{number}" for number, node in enumerate(subgraph["nodes"])}


def _arrows_of(subgraph: Subgraph) -> list[_Arrow]:
    """Each edge once, along with the written links that the derived ones rest on."""
    arrows = []
    for edge in subgraph["edges"]:
        for link in edge.get("chain", []):
            arrows.append(_Arrow(link["source"], link["rel"], link["target"], derived=False))
        arrows.append(_Arrow(edge["source"], edge["rel"], edge["target"], edge["derived"]))
    return list(dict.fromkeys(arrows))
