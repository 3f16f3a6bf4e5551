"""Carrying out one write or several, all or nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from okf_memory.errors import Refusal
from okf_memory.format.frontmatter_block import body_of
from okf_memory.format.text import short_hash
from okf_memory.locations import display_path
from okf_memory.requests.advice import suggest
from okf_memory.requests.batches import numbering_refusals
from okf_memory.requests.declaration import command_of, given_values, make_request
from okf_memory.requests.lookups import ShowRequest
from okf_memory.requests.writes import (
    ConfirmRequest,
    CreateRequest,
    DeprecateRequest,
    MoveRequest,
    RelateRequest,
    UpdateRequest,
    VerifyRequest,
    WriteRequest,
)
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.write.confirm import confirm
from okf_memory.write.create import create
from okf_memory.write.move import move
from okf_memory.write.relate import relate
from okf_memory.write.results import WriteResult
from okf_memory.write.transaction import Author, Write, WriteOptions, open_write
from okf_memory.write.update import deprecate, update
from okf_memory.write.verify import verify

AWAITS_FOLD = "The log and index follow at the next fold."
_ADDRESSES = ("concept_id", "source_id", "target_id", "new_id", "by")

# A digest of each body as a client last saw it, by the concept's file.
SeenBodies = dict[str, str]


class Outcome(NamedTuple):
    results: list[WriteResult]
    bundle: str
    pending: bool  # the log and indexes have yet to be folded
    diff: str  # for a dry run


def perform(
    memory: Memory,
    requests: Sequence[WriteRequest],
    author: Author,
    options: WriteOptions,
    seen: SeenBodies | None = None,
) -> Outcome:
    """Carry out one or more requests on a single bundle, all of them or none."""
    bundles = []
    steps = []
    for number, request in enumerate(requests, 1):
        with numbering_refusals(number, len(requests)):
            bundle, step = _resolve_addresses(memory, request)
        bundles.append(bundle)
        steps.append(step)
    bundle = bundles[0]
    if any(other is not bundle for other in bundles):
        raise Refusal("A batch writes to one scope. Split it.")
    results = []
    with open_write(memory, bundle, author, options) as write:
        for number, step in enumerate(steps, 1):
            with numbering_refusals(number, len(steps)):
                _check_seen(write, step, seen or {})
                results.append({"op": command_of(type(step)), **_stage(write, step)})
    if options.dry_run:
        return Outcome(results, display_path(bundle.path), write.awaits_fold, write.diff())
    if seen is not None:
        _note_seen(write, steps, seen)
    return Outcome(results, display_path(bundle.path), write.awaits_fold, "")


def _stage(write: Write, request: WriteRequest) -> WriteResult:
    match request:
        case CreateRequest():
            return create(write, request)
        case UpdateRequest():
            return update(write, request)
        case RelateRequest():
            return relate(write, request)
        case ConfirmRequest():
            return confirm(write, request)
        case MoveRequest():
            return move(write, request)
        case DeprecateRequest():
            return deprecate(write, request)
        case VerifyRequest():
            return verify(write, request)


def body_digest(body: str) -> str:
    return short_hash(body.replace("\r\n", "\n").strip())


def _resolve_addresses(memory: Memory, request: WriteRequest) -> tuple[Bundle, WriteRequest]:
    """The request's bundle, and the request with plain ids in place of addresses."""
    values = given_values(request)
    bundles = []
    for name in _ADDRESSES:
        if name in values:
            bundle, values[name] = memory.locate(str(values[name]))
            bundles.append(bundle)
    if any(other is not bundles[0] for other in bundles):
        raise Refusal("Both concepts must be in one scope. Give each the same prefix.")
    return bundles[0], make_request(type(request), values)


def _check_seen(write: Write, request: WriteRequest, seen: SeenBodies) -> None:
    if not isinstance(request, UpdateRequest):
        return
    concept_id = request.concept_id
    known = seen.get(f"{write.bundle.path}/{concept_id}.md")
    if known and request.fields.body is not None and request.expected_hash is None:
        current = write.bundle.get(concept_id)
        if current and body_digest(write.bundle.body(concept_id)) != known:
            raise Refusal(
                f"The body of {current.path} has changed since you read it. Nothing was written. "
                f"Read it again ({suggest(ShowRequest(write.bundle.address(concept_id)))}) "
                "and merge your change.",
                current_hash=current.hash,
            )


def _note_seen(write: Write, requests: list[WriteRequest], seen: SeenBodies) -> None:
    """A client knows a body that it wrote, and one that it knew before its own write."""
    authored = {
        f"{request.concept_id}.md"
        for request in requests
        if isinstance(request, CreateRequest | UpdateRequest) and request.fields.body is not None
    }
    for path, (old, new) in write.replacements.items():
        key = f"{write.bundle.path}/{path}"
        if new and path.removesuffix(".md") in write.touched:
            knew = old is None or seen.get(key) == body_digest(body_of(old.decode()))
            if knew or path in authored:
                seen[key] = body_digest(body_of(new.decode()))
