import random
from itertools import pairwise

import owlrl
import pytest
from rdflib import OWL, RDF, RDFS, Graph, Namespace

from okf_memory.graph.edges import Edge
from okf_memory.graph.inference import facts_about
from okf_memory.graph.ontology import Vocabulary, statements_in

N = Namespace("urn:test:")
NODES, RELATIONS, TYPES = list("abcdefg"), ["p", "q", "r", "s"], ["T", "U", "V", "W"]
BINARY = {
    "subclass_of": RDFS.subClassOf,
    "sub_property_of": RDFS.subPropertyOf,
    "inverse_of": OWL.inverseOf,
}
UNARY = {"transitive": OWL.TransitiveProperty, "symmetric": OWL.SymmetricProperty}


def infer(subject, edges, axioms, depth=64):
    def edges_at(node):
        return [edge for edge in edges if node in (edge.source, edge.target)]

    return facts_about(subject, edges_at, Vocabulary(statements_in("\n".join(axioms))), depth)


def random_case(seed):
    chance = random.Random(seed)
    edges = sorted(
        {
            Edge(source, chance.choice(RELATIONS), target)
            for source, target in (chance.sample(NODES, 2) for _ in range(chance.randint(4, 12)))
        }
    )
    axioms, reference = [], Graph()
    for keyword in chance.choices([*BINARY, *UNARY, "transitive"], k=chance.randint(2, 7)):
        one, other = chance.choices(TYPES if keyword == "subclass_of" else RELATIONS, k=2)
        if keyword in BINARY:
            axioms.append(f"{keyword}: {one} -> {other}")
            reference.add((N[one], BINARY[keyword], N[other]))
        else:
            axioms.append(f"{keyword}: {one}")
            reference.add((N[one], RDF.type, UNARY[keyword]))
    types = {node: chance.choice(TYPES) for node in NODES}
    for edge in edges:
        reference.add(tuple(N[name] for name in edge))
    for node, name in types.items():
        reference.add((N[node], RDF.type, N[name]))
    return edges, axioms, types, reference


@pytest.mark.parametrize("seed", range(40))
def test_inference_agrees_with_owlrl(seed):
    edges, axioms, types, reference = random_case(seed)
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(reference)
    vocabulary = Vocabulary(statements_in("\n".join(axioms)))
    expected = {
        (source, relation, target)
        for source in NODES
        for relation in RELATIONS
        for target in NODES
        if (N[source], N[relation], N[target]) in reference
    }
    for node in NODES:
        facts, beyond = infer(node, edges, axioms)
        assert {fact.edge for fact in facts} == {e for e in expected if node in (e[0], e[2])}
        assert not beyond
        classes = {name for name in TYPES if (N[node], RDF.type, N[name]) in reference}
        assert set(vocabulary.classes_of(types[node])) == classes


@pytest.mark.parametrize("seed", range(100))
def test_each_chain_proves_its_fact_and_no_cut_is_silent(seed):
    edges, axioms, _, _ = random_case(seed)
    facts, _ = infer("a", edges, axioms)
    for fact in facts:
        here = fact.edge.source
        for link in fact.chain:
            assert link in edges
            here = {link.source: link.target, link.target: link.source}[here]
        assert here == fact.edge.target
        assert set(fact.axioms) <= set(axioms)
        assert fact.edge in [again.edge for again in infer("a", fact.chain, fact.axioms)[0]]
    for depth in (1, 2):
        within, beyond = infer("a", edges, axioms, depth)
        lost = {fact.edge for fact in facts} - {fact.edge for fact in within}
        assert {edge.relation for edge in lost} <= {edge.relation for edge in beyond}


def test_inference_ends_on_cycles_of_links_and_of_axioms():
    ring = [Edge(str(one), "p", str(other)) for one, other in pairwise([*range(30), 0])]
    axioms = ["transitive: p", "sub_property_of: p -> q", "sub_property_of: q -> p"]
    facts, beyond = infer("0", ring, axioms)
    assert len(facts) == 2 * (29 + 29 + 1)
    assert not beyond
    circle = Vocabulary(statements_in("subclass_of: A -> B\nsubclass_of: B -> A"))
    assert list(circle.classes_of("a")) == ["A", "B"]
