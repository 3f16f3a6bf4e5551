"""Carrying out one write or several, all or nothing."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from okf_memory.errors import Refusal
from okf_memory.locations import display_path
from okf_memory.requests.batches import ADDRESS_ARGUMENTS, numbering_refusals
from okf_memory.requests.declaration import given_values, make_request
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
from okf_memory.write.deprecate import deprecate
from okf_memory.write.move import move
from okf_memory.write.relate import relate
from okf_memory.write.results import WriteResult
from okf_memory.write.seen_bodies import (
    SeenBodies,
    refuse_unseen_change,
    remember_written_bodies,
)
from okf_memory.write.transaction import Author, Write, WriteOptions, open_write
from okf_memory.write.update import update
from okf_memory.write.verify import verify

AWAITS_FOLD = "index.md and log.md are updated later, in one step (the next fold)."


class Outcome(NamedTuple):
    results: list[WriteResult]  # one for each request
    bundle: str  # its folder, as the user would name it
    pending: bool  # the log and indexes have yet to be folded
    diff: str  # empty unless it was a dry run
    files: list[str]  # all that it changes, as paths in the bundle


def perform(
    memory: Memory,
    requests: Sequence[WriteRequest],
    author: Author,
    options: WriteOptions,
    seen: SeenBodies | None = None,
) -> Outcome:
    """Carry out one or more requests on a single bundle, all of them or none.

    `seen` has the bodies that an MCP client has read. It is checked, then brought up to date.
    """
    bundle, steps = _resolve_batch(memory, requests)
    if not options.dry_run and not os.path.isdir(bundle.path):
        # Locking a personal scope makes its folder, which a refused write must not leave behind.
        perform(memory, requests, author, options._replace(dry_run=True), seen)
    with open_write(memory, bundle, author, options) as write:
        results = _stage_all(write, steps, seen or {})
    diff = ""
    if options.dry_run:
        diff = write.diff()
    elif seen is not None:
        remember_written_bodies(write, steps, seen)
    files = list(write.replacements)
    return Outcome(results, display_path(bundle.path), write.awaits_fold, diff, files)


def _resolve_batch(
    memory: Memory, requests: Sequence[WriteRequest]
) -> tuple[Bundle, list[WriteRequest]]:
    """The one bundle that the requests write to, and the requests with plain ids."""
    bundles = set()
    steps = []
    for number, request in enumerate(requests, 1):
        with numbering_refusals(number, len(requests)):
            bundle, step = _resolve_addresses(memory, request)
        bundles.add(bundle)
        steps.append(step)
    if len(bundles) > 1:
        raise Refusal("A batch writes to one scope, and one bundle of it. Split it by prefix.")
    return bundles.pop(), steps


def _resolve_addresses(memory: Memory, request: WriteRequest) -> tuple[Bundle, WriteRequest]:
    """The request's bundle, and the request with plain ids: `tabs` in place of `user:tabs`."""
    values = given_values(request)
    bundles = set()
    for name in ADDRESS_ARGUMENTS:
        if name in values:
            bundle, concept_id = memory.locate(str(values[name]))
            bundles.add(bundle)
            values[name] = concept_id
    if len(bundles) > 1:
        raise Refusal("Both concepts must be in one scope and bundle. Give each the same prefix.")
    return bundles.pop(), make_request(type(request), values)


def _stage_all(write: Write, steps: list[WriteRequest], seen: SeenBodies) -> list[WriteResult]:
    results = []
    for number, step in enumerate(steps, 1):
        with numbering_refusals(number, len(steps)):
            refuse_unseen_change(write, step, seen)
            results.append(_stage(write, step, in_batch=len(steps) > 1))
    return results


def _stage(write: Write, request: WriteRequest, *, in_batch: bool) -> WriteResult:
    match request:
        case CreateRequest():
            return create(write, request, in_batch=in_batch)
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
