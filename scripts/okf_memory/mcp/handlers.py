"""Carrying out each tool's request, and shaping its result for a model."""

from collections.abc import Mapping

from okf_memory.audit.check import check
from okf_memory.audit.review import review
from okf_memory.audit.sync import sync
from okf_memory.audit.validate import validate
from okf_memory.errors import Refusal
from okf_memory.format.frontmatter_block import body_of
from okf_memory.graph.ontology import RELATED
from okf_memory.graph.questions import answer_question
from okf_memory.graph.statistics import statistics
from okf_memory.history.changes import changes
from okf_memory.mcp.tools import BatchRequest, ReportRequest, ViewRequest
from okf_memory.recall.show import show
from okf_memory.requests.audits import CheckRequest, ReviewRequest, SyncRequest, ValidateRequest
from okf_memory.requests.batches import read_operations
from okf_memory.requests.declaration import Request
from okf_memory.requests.lookups import SearchRequest, ShowRequest
from okf_memory.requests.reports import ChangesRequest, GraphRequest
from okf_memory.requests.writes import (
    CreateRequest,
    RelateRequest,
    UpdateRequest,
    VerifyRequest,
    WriteRequest,
)
from okf_memory.search.query import search
from okf_memory.specs.progress_report import spec_report, without_done
from okf_memory.store.bundle_place import note_on_place
from okf_memory.store.memory import Memory
from okf_memory.write.batch import AWAITS_FOLD, perform
from okf_memory.write.first_write import init_bundle_for
from okf_memory.write.new_bundle import default_place
from okf_memory.write.seen_bodies import SeenBodies, body_digest
from okf_memory.write.transaction import Author, WriteOptions

ToolResult = Mapping[str, object]

_AUTHOR = Author("agent/mcp")
_DONE = {CreateRequest: "Created", UpdateRequest: "Updated", RelateRequest: "Linked"}


def handle(memory: Memory, request: Request, seen: SeenBodies) -> ToolResult:
    """The result of a request. `seen` has the bodies that this client has read or written."""
    match request:
        case SearchRequest():
            return {"results": search(memory, request)}
        case ReportRequest(report="specs"):
            return without_done(spec_report(memory))
        case ReportRequest():
            return statistics(memory)
        case ShowRequest():
            return _show(memory, request, seen)
        case ViewRequest():
            from okf_memory.viewer.excerpt import excerpt  # most clients show no viewer

            return excerpt(memory, request.opened, request.listed)
        case GraphRequest():
            return answer_question(memory, request)
        case CreateRequest() | UpdateRequest() | RelateRequest():
            return _write_one(memory, request, seen)
        case BatchRequest():
            return _write_batch(memory, request, seen)
        case CheckRequest():
            return check(memory, request)
        case SyncRequest():
            return sync(memory, request)
        case ReviewRequest():
            return review(memory, request)
        case ValidateRequest():
            return validate(memory, request)
        case ChangesRequest():
            return changes(memory, request)
    raise TypeError(f"No tool takes a {type(request).__name__}.")


def create_bundle_for(request: Request, path: str | None, start: str) -> str | None:
    """Create the bundle that a first write needs, unless that write would be refused.

    Returns a note for the agent if the bundle could not go in the usual place.
    """
    if isinstance(request, BatchRequest):
        writes = _read_batch(request)
    else:
        assert isinstance(request, CreateRequest)  # no other can succeed in an empty bundle
        writes = [request]
    place = path or default_place(start)
    init_bundle_for(writes, _AUTHOR, place, start)
    if path:
        return None
    return note_on_place(place)


def _show(memory: Memory, request: ShowRequest, seen: SeenBodies) -> ToolResult:
    concept = show(memory, request)
    bundle, _ = memory.locate(concept["id"])
    seen[f"{bundle.path}/{concept['path']}"] = body_digest(body_of(concept["raw_content"]))
    result: dict[str, object] = dict(concept)
    del result["raw_content"]  # it would say everything twice
    # Only the typed links add anything to `inbound` and `outbound`.
    backlinks = [link for link in concept.get("backlinks", []) if link["rel"] != RELATED]
    links = [link for link in concept.get("links", []) if link["rel"] != RELATED]
    for key, typed in (("backlinks", backlinks), ("links", links)):
        result.pop(key, None)
        if typed:
            result[key] = typed
    return result


def _write_one(
    memory: Memory, request: CreateRequest | UpdateRequest | RelateRequest, seen: SeenBodies
) -> ToolResult:
    outcome = perform(memory, [request], _AUTHOR, WriteOptions(), seen)
    result: dict[str, object] = dict(outcome.results[0])
    del result["op"]
    if isinstance(request, RelateRequest):
        result["source_id"] = result.pop("source")
        result["target_id"] = result.pop("target")
    if result.get("changed", True):
        message = f"{_DONE[type(request)]} {result['concept_id']}."
    else:
        message = "No change."
    if outcome.pending:
        message += f" {AWAITS_FOLD}"
    return {"success": True, **result, "bundle": outcome.bundle, "message": message}


def _read_batch(batch: BatchRequest) -> list[WriteRequest]:
    requests = read_operations(batch.operations)
    if any(isinstance(request, VerifyRequest) for request in requests):
        raise Refusal("Only a person verifies. To say that a concept is still true, use confirm.")
    return requests


def _write_batch(memory: Memory, batch: BatchRequest, seen: SeenBodies) -> ToolResult:
    requests = _read_batch(batch)
    outcome = perform(memory, requests, _AUTHOR, WriteOptions(dry_run=batch.dry_run), seen)
    result = {"success": True, "results": outcome.results, "bundle": outcome.bundle}
    if batch.dry_run:
        return {**result, "dry_run": True, "diff": outcome.diff}
    return {**result, "pending": outcome.pending}
