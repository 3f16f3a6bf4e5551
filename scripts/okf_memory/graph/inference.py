"""What links and axioms together say about one concept.

Four of the five axioms restate a single link, and the fifth joins links end to end. So every fact
about a concept is a reading of a chain that starts or ends there, and a breadth-first walk from it
finds them all, each by its shortest chain, with no closure of the whole graph.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from okf_memory.graph.edges import Edge
from okf_memory.graph.ontology import Axioms, Vocabulary

# Gives the links into and out of a concept.
EdgesAt = Callable[[str], Iterable[Edge]]


class Fact(NamedTuple):
    """An edge that holds, and why."""

    edge: Edge
    chain: tuple[Edge, ...]  # the links as they are written, in order from source to target
    axioms: Axioms  # none for a link as it is written


class Inference(NamedTuple):
    facts: list[Fact]
    # Edges whose chain is one link longer than the depth allows. They show that it cut chains off.
    too_deep: list[Edge]


def written_fact(link: Edge) -> Fact:
    """The fact that a link states as it is written."""
    return Fact(link, chain=(link,), axioms=())


def facts_about(subject: str, edges_at: EdgesAt, vocabulary: Vocabulary, depth: int) -> Inference:
    """Every fact with `subject` at one end that follows from a chain of up to `depth` links."""
    found = [written_fact(link) for link in edges_at(subject)]
    for relation in sorted(vocabulary.transitive):
        walk = _TransitiveWalk(relation, edges_at, vocabulary, longest=depth + 1)
        found += walk.chains_at(subject, inbound=True)
        found += walk.chains_at(subject, inbound=False)

    readings: list[Fact] = []
    for fact in found:
        readings += _readings_of(fact, vocabulary)

    simplest: dict[Edge, Fact] = {}
    for fact in sorted(readings, key=_simplest_first):
        simplest.setdefault(fact.edge, fact)
    return Inference(
        facts=[fact for fact in simplest.values() if len(fact.chain) <= depth],
        too_deep=[fact.edge for fact in readings if len(fact.chain) > depth],
    )


def _simplest_first(fact: Fact) -> tuple[int, int, Fact]:
    return len(fact.chain), len(fact.axioms), fact


def _readings_of(fact: Fact, vocabulary: Vocabulary) -> Iterator[Fact]:
    """The fact itself, and each way in which the axioms restate it."""
    source, relation, target = fact.edge
    for reading, further_axioms in vocabulary.readings_of(relation).items():
        axioms = _without_repeats(fact.axioms + further_axioms)
        if reading.flipped:
            yield Fact(Edge(target, reading.relation, source), fact.chain[::-1], axioms)
        else:
            yield Fact(Edge(source, reading.relation, target), fact.chain, axioms)


class _TransitiveWalk:
    """Follows one transitive relation, along chains of up to `longest` links."""

    def __init__(
        self, relation: str, edges_at: EdgesAt, vocabulary: Vocabulary, longest: int
    ) -> None:
        self._relation = relation
        self._edges_at = edges_at
        self._vocabulary = vocabulary
        self._longest = longest

    def chains_at(self, subject: str, inbound: bool) -> list[Fact]:
        """The shortest chain to `subject` from each concept, or the reverse if not `inbound`."""
        reached: dict[str, Fact] = {}
        empty_chain = Fact(Edge(subject, self._relation, subject), chain=(), axioms=())
        queue = [(subject, empty_chain)]
        for node, so_far in queue:
            if len(so_far.chain) >= self._longest:
                continue
            for step in self._steps_at(node, inbound):
                next_node = step.edge.other_end(node)
                if next_node not in reached:
                    reached[next_node] = self._extend(so_far, step, inbound)
                    queue.append((next_node, reached[next_node]))
        return list(reached.values())

    def _steps_at(self, node: str, inbound: bool) -> Iterator[Fact]:
        """The links that can be read as the relation, leading to `node` or else from it."""
        for link in self._edges_at(node):
            for step in _readings_of(written_fact(link), self._vocabulary):
                near_end = step.edge.target if inbound else step.edge.source
                if step.edge.relation == self._relation and near_end == node:
                    yield step

    def _extend(self, so_far: Fact, step: Fact, inbound: bool) -> Fact:
        """The chain `so_far`, with one more step at the end that is away from the subject."""
        axioms = so_far.axioms + step.axioms
        if so_far.chain:
            axioms += (f"transitive: {self._relation}",)
        if inbound:
            edge = Edge(step.edge.source, self._relation, so_far.edge.target)
            chain = step.chain + so_far.chain
        else:
            edge = Edge(so_far.edge.source, self._relation, step.edge.target)
            chain = so_far.chain + step.chain
        return Fact(edge, chain, _without_repeats(axioms))


def _without_repeats(axioms: Axioms) -> Axioms:
    return tuple(dict.fromkeys(axioms))
