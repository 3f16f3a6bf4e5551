"""Questions to the graph: what depends on a concept or a path, and the shape of the whole."""

import os
from typing import Any

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept
from okf_memory.governance.rules_for_path import concepts_governing, repository_paths
from okf_memory.governance.tiers import tier_of
from okf_memory.graph.edges import Graph
from okf_memory.graph.inference import Fact, facts_about
from okf_memory.graph.ontology import DEPENDS_ON, RELATED, Edge, key_of
from okf_memory.requests.reports import GraphRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory

Answer = dict[str, Any]
BOUND_TO = "code_refs"


def answer(memory: Memory, question: GraphRequest) -> Answer:
    limits.check_range("depth", question.depth, 1, limits.GRAPH_DEPTH)
    limits.check_range("limit", question.limit, 1, limits.GRAPH_EDGES)
    bundle, concept, path = _subject(memory, question.subject)
    graph = Graph(bundle)
    vocabulary = graph.vocabulary
    if concept:
        subject = concept.id
        facts, beyond = facts_about(subject, graph.edges_at, vocabulary, question.depth)
    else:
        # The slash keeps a path apart from a concept of the same name.
        subject = f"/{path[0]}"
        facts, beyond = _facts_about_path(graph, path, question.depth)

    def is_wanted(edge: Edge) -> bool:
        ends = {"in": [edge.target], "out": [edge.source], "both": [edge.source, edge.target]}
        relation = key_of(vocabulary.relation(question.rel))
        return subject in ends[question.direction] and relation in ("", key_of(edge.relation))

    def is_of_type(edge: Edge) -> bool:
        other = bundle.get(edge.source if edge.target == subject else edge.target)
        return not question.type or bool(other and vocabulary.is_a(other.type, question.type))

    # What matters most survives the limit.
    rank = {BOUND_TO: 0, vocabulary.relation(DEPENDS_ON): 1, RELATED: 3}
    wanted = [fact for fact in facts if is_wanted(fact.edge) and is_of_type(fact.edge)]
    wanted.sort(key=lambda fact: (rank.get(fact.edge.relation, 2), len(fact.chain)))
    cuts = []
    if len(wanted) > question.limit:
        cuts.append(f"{len(wanted) - question.limit} more edge(s) are past the limit")
    if any(map(is_wanted, beyond)):
        cuts.append(f"chains go on past a depth of {question.depth}")
    classes = vocabulary.classes(concept.type) if concept else {}
    return {
        "subject": bundle.address(concept.id) if concept else f"./{path[0]}",
        "types": [{"type": name, "axioms": list(axioms)} for name, axioms in classes.items()],
        **_drawing(bundle, wanted[: question.limit], cuts, subject),
    }


def whole_graph(memory: Memory, rel: str, limit: int | None) -> Answer:
    """Every link as it is written."""
    if limit is not None:
        limits.check_range("limit", limit, 1, limits.GRAPH_EDGES)
    graph = Graph(memory.project)
    concepts, relation = graph.bundle.concepts(), key_of(graph.vocabulary.relation(rel))
    edges = [e for c in concepts for e in graph.edges_from(c) if relation in ("", key_of(e[1]))]
    edges.sort(key=lambda edge: edge.relation == RELATED)
    left_out = len(edges[limit:]) if limit else 0
    cuts = [f"{left_out} more edge(s) are past the limit"] if left_out else []
    unlinked = [] if rel or cuts else [concept.id for concept in concepts]
    facts = [Fact(edge, (edge,), ()) for edge in edges[:limit]]
    return _drawing(graph.bundle, facts, cuts, *unlinked)


def _subject(memory: Memory, text: str) -> tuple[Bundle, Concept | None, list[str]]:
    """A concept, or else a path by each of its names. A leading `./` prefers the path."""
    root = memory.project.root
    start = memory.start if os.path.lexists(os.path.join(memory.start, text)) else root
    exists = os.path.lexists(os.path.join(start, text))
    paths = repository_paths(root, start, text)
    is_ours = any(path.startswith(f"{memory.project.folder}/") for path in paths)
    if text.startswith("./") and paths and exists and not is_ours:
        return memory.project, None, paths
    try:
        return *memory.concept(text), []
    except Refusal:
        # A path that is gone, or yet to be made, is known by the refs that match it.
        if paths and (exists or concepts_governing([memory.project], paths, folder=True)):
            return memory.project, None, paths
        raise


def _facts_about_path(graph: Graph, paths: list[str], depth: int) -> tuple[list[Fact], list[Edge]]:
    """The concepts bound to a path, and those that depend on them."""
    needs, subject = graph.vocabulary.relation(DEPENDS_ON), f"/{paths[0]}"
    bound = [concept.id for _, concept in concepts_governing([graph.bundle], paths, folder=True)]
    refs = [Edge(concept_id, BOUND_TO, subject) for concept_id in bound]
    best = {ref.source: Fact(ref, (ref,), ()) for ref in refs}
    beyond: set[str] = set()
    for ref in refs:
        facts, further = facts_about(ref.source, graph.edges_at, graph.vocabulary, depth - 1)
        beyond.update(edge.source for edge in further if edge[1:] == (needs, ref.source))
        for (source, relation, target), chain, axioms in facts:
            is_shorter = source not in best or len(chain) + 1 < len(best[source].chain)
            if (relation, target) == (needs, ref.source) and is_shorter:
                best[source] = Fact(Edge(source, needs, subject), (*chain, ref), axioms)
    return list(best.values()), [Edge(source, needs, subject) for source in beyond - best.keys()]


def _drawing(bundle: Bundle, facts: list[Fact], cuts: list[str], *also: str) -> Answer:
    def named(node: str) -> str:
        return f".{node}" if node.startswith("/") else bundle.address(node)

    def plain(edge: Edge) -> dict[str, str]:
        return {"source": named(edge.source), "rel": edge.relation, "target": named(edge.target)}

    def described(node: str) -> dict[str, Any]:
        concept = bundle.get(node)
        if concept is None:
            return {"id": named(node), "title": node[1:], "kind": "path"}
        kind = "deprecated" if concept.deprecated else tier_of(bundle, concept)
        return {"id": named(node), "title": concept.title, "type": concept.type, "kind": kind}

    edges = []
    for edge, chain, axioms in facts:
        why = {} if chain == (edge,) else {"chain": [*map(plain, chain)], "axioms": [*axioms]}
        edges.append({**plain(edge), "derived": bool(why), **why})
    ends = (end for fact in facts for link in fact.chain for end in (link.source, link.target))
    nodes = [described(node) for node in dict.fromkeys([*also, *ends])]
    return {"nodes": nodes, "edges": edges, "truncated": bool(cuts), "cut_short": cuts}
