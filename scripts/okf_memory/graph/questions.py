"""Questions to the graph: what depends on a concept or a path, and the shape of the whole."""

import os
from typing import NamedTuple, TypedDict

from okf_memory import limits
from okf_memory.errors import NoBundle, Refusal
from okf_memory.format.concept import Concept
from okf_memory.governance.rules_for_path import concepts_governing, repository_paths
from okf_memory.graph.edges import Edge, Graph
from okf_memory.graph.inference import Fact, facts_about, written_fact
from okf_memory.graph.ontology import DEPENDS_ON, RELATED, Vocabulary, comparable_name
from okf_memory.graph.path_facts import BOUND_TO, facts_about_path, node_for_path
from okf_memory.graph.subgraph import Subgraph, address_of_node, join_subgraphs, subgraph_of
from okf_memory.requests.reports import GraphRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_for_path, bundles_in_area


class SubjectType(TypedDict):
    type: str
    axioms: list[str]  # why the subject has this type; none for the one in its frontmatter


class Answer(Subgraph):
    subject: str
    types: list[SubjectType]


class _Subject(NamedTuple):
    """What a question is about: a concept, or else a path."""

    bundle: Bundle
    node: str
    concept: Concept | None
    path_spellings: list[str]  # a path has several if it leads through a symbolic link


def answer_question(memory: Memory, question: GraphRequest) -> Answer:
    """The edges at a concept or a path, written and derived, that the question asks for."""
    limits.check_range("depth", question.depth, 1, limits.GRAPH_DEPTH)
    limits.check_range("limit", question.limit, 1, limits.GRAPH_EDGES)
    subjects = _find_subjects(memory, question.subject)
    answers = [_answer_about(subject, question) for subject in subjects]
    return {**answers[0], **join_subgraphs(answers, question.limit)}


def _answer_about(subject: _Subject, question: GraphRequest) -> Answer:
    graph = Graph(subject.bundle)
    if subject.concept:
        inference = facts_about(subject.node, graph.edges_at, graph.vocabulary, question.depth)
    else:
        inference = facts_about_path(graph, subject.node, subject.path_spellings, question.depth)

    edge_filter = _EdgeFilter(graph, subject.node, question)
    wanted = [fact for fact in inference.facts if edge_filter.accepts(fact.edge)]
    wanted = _most_telling_first(wanted, graph.vocabulary)
    cuts = _cuts_by_limit(len(wanted), question.limit)
    if any(edge_filter.has_direction_and_relation(edge) for edge in inference.too_deep):
        cuts.append(f"chains go on past a depth of {question.depth}")
    return {
        "subject": address_of_node(subject.bundle, subject.node),
        "types": _types_of(subject, graph.vocabulary),
        **subgraph_of(subject.bundle, wanted[: question.limit], cuts, first_nodes=[subject.node]),
    }


def whole_graph(memory: Memory, relation: str, limit: int | None) -> Subgraph:
    """The project's links as they are written: all of them, or those of one `relation`."""
    if limit is not None:
        limits.check_range("limit", limit, 1, limits.GRAPH_EDGES)
    parts = [_graph_of(bundle, relation, limit) for bundle in bundles_in_area(memory)]
    return join_subgraphs(parts, limit)


def _graph_of(bundle: Bundle, relation: str, limit: int | None) -> Subgraph:
    graph = Graph(bundle)
    concepts = graph.bundle.concepts()
    edges = graph.edges_from_all(concepts)
    if relation_key := comparable_name(graph.vocabulary.declared_relation(relation)):
        edges = [edge for edge in edges if comparable_name(edge.relation) == relation_key]
    # Typed links come first, so that they survive the limit.
    edges.sort(key=lambda edge: edge.relation == RELATED)
    facts = [written_fact(edge) for edge in edges[:limit]]
    cuts = _cuts_by_limit(len(edges), limit)

    # A concept with no links belongs only in a picture of everything.
    first_nodes = []
    if not relation and not cuts:
        first_nodes = [concept.id for concept in concepts]
    return subgraph_of(graph.bundle, facts, cuts, first_nodes)


def _find_subjects(memory: Memory, text: str) -> list[_Subject]:
    """The concept that `text` names, or else the path in each bundle. `./` prefers the path."""
    start = memory.start
    if not os.path.lexists(os.path.join(start, text)):
        start = memory.root
    exists = os.path.lexists(os.path.join(start, text))
    spellings = repository_paths(memory.root, start, text)
    bundles = []
    if spellings:
        bundles = bundles_for_path(memory, os.path.join(start, text), "project")
    folders = tuple(f"{bundle.folder}/" for bundle in bundles)
    is_in_bundle = any(path.startswith(folders) for path in spellings)
    if text.startswith("./") and spellings and exists and not is_in_bundle:
        return _path_subjects(bundles, spellings)
    try:
        bundle, concept = memory.concept(text)
    except (Refusal, NoBundle):
        # A path that is gone, or yet to be made, is known by the refs that match it.
        if spellings and (exists or concepts_governing(bundles, spellings, folder=True)):
            return _path_subjects(bundles, spellings)
        raise
    return [_Subject(bundle, node=concept.id, concept=concept, path_spellings=[])]


def _path_subjects(bundles: list[Bundle], spellings: list[str]) -> list[_Subject]:
    node = node_for_path(spellings[0])
    return [_Subject(bundle, node, concept=None, path_spellings=spellings) for bundle in bundles]


class _EdgeFilter:
    """Tells which edges at the subject have the direction, relation and type asked for."""

    def __init__(self, graph: Graph, subject_node: str, question: GraphRequest) -> None:
        self._graph = graph
        self._subject_node = subject_node
        self._question = question
        self._relation_key = comparable_name(graph.vocabulary.declared_relation(question.rel))

    def accepts(self, edge: Edge) -> bool:
        return self.has_direction_and_relation(edge) and self._has_type_at_other_end(edge)

    def has_direction_and_relation(self, edge: Edge) -> bool:
        if self._relation_key and comparable_name(edge.relation) != self._relation_key:
            return False
        if self._question.direction == "in":
            return edge.target == self._subject_node
        if self._question.direction == "out":
            return edge.source == self._subject_node
        return self._subject_node in (edge.source, edge.target)

    def _has_type_at_other_end(self, edge: Edge) -> bool:
        if not self._question.type:
            return True
        other = self._graph.bundle.get(edge.other_end(self._subject_node))
        if other is None:
            return False
        return self._graph.vocabulary.is_a(other.type, self._question.type)


def _most_telling_first(facts: list[Fact], vocabulary: Vocabulary) -> list[Fact]:
    """The facts by relation and then by length of chain, so that the best survive a limit."""
    ranks = {BOUND_TO: 0, vocabulary.declared_relation(DEPENDS_ON): 1, RELATED: 3}
    rank_of_other_relations = 2

    def rank_and_length(fact: Fact) -> tuple[int, int]:
        return ranks.get(fact.edge.relation, rank_of_other_relations), len(fact.chain)

    return sorted(facts, key=rank_and_length)


def _cuts_by_limit(edge_count: int, limit: int | None) -> list[str]:
    """A phrase that says how many edges the limit leaves out, if it leaves out any."""
    if limit is None or edge_count <= limit:
        return []
    return [f"{edge_count - limit} more edge(s) are past the limit"]


def _types_of(subject: _Subject, vocabulary: Vocabulary) -> list[SubjectType]:
    if subject.concept is None:
        return []
    classes = vocabulary.classes_of(subject.concept.type)
    return [{"type": name, "axioms": list(axioms)} for name, axioms in classes.items()]
