"""Counts of a bundle's concepts, types, tags and links."""

from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from okf_memory.graph.edges import Edge, Graph
from okf_memory.store.memory import Memory

_MOST_TOP_LINKED = 10


class Statistics(TypedDict):
    """Each table of counts has the largest first."""

    concept_count: int
    link_count: int
    deprecated_count: int
    by_type: dict[str, int]
    by_tag: dict[str, int]
    by_governance: dict[str, int]
    by_relation: dict[str, int]
    top_linked: dict[str, int]  # how many concepts link to each
    orphans: list[str]  # live concepts with no link in or out


def statistics(memory: Memory) -> Statistics:
    graph = Graph(memory.project)
    concepts = graph.bundle.concepts()
    live = [concept for concept in concepts if not concept.deprecated]
    types = [graph.vocabulary.declared_type(concept.type) or "(none)" for concept in concepts]
    tags = []
    for concept in concepts:
        tags += concept.tags
    edges = graph.edges_from_all(concepts)
    linked_ids = {edge.source for edge in edges} | {edge.target for edge in edges}
    return {
        "concept_count": len(concepts),
        "link_count": len(edges),
        "deprecated_count": len(concepts) - len(live),
        "by_type": _count(types),
        "by_tag": _count(tags),
        "by_governance": _count(concept.governance for concept in live),
        "by_relation": _count(edge.relation for edge in edges),
        "top_linked": _most_linked(edges),
        "orphans": [concept.id for concept in live if concept.id not in linked_ids],
    }


def _count(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())


def _most_linked(edges: list[Edge]) -> dict[str, int]:
    # Several relations from one concept to another count once.
    linked_pairs = sorted({(edge.source, edge.target) for edge in edges})
    inbound_counts = Counter(target for _, target in linked_pairs)
    return dict(inbound_counts.most_common(_MOST_TOP_LINKED))
