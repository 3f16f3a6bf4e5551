"""A bundle's links as edges, named in its vocabulary and read as they are needed."""

from typing import NamedTuple

from okf_memory.format.concept import Concept
from okf_memory.graph.vocabulary import vocabulary_of
from okf_memory.store.bundle import Bundle


class Edge(NamedTuple):
    source: str
    relation: str
    target: str

    def other_end(self, node: str) -> str:
        if self.target == node:
            return self.source
        return self.target


class Graph:
    """The edges of one bundle. Two links that say the same thing are one edge."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.vocabulary = vocabulary_of(bundle)
        self._edges_by_concept: dict[str, list[Edge]] = {}

    def edges_from(self, concept: Concept) -> list[Edge]:
        edges = set()
        for target, link in self.bundle.links_out(concept):
            edges.add(Edge(concept.id, self.vocabulary.relation_of(link), target))
        return sorted(edges)

    def edges_to(self, concept_id: str) -> list[Edge]:
        edges = set()
        for source, link in self.bundle.links_in(concept_id):
            edges.add(Edge(source, self.vocabulary.relation_of(link), concept_id))
        return sorted(edges)

    def edges_at(self, concept_id: str) -> list[Edge]:
        """The edges from a concept, and then those to it."""
        if concept_id not in self._edges_by_concept:
            edges = []
            if concept := self.bundle.get(concept_id):
                edges += self.edges_from(concept)
            edges += self.edges_to(concept_id)
            self._edges_by_concept[concept_id] = edges
        return self._edges_by_concept[concept_id]

    def edges_from_all(self, concepts: list[Concept]) -> list[Edge]:
        edges = []
        for concept in concepts:
            edges += self.edges_from(concept)
        return edges
