"""Carrying out one write or several, all or nothing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.frontmatter_block import body_of
from okf_memory.format.text import short_hash
from okf_memory.locations import okf, shown
from okf_memory.requests.writes import Request, checked_write
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.write.confirm import confirm
from okf_memory.write.create import create
from okf_memory.write.move import move
from okf_memory.write.relate import relate
from okf_memory.write.results import Result
from okf_memory.write.transaction import Author, Write, writing
from okf_memory.write.update import deprecate, update
from okf_memory.write.verify import verify

_HANDLERS: dict[str, Callable[[Write, Request], Result]] = {
    "create": create,
    "update": update,
    "relate": relate,
    "confirm": confirm,
    "move": move,
    "deprecate": deprecate,
    "verify": verify,
}
_ADDRESSES = ("concept_id", "source_id", "target_id", "new_id", "by")

# A digest of each body as a client last saw it, by the concept's file.
SeenBodies = dict[str, str]


class Outcome(NamedTuple):
    results: list[Result]
    bundle: str
    pending: bool  # the log and indexes have yet to be folded
    diff: str  # for a dry run


def perform(
    memory: Memory,
    requests: Sequence[object],
    author: Author,
    *,
    dry_run: bool = False,
    logs: bool = True,
    lists: bool = True,
    seen: SeenBodies | None = None,
) -> Outcome:
    limits.enforce(
        "The number of operations", len(requests), limits.BATCH_OPERATIONS, "Split the batch."
    )
    if not requests:
        raise Refusal("There are no operations. Give a list of at least one.")
    steps = []
    for number, request in enumerate(requests, 1):
        with _numbered(number, len(requests)):
            steps.append(_located(memory, checked_write(request)))
    bundle, results = steps[0][0], []
    if any(other is not bundle for other, _ in steps):
        raise Refusal("A batch writes to one scope. Split it.")
    with writing(memory, bundle, author, dry_run=dry_run) as write:
        write.logs, write.lists = logs, lists
        for number, (_, step) in enumerate(steps, 1):
            with _numbered(number, len(requests)):
                _check_seen(write, step, seen or {})
                write.note = step.get("change_note", "")
                results.append({"op": step["op"], **_HANDLERS[step["op"]](write, step)})
    if seen is not None and not dry_run:
        _note_seen(write, [step for _, step in steps], seen)
    pending = bool(write.entries) and not write.folded
    return Outcome(results, shown(bundle.path), pending, write.diff() if dry_run else "")


def body_digest(body: str) -> str:
    return short_hash(body.replace("\r\n", "\n").strip())


@contextmanager
def _numbered(number: int, count: int) -> Iterator[None]:
    """In a batch, a refusal says which operation it is about."""
    try:
        yield
    except Refusal as refusal:
        if count > 1:
            refusal.args = (f"Operation {number}: {refusal} No operation was applied.",)
        raise


def _located(memory: Memory, request: Mapping[str, Any]) -> tuple[Bundle, dict[str, Any]]:
    """The request's bundle, and the request with plain ids in place of addresses."""
    found = {key: memory.locate(request[key]) for key in _ADDRESSES if key in request}
    bundle, *others = (bundle for bundle, _ in found.values())
    if any(other is not bundle for other in others):
        raise Refusal("Both concepts must be in one scope. Give each the same prefix.")
    return bundle, {**request, **{key: concept_id for key, (_, concept_id) in found.items()}}


def _check_seen(write: Write, request: Request, seen: SeenBodies) -> None:
    concept_id = request.get("concept_id", "")
    known = seen.get(f"{write.bundle.path}/{concept_id}.md")
    if known and request["op"] == "update" and "body" in request and "expected_hash" not in request:
        current = write.bundle.get(concept_id)
        if current and body_digest(write.bundle.body(concept_id)) != known:
            raise Refusal(
                f"The body of {current.path} has changed since you read it. Nothing was written. "
                f"Read it again (okf_show, or {okf('show', write.bundle.address(concept_id))}) "
                "and merge your change.",
                current_hash=current.hash,
            )


def _note_seen(write: Write, requests: list[dict[str, Any]], seen: SeenBodies) -> None:
    """A client knows a body that it wrote, and one that it knew before its own write."""
    authored = {f"{request['concept_id']}.md" for request in requests if "body" in request}
    for path, (old, new) in write.replacements.items():
        key = f"{write.bundle.path}/{path}"
        if new and path.removesuffix(".md") in write.touched:
            knew = old is None or seen.get(key) == body_digest(body_of(old.decode()))
            if knew or path in authored:
                seen[key] = body_digest(body_of(new.decode()))
