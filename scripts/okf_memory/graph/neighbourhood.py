"""The concepts around one concept, nearest first, within a size budget."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple, NotRequired, TypedDict

from okf_memory.format.concept import Tier
from okf_memory.format.text import one_line
from okf_memory.freshness.assess import freshness_of
from okf_memory.freshness.states import FreshnessState
from okf_memory.governance.tiers import tier_of
from okf_memory.graph.edges import Edge, Graph
from okf_memory.graph.ontology import RELATED
from okf_memory.store.bundle import Bundle

_TITLE_WIDTH = 100
_DESCRIPTION_WIDTH = 300
# What each item adds to a JSON list besides itself: ", ", or for the first the brackets.
_SEPARATOR_BYTES = 2


class _Outline(TypedDict):
    """What a neighbour is, apart from how it was reached."""

    concept_id: str
    title: str
    description: str
    governance: Tier
    freshness: FreshnessState
    suspect: bool
    status: NotRequired[Literal["deprecated"]]


class Neighbour(_Outline):
    depth: int  # how many links away it is
    # The last of those links: its relation, its direction as seen from `via`, and its near end.
    rel: str
    direction: Literal["in", "out"]
    via: str


class Neighbourhood(NamedTuple):
    neighbours: list[Neighbour]
    truncated: bool  # the size budget left some out


def neighbourhood_of(graph: Graph, concept_id: str, depth: int, max_bytes: int) -> Neighbourhood:
    """The concepts up to `depth` links away, for as long as their JSON fits in `max_bytes`."""
    bundle = graph.bundle
    neighbours: list[Neighbour] = []
    size = 0
    for reached_id, distance, edge in _walk_outwards(graph, concept_id, depth):
        neighbour: Neighbour = {
            **_outline_of(bundle, reached_id),
            "depth": distance,
            "rel": edge.relation,
            "direction": "out" if edge.target == reached_id else "in",
            "via": bundle.address(edge.other_end(reached_id)),
        }
        size += len(json.dumps(neighbour, ensure_ascii=False).encode()) + _SEPARATOR_BYTES
        if size > max_bytes:
            return Neighbourhood(neighbours, truncated=True)
        neighbours.append(neighbour)
    return Neighbourhood(neighbours, truncated=False)


def _walk_outwards(graph: Graph, start_id: str, depth: int) -> Iterator[tuple[str, int, Edge]]:
    """Each concept within `depth` links: its id, its distance, and the edge that reached it."""
    seen = {start_id}
    frontier = [start_id]
    for distance in range(1, depth + 1):
        edges = []
        for concept_id in frontier:
            edges += graph.edges_at(concept_id)
        # A typed link says more than a plain one, so it is first to the budget.
        edges.sort(key=lambda edge: edge.relation == RELATED)
        frontier = []
        for edge in edges:
            for end in (edge.source, edge.target):
                if end not in seen:
                    seen.add(end)
                    frontier.append(end)
                    yield end, distance, edge


def _outline_of(bundle: Bundle, concept_id: str) -> _Outline:
    concept = bundle.get(concept_id)
    assert concept  # edges join concepts only
    freshness = freshness_of(bundle, concept)
    outline: _Outline = {
        "concept_id": bundle.address(concept_id),
        "title": one_line(concept.title, _TITLE_WIDTH),
        "description": one_line(concept.description, _DESCRIPTION_WIDTH),
        "governance": tier_of(bundle, concept),
        "freshness": freshness.state,
        "suspect": freshness.suspect,
    }
    if concept.deprecated:
        outline["status"] = "deprecated"
    return outline
