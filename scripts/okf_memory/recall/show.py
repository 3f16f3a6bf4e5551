"""One concept in full."""

from typing import Any

from okf_memory import limits
from okf_memory.disk.files import read_bytes
from okf_memory.format.concept import as_list
from okf_memory.graph.edges import Graph
from okf_memory.graph.neighbourhood import neighbourhood
from okf_memory.recall.summary import SUMMARISED, facts_of, neighbours_of
from okf_memory.requests.lookups import ShowRequest
from okf_memory.specs.progress_report import progress_of
from okf_memory.specs.tasks import is_work
from okf_memory.store.memory import Memory

_AS_WRITTEN = ("resource", "generated", "superseded_by", "stale_after")
_LISTS = ("verified", "sources")


def show(memory: Memory, request: ShowRequest) -> dict[str, Any]:
    from okf_memory.format.parse import parse_concept

    address, depth, max_bytes = request
    limits.check_range("depth", depth, 0, limits.GRAPH_DEPTH)
    limits.check_range("size budget", max_bytes, 1, limits.MCP_LINE_BYTES)
    bundle, cached = memory.concept(address)
    # Parsed again, so that the hash and the text are of one and the same read.
    data = read_bytes(bundle.path, cached.path) or b""
    concept, body = parse_concept(cached.id, data)
    summary, successor = facts_of(bundle, concept), bundle.successor(concept)
    fields = concept.fields
    graph = Graph(bundle)
    inbound, outbound = graph.edges_to(concept.id), graph.edges_from(concept)
    optional = {
        **{key: fields.get(key) for key in _AS_WRITTEN},
        **{key: as_list(fields.get(key)) for key in _LISTS},
        "extra": {k: v for k, v in fields.items() if k not in _AS_WRITTEN + _LISTS + SUMMARISED},
        "successor": successor and bundle.address(successor.id),
        "work": is_work(graph.vocabulary, concept.type) and progress_of(bundle, concept.id),
        "backlinks": [{"source": bundle.address(e.source), "rel": e.relation} for e in inbound],
        "links": [{"target": bundle.address(e.target), "rel": e.relation} for e in outbound],
    }
    return {
        "id": bundle.address(concept.id),
        "path": concept.path,
        **summary,
        **{key: value for key, value in optional.items() if value},
        **neighbours_of(bundle, concept),
        **(neighbourhood(graph, concept.id, depth, max_bytes) if depth else {}),
        "body": body.strip("\r\n"),
        "raw_content": data.decode(errors="replace"),
    }
