"""Facts from the graph as a result: a list of nodes, and a list of the edges between them."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from okf_memory.format.concept import Tier
from okf_memory.format.text import one_line
from okf_memory.governance.tiers import tier_of
from okf_memory.graph.edges import Edge
from okf_memory.graph.inference import Fact
from okf_memory.graph.path_facts import is_path_node
from okf_memory.store.bundle import Bundle

_TITLE_WIDTH = 80


class Node(TypedDict):
    id: str
    title: str
    type: NotRequired[str]  # a path has none
    kind: Tier | Literal["deprecated", "path"]


class Triple(TypedDict):
    source: str
    rel: str
    target: str


class ExplainedEdge(Triple):
    derived: bool
    # For a derived edge: the written links and the axioms from which it follows.
    chain: NotRequired[list[Triple]]
    axioms: NotRequired[list[str]]


class Subgraph(TypedDict):
    nodes: list[Node]
    edges: list[ExplainedEdge]
    truncated: bool
    cut_short: list[str]  # a phrase for each bound that left something out


def subgraph_of(
    bundle: Bundle, facts: list[Fact], cuts: list[str], first_nodes: list[str]
) -> Subgraph:
    """The facts as edges. The nodes are `first_nodes`, then all that the facts' chains touch."""
    nodes = list(first_nodes)
    for fact in facts:
        for link in fact.chain:
            nodes += [link.source, link.target]
    return {
        "nodes": [_describe_node(bundle, node) for node in dict.fromkeys(nodes)],
        "edges": [_explain_fact(bundle, fact) for fact in facts],
        "truncated": bool(cuts),
        "cut_short": cuts,
    }


def join_subgraphs(parts: Sequence[Subgraph], limit: int | None) -> Subgraph:
    """Several bundles' parts as one. Once `limit` edges are there, the rest are left out."""
    nodes: dict[str, Node] = {}
    edges: list[ExplainedEdge] = []
    cuts: list[str] = []
    for part in parts:
        if limit is not None and len(edges) + len(part["edges"]) > limit:
            cuts.append(f"some packages' edges are past the limit of {limit}")
            continue
        nodes.update((node["id"], node) for node in part["nodes"])
        edges += part["edges"]
        cuts += part["cut_short"]
    cuts = list(dict.fromkeys(cuts))
    return Subgraph(nodes=list(nodes.values()), edges=edges, truncated=bool(cuts), cut_short=cuts)


def address_of_node(bundle: Bundle, node: str) -> str:
    """What a user calls the node: a concept's address, or a path such as `./src/app.py`."""
    if is_path_node(node):
        return f".{node}"
    return bundle.address(node)


def short_title(node: Node) -> str:
    return one_line(node["title"], _TITLE_WIDTH)


def cut_notices(subgraph: Subgraph) -> list[str]:
    """A line for each bound that left something out. Every format ends with these."""
    return [f"Cut short: {cut}. Raise it, or narrow the question." for cut in subgraph["cut_short"]]


def _describe_node(bundle: Bundle, node: str) -> Node:
    address = address_of_node(bundle, node)
    concept = bundle.get(node)
    if concept is None:
        return {"id": address, "title": node.removeprefix("/"), "kind": "path"}
    return {
        "id": address,
        "title": concept.title,
        "type": concept.type,
        "kind": "deprecated" if concept.deprecated else tier_of(bundle, concept),
    }


def _explain_fact(bundle: Bundle, fact: Fact) -> ExplainedEdge:
    is_as_written = fact.chain == (fact.edge,)
    explained: ExplainedEdge = {
        "source": address_of_node(bundle, fact.edge.source),
        "rel": fact.edge.relation,
        "target": address_of_node(bundle, fact.edge.target),
        "derived": not is_as_written,
    }
    if not is_as_written:
        explained["chain"] = [_triple_of(bundle, link) for link in fact.chain]
        explained["axioms"] = list(fact.axioms)
    return explained


def _triple_of(bundle: Bundle, edge: Edge) -> Triple:
    return {
        "source": address_of_node(bundle, edge.source),
        "rel": edge.relation,
        "target": address_of_node(bundle, edge.target),
    }
