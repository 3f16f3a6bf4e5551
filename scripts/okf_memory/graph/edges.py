"""A bundle's links as edges, named in its vocabulary and read as they are needed."""

from okf_memory.format.concept import Concept
from okf_memory.graph.ontology import Edge
from okf_memory.graph.vocabulary import vocabulary_of
from okf_memory.store.bundle import Bundle


class Graph:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.vocabulary = vocabulary_of(bundle)
        self._edges: dict[str, list[Edge]] = {}

    def edges_from(self, concept: Concept) -> list[Edge]:
        named = self.vocabulary.relation_of
        links = self.bundle.links_out(concept)
        return sorted({Edge(concept.id, named(link), target) for target, link in links})

    def edges_to(self, concept_id: str) -> list[Edge]:
        named = self.vocabulary.relation_of
        links = self.bundle.links_in(concept_id)
        return sorted({Edge(source, named(link), concept_id) for source, link in links})

    def edges_at(self, concept_id: str) -> list[Edge]:
        if concept_id not in self._edges:
            concept = self.bundle.get(concept_id)
            outbound = self.edges_from(concept) if concept else []
            self._edges[concept_id] = outbound + self.edges_to(concept_id)
        return self._edges[concept_id]
