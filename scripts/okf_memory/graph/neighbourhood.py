"""The concepts around one concept, nearest first, within a size budget."""

import json
from collections.abc import Iterator
from typing import Any

from okf_memory.format.text import one_line
from okf_memory.freshness.assess import freshness_of
from okf_memory.governance.tiers import tier_of
from okf_memory.graph.edges import Graph
from okf_memory.graph.ontology import RELATED, Edge


def neighbourhood(graph: Graph, concept_id: str, depth: int, max_bytes: int) -> dict[str, Any]:
    """The list, as JSON, is at most `max_bytes` long."""
    bundle, size = graph.bundle, 0
    found: list[dict[str, Any]] = []
    for other, distance, edge in _around(graph, concept_id, depth):
        concept = bundle.get(other)
        assert concept  # edges join concepts only
        neighbour = {
            "concept_id": bundle.address(other),
            "title": one_line(concept.title, 100),
            "description": one_line(concept.description, 300),
            "governance": tier_of(bundle, concept),
            "freshness": freshness_of(bundle, concept).state,
            **({"status": "deprecated"} if concept.deprecated else {}),
            "depth": distance,
            "rel": edge.relation,
            "direction": "out" if edge.target == other else "in",
            "via": bundle.address(edge.source if edge.target == other else edge.target),
        }
        size += len(json.dumps(neighbour, ensure_ascii=False).encode()) + 2
        if size > max_bytes:
            return {"neighborhood": found, "truncated": True}
        found.append(neighbour)
    return {"neighborhood": found, "truncated": False}


def neighbourhood_lines(shown: dict[str, Any]) -> list[str]:
    lines = []
    for near in shown["neighborhood"]:
        arrow = f"-{near['rel']}->" if near["direction"] == "out" else f"<-{near['rel']}-"
        via = "" if near["depth"] == 1 else f"{near['via']} "
        labels = [near["governance"], near["freshness"], near.get("status")]
        notable = [label for label in labels if label not in ("context", "unknown", None)]
        flags = f" [{', '.join(notable)}]" if notable else ""
        said = near["description"] or near["title"]
        lines.append(one_line(f"{via}{arrow} {near['concept_id']}{flags}: {said}"))
    if shown["truncated"]:
        lines.append("Cut short at the size budget. Show one of these to go on.")
    return lines or ["It has no links."]


def _around(graph: Graph, start: str, depth: int) -> Iterator[tuple[str, int, Edge]]:
    seen, ring = {start}, [start]
    for distance in range(1, depth + 1):
        edges = [edge for node in ring for edge in graph.edges_at(node)]
        ring = []
        # A typed link says more than a plain one, so it is first to the budget.
        for edge in sorted(edges, key=lambda edge: edge.relation == RELATED):
            for other in {edge.source, edge.target} - seen:
                seen.add(other)
                ring.append(other)
                yield other, distance, edge
