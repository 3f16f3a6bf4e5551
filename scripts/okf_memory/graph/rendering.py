"""An answer from the graph as text, Mermaid or DOT."""

import re
from collections.abc import Iterator
from typing import Any

from okf_memory.format.text import first_few, one_line
from okf_memory.graph.ontology import RELATED

Answer = dict[str, Any]
_MOST_NAMED = 10
_TITLE_WIDTH = 80
_COLOURS = {"hold": "#d1342f", "constraint": "#c77700"}


def as_text(answer: Answer) -> str:
    subject, nodes = answer["subject"], {node["id"]: node for node in answer["nodes"]}
    groups: dict[str, list[str]] = {}
    for edge in answer["edges"]:
        inbound = edge["target"] == subject
        heading = f"? {edge['rel']} {subject}" if inbound else f"{subject} {edge['rel']} ?"
        node = nodes[edge["source" if inbound else "target"]]
        kind = "" if node["kind"] == "context" else f" [{node['kind']}]"
        circle = " (itself, in a cycle)" if node["id"] == subject else ""
        lines = groups.setdefault(one_line(heading), [])
        lines.append(f"  {one_line(node['id'])}{kind}: {_title(node)}{circle}")
        if edge["derived"]:
            axioms = f" ({'; '.join(edge['axioms'])})" if edge["axioms"] else ""
            lines.append(f"    as {one_line(_chain(edge))}{axioms}")
    types = ", so also ".join(known["type"] for known in answer["types"])
    head = one_line(f"{subject} ({types})" if types else subject)
    body = [line for heading, lines in groups.items() for line in (heading, *lines)]
    return "\n".join([head, *(body or ["No edges match."]), *_cut_short(answer, "")])


def statistics_text(statistics: Answer) -> str:
    def some(items: list[str]) -> str:
        return one_line(first_few(items, _MOST_NAMED))

    labels = {
        "by_type": "Types",
        "by_governance": "Governance",
        "by_relation": "Relations",
        "by_tag": "Tags",
        "top_linked": "Most linked",
    }
    rows = {
        label: some([f"{name} {count:,}" for name, count in statistics[key].items()])
        for key, label in labels.items()
    }
    rows["Orphans"] = some(statistics["orphans"])
    head = "{concept_count:,} concept(s), {deprecated_count:,} deprecated, {link_count:,} link(s)"
    lines = [f"{label + ':':<13}{value}" for label, value in rows.items() if value]
    return "\n".join([head.format_map(statistics), *lines])


def as_mermaid(answer: Answer) -> str:
    def quoted(text: str) -> str:
        # Labels are read as Markdown, so what would open a list or emphasis is escaped too.
        special = r"[^\w ,./()'-]|^-|^\d(?=\d*[.)] )|\b_"
        return '"' + re.sub(special, lambda match: f"#{ord(match[0])};", text or " ") + '"'

    names = _names(answer)
    lines = [
        f"{names[node['id']]}[{quoted(_title(node))}]"
        + (f":::{node['kind']}" if node["kind"] in _COLOURS else "")
        for node in answer["nodes"]
    ]
    for source, relation, target, derived in _arrows(answer):
        label = "" if relation == RELATED else f"|{quoted(relation)}|"
        lines.append(f"{names[source]} {'-.->' if derived else '-->'}{label} {names[target]}")
    lines += [f"classDef {kind} stroke:{rgb},stroke-width:2px" for kind, rgb in _COLOURS.items()]
    return "\n  ".join(["flowchart LR", *lines, *_cut_short(answer, "%% ")])


def as_dot(answer: Answer) -> str:
    def quoted(text: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", one_line(text).replace("&", "&amp;")) + '"'

    names = _names(answer)
    lines = ["rankdir=LR;", "node [shape=box, style=rounded];"]
    for node in answer["nodes"]:
        colour = f', color="{_COLOURS[node["kind"]]}"' if node["kind"] in _COLOURS else ""
        words = f"label={quoted(_title(node))}, tooltip={quoted(node['id'])}"
        lines.append(f"{names[node['id']]} [{words}{colour}];")
    for source, relation, target, derived in _arrows(answer):
        label = quoted("" if relation == RELATED else relation)
        style = ", style=dashed" if derived else ""
        lines.append(f"{names[source]} -> {names[target]} [label={label}{style}];")
    return "\n  ".join(["digraph okf {", *lines, *_cut_short(answer, "// ")]) + "\n}"


def _title(node: Answer) -> str:
    return one_line(node["title"], _TITLE_WIDTH)


def _names(answer: Answer) -> dict[str, str]:
    return {node["id"]: f"n{number}" for number, node in enumerate(answer["nodes"])}


def _arrows(answer: Answer) -> Iterator[tuple[str, str, str, bool]]:
    """Each edge once, with the links that the derived ones rest on."""
    links = (link for edge in answer["edges"] for link in (*edge.get("chain", ()), edge))
    ends = ((k["source"], k["rel"], k["target"], k.get("derived", False)) for k in links)
    return iter(dict.fromkeys(ends))


def _chain(edge: Answer) -> str:
    text = here = str(edge["source"])
    for link in edge["chain"]:
        forward = link["source"] == here
        here = link["target" if forward else "source"]
        text += f" -{link['rel']}-> {here}" if forward else f" <-{link['rel']}- {here}"
    return text


def _cut_short(answer: Answer, mark: str) -> list[str]:
    advice = "Raise it, or narrow the question."
    return [f"{mark}Cut short: {cut}. {advice}" for cut in answer["cut_short"]]
