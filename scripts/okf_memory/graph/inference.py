"""What links and axioms together say about one concept.

Four of the five axioms restate a single link, and the fifth joins links end to end. So every fact
about a concept is a reading of a chain that starts or ends there, and a breadth-first walk from it
finds them all, each by its shortest chain, with no closure of the whole graph.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from okf_memory.graph.ontology import Edge, Vocabulary


class Fact(NamedTuple):
    edge: Edge
    chain: tuple[Edge, ...]  # the links as they are written, in order from source to target
    axioms: tuple[str, ...]  # none for a link as it is written


# The links into and out of a concept.
EdgesAt = Callable[[str], Iterable[Edge]]


def facts_about(
    subject: str, edges_at: EdgesAt, vocabulary: Vocabulary, depth: int
) -> tuple[list[Fact], list[Edge]]:
    """Each fact with `subject` at an end, and those one link past `depth`, to tell a cut by."""
    found = [Fact(edge, (edge,), ()) for edge in edges_at(subject)]
    for relation in sorted(vocabulary.transitive):
        for inbound in (True, False):
            found += _walk(subject, relation, inbound, edges_at, vocabulary, depth + 1)
    readings = [reading for fact in found for reading in _readings(fact, vocabulary)]
    best: dict[Edge, Fact] = {}
    for fact in sorted(readings, key=lambda fact: (len(fact.chain), len(fact.axioms), fact)):
        best.setdefault(fact.edge, fact)
    within = [fact for fact in best.values() if len(fact.chain) <= depth]
    return within, [fact.edge for fact in readings if len(fact.chain) > depth]


def _readings(fact: Fact, vocabulary: Vocabulary) -> Iterator[Fact]:
    source, stated, target = fact.edge
    for (relation, flipped), axioms in vocabulary.readings(stated).items():
        edge = Edge(target, relation, source) if flipped else Edge(source, relation, target)
        yield Fact(edge, fact.chain[::-1] if flipped else fact.chain, _joined(fact.axioms, axioms))


def _walk(
    subject: str,
    relation: str,
    inbound: bool,
    edges_at: EdgesAt,
    vocabulary: Vocabulary,
    depth: int,
) -> list[Fact]:
    """The chains of the transitive `relation` that end (or start) at `subject`."""
    reached: dict[str, Fact] = {}
    queue = [(subject, Fact(Edge(subject, relation, subject), (), ()))]
    for node, so_far in queue:
        links = edges_at(node) if len(so_far.chain) < depth else ()
        for step in (s for link in links for s in _readings(Fact(link, (link,), ()), vocabulary)):
            source, stated, target = step.edge
            near, far = (target, source) if inbound else (source, target)
            if stated != relation or near != node or far in reached:
                continue
            joining = (f"transitive: {relation}",) if so_far.chain else ()
            axioms = _joined(so_far.axioms, step.axioms, joining)
            if inbound:
                reached[far] = Fact(Edge(far, relation, subject), step.chain + so_far.chain, axioms)
            else:
                reached[far] = Fact(Edge(subject, relation, far), so_far.chain + step.chain, axioms)
            queue.append((far, reached[far]))
    return list(reached.values())


def _joined(*groups: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(axiom for group in groups for axiom in group))
