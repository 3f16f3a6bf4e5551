"""Counts of a bundle's concepts, types, tags and links."""

from collections import Counter

from okf_memory.graph.edges import Graph
from okf_memory.graph.questions import Answer
from okf_memory.store.memory import Memory

_MOST_NAMED = 10


def statistics(memory: Memory) -> Answer:
    graph = Graph(memory.project)
    concepts = graph.bundle.concepts()
    edges = [edge for concept in concepts for edge in graph.edges_from(concept)]
    inbound = Counter(target for _, target in sorted({(e.source, e.target) for e in edges}))
    linked = {end for edge in edges for end in (edge.source, edge.target)}
    return {
        "concept_count": len(concepts),
        "link_count": len(edges),
        "deprecated_count": sum(concept.deprecated for concept in concepts),
        "by_type": _counted([graph.vocabulary.type(c.type) or "(none)" for c in concepts]),
        "by_tag": _counted([tag for concept in concepts for tag in concept.tags]),
        "by_governance": _counted([c.governance for c in concepts if not c.deprecated]),
        "by_relation": _counted([edge.relation for edge in edges]),
        "top_linked": dict(inbound.most_common(_MOST_NAMED)),
        "orphans": [c.id for c in concepts if c.id not in linked and not c.deprecated],
    }


def _counted(names: list[str]) -> dict[str, int]:
    return dict(Counter(names).most_common())
