"""One concept in full, as the result of `okf show`."""

from typing import TypedDict

from okf_memory import limits
from okf_memory.disk.files import read_bytes
from okf_memory.format.concept import Concept, Frontmatter, as_list
from okf_memory.format.parse import parse_concept
from okf_memory.format.refs import parse_refs
from okf_memory.freshness.assess import freshness_of, is_in_baseline
from okf_memory.graph.edges import Graph
from okf_memory.graph.neighbourhood import Neighbour, neighbourhood_of
from okf_memory.recall.summary import (
    SUMMARISED,
    LinkedIds,
    SummaryFields,
    linked_ids_of,
    summary_fields_of,
)
from okf_memory.requests.lookups import ShowRequest
from okf_memory.secrets.redaction import redact_parsed
from okf_memory.specs.progress_report import ItemProgress, progress_of
from okf_memory.specs.task_board import is_spec_or_task
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory

# The frontmatter keys that have a place of their own in the result. All others go under `extra`.
_KNOWN_KEYS = (
    *SUMMARISED,
    "resource",
    "generated",
    "superseded_by",
    "stale_after",
    "verified",
    "sources",
)


class InboundLink(TypedDict):
    source: str
    rel: str


class OutboundLink(TypedDict):
    target: str
    rel: str


class _OtherFields(TypedDict, total=False):
    """The frontmatter that a summary leaves out, as it is written."""

    resource: object
    generated: object
    superseded_by: object
    stale_after: object
    verified: list[object]
    sources: list[object]
    extra: Frontmatter


class _Connections(LinkedIds, total=False):
    """How a concept stands to others, and to the code."""

    successor: str  # what to use instead of a deprecated concept
    dead_refs: list[str]  # those that match nothing
    work: ItemProgress  # for a spec or a task
    backlinks: list[InboundLink]
    links: list[OutboundLink]
    # These two are there if the request gives a depth.
    neighborhood: list[Neighbour]
    truncated: bool


class ShownConcept(SummaryFields, _OtherFields, _Connections):
    id: str
    path: str
    body: str
    raw_content: str


def show(memory: Memory, request: ShowRequest) -> ShownConcept:
    limits.check_range("depth", request.depth, 0, limits.GRAPH_DEPTH)
    limits.check_range("size budget", request.max_bytes, 1, limits.MCP_LINE_BYTES)
    bundle, cached = memory.concept(request.concept_id)
    # Parsed again, so that the hash and the text are of one and the same read.
    content = read_bytes(bundle.path, cached.path) or b""
    concept, body = parse_concept(cached.id, content)
    if bundle.cache.has_secret(cached.path):
        concept, body = redact_parsed(concept, body, content.decode(errors="replace"), bundle.path)
    shown: ShownConcept = {
        "id": bundle.address(concept.id),
        "path": concept.path,
        **summary_fields_of(bundle, concept),
        **_other_fields_of(concept.fields),
        **_connections_of(Graph(bundle), concept, request),
        "body": body.strip("\r\n"),
        "raw_content": content.decode(errors="replace"),
    }
    if shown["freshness"] == "broken":
        from okf_memory.freshness.moved_members import hint_at_renames  # seldom needed

        gone_refs = freshness_of(bundle, concept, needs_commit=False).gone_refs
        shown["drift"] += hint_at_renames(bundle, concept, gone_refs)
    if shown["freshness"] in ("fresh", "unknown") and (dead := _dead_refs(bundle, concept)):
        shown["dead_refs"] = dead
    return shown


def _dead_refs(bundle: Bundle, concept: Concept) -> list[str]:
    """The refs that watch nothing. A rule's glob may be for files that are yet to be made."""
    if bundle.scope not in ("project", "local") or concept.deprecated:
        return []
    dead = []
    for text, ref in parse_refs(concept.refs).items():
        if ref.is_glob and concept.governance != "context":
            continue
        if not bundle.ledger.baselines(concept.id):
            ref = ref._replace(symbol="")  # an untouched file is never parsed
        if not is_in_baseline(bundle, concept, ref) and bundle.code.lacks(ref):
            dead.append(text)
    return dead


def _other_fields_of(fields: Frontmatter) -> _OtherFields:
    other: _OtherFields = {}
    for key in ("resource", "generated", "superseded_by", "stale_after"):
        if value := fields.get(key):
            other[key] = value
    for list_key in ("verified", "sources"):
        if items := as_list(fields.get(list_key)):
            other[list_key] = items
    extra = {key: value for key, value in fields.items() if key not in _KNOWN_KEYS}
    if extra:
        other["extra"] = extra
    return other


def _connections_of(graph: Graph, concept: Concept, request: ShowRequest) -> _Connections:
    bundle = graph.bundle
    connections: _Connections = {}
    if successor := bundle.successor(concept):
        connections["successor"] = bundle.address(successor.id)
    if is_spec_or_task(graph.vocabulary, concept.type):
        progress = progress_of(bundle, concept.id)
        if progress:
            connections["work"] = progress
    if inbound := graph.edges_to(concept.id):
        connections["backlinks"] = [
            {"source": bundle.address(edge.source), "rel": edge.relation} for edge in inbound
        ]
    if outbound := graph.edges_from(concept):
        connections["links"] = [
            {"target": bundle.address(edge.target), "rel": edge.relation} for edge in outbound
        ]
    connections = {**connections, **linked_ids_of(bundle, concept)}
    if request.depth:
        neighbourhood = neighbourhood_of(graph, concept.id, request.depth, request.max_bytes)
        connections["neighborhood"] = neighbourhood.neighbours
        connections["truncated"] = neighbourhood.truncated
    return connections
