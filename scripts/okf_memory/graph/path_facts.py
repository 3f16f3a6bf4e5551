"""What the graph says about a file or folder: the concepts bound to it, and their dependants."""

from okf_memory.governance.rules_for_path import concepts_governing
from okf_memory.graph.edges import Edge, Graph
from okf_memory.graph.inference import Fact, Inference, facts_about, written_fact
from okf_memory.graph.ontology import DEPENDS_ON

# The relation from a concept to a path that one of its refs matches.
BOUND_TO = "code_refs"


def node_for_path(path: str) -> str:
    """A path as the end of an edge. The slash keeps it apart from a concept of the same name."""
    return f"/{path}"


def is_path_node(node: str) -> bool:
    return node.startswith("/")


def facts_about_path(graph: Graph, path_node: str, spellings: list[str], depth: int) -> Inference:
    """The concepts bound to a path under any of its `spellings`, and those that depend on them."""
    depends_on = graph.vocabulary.declared_relation(DEPENDS_ON)
    bound = concepts_governing([graph.bundle], spellings, folder=True)
    bindings = [Edge(concept.id, BOUND_TO, path_node) for _, concept in bound]

    shortest = {binding.source: written_fact(binding) for binding in bindings}
    distant_ids: set[str] = set()
    for binding in bindings:
        bound_id = binding.source
        # The binding is itself one link of each chain.
        inference = facts_about(bound_id, graph.edges_at, graph.vocabulary, depth - 1)
        for edge in inference.too_deep:
            if edge.relation == depends_on and edge.target == bound_id:
                distant_ids.add(edge.source)
        for fact in inference.facts:
            if fact.edge.relation != depends_on or fact.edge.target != bound_id:
                continue
            dependant = fact.edge.source
            chain = (*fact.chain, binding)
            if dependant not in shortest or len(chain) < len(shortest[dependant].chain):
                edge = Edge(dependant, depends_on, path_node)
                shortest[dependant] = Fact(edge, chain, fact.axioms)

    unreached_ids = distant_ids - shortest.keys()
    return Inference(
        facts=list(shortest.values()),
        too_deep=[Edge(dependant, depends_on, path_node) for dependant in unreached_ids],
    )
