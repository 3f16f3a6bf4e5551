"""Counts of the project's concepts, types, tags and links."""

from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from okf_memory.graph.edges import Edge, Graph
from okf_memory.graph.orphans import needs_links
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_in_area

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
    orphans: list[str]  # live concepts with no link in or out, and no other way in


def statistics(memory: Memory) -> Statistics:
    concepts = []
    types = []
    edges = []
    live = {}  # by address, as the edges' ends are
    for bundle in bundles_in_area(memory):
        graph = Graph(bundle)
        own_concepts = bundle.concepts()
        concepts += own_concepts
        for concept in own_concepts:
            types.append(graph.vocabulary.declared_type(concept.type) or "(none)")
            if not concept.deprecated:
                live[bundle.address(concept.id)] = concept
        for edge in graph.edges_from_all(own_concepts):
            source, target = bundle.address(edge.source), bundle.address(edge.target)
            edges.append(edge._replace(source=source, target=target))
    tags = []
    for concept in concepts:
        tags += concept.tags
    linked_ids = {edge.source for edge in edges} | {edge.target for edge in edges}
    return {
        "concept_count": len(concepts),
        "link_count": len(edges),
        "deprecated_count": len(concepts) - len(live),
        "by_type": _count(types),
        "by_tag": _count(tags),
        "by_governance": _count(concept.governance for concept in live.values()),
        "by_relation": _count(edge.relation for edge in edges),
        "top_linked": _most_linked(edges),
        "orphans": [each for each in live if each not in linked_ids and needs_links(live[each])],
    }


def _count(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())


def _most_linked(edges: list[Edge]) -> dict[str, int]:
    # Several relations from one concept to another count once.
    linked_pairs = sorted({(edge.source, edge.target) for edge in edges})
    inbound_counts = Counter(target for _, target in linked_pairs)
    return dict(inbound_counts.most_common(_MOST_TOP_LINKED))
