"""Keeping an MCP client from overwriting a body that has changed since the client read it."""

from collections.abc import Sequence

from okf_memory.errors import Refusal
from okf_memory.format.frontmatter_block import body_of
from okf_memory.format.text import short_hash
from okf_memory.requests.advice import suggest
from okf_memory.requests.lookups import ShowRequest
from okf_memory.requests.writes import CreateRequest, UpdateRequest, WriteRequest
from okf_memory.write.transaction import Write

# A digest of each body as a client last saw it, by the full path of the concept's file.
SeenBodies = dict[str, str]


def body_digest(body: str) -> str:
    """A hash of the body that ignores line ends and the space around it."""
    return short_hash(body.replace("\r\n", "\n").strip())


def refuse_unseen_change(write: Write, request: WriteRequest, seen: SeenBodies) -> None:
    """Refuse a new body if the stored one is no longer the one that the client saw."""
    if not isinstance(request, UpdateRequest) or request.fields.body is None:
        return
    if request.expected_hash is not None:
        return  # the client has its own, stricter check
    bundle = write.bundle
    seen_digest = seen.get(f"{bundle.path}/{request.concept_id}.md")
    if not seen_digest:
        return
    stored = bundle.get(request.concept_id)
    # Not the cache's copy, which is redacted.
    if stored and _digest_body_of(write.stored(stored.path) or b"") != seen_digest:
        read_again = suggest(ShowRequest(bundle.address(request.concept_id)))
        raise Refusal(
            f"The body of {stored.path} has changed since you read it. Nothing was written. "
            f"Read it again ({read_again}) and merge your change.",
            current_hash=stored.hash,
        )


def remember_written_bodies(
    write: Write, requests: Sequence[WriteRequest], seen: SeenBodies
) -> None:
    """Bring `seen` up to date with the client's own write.

    The client knows a body that it supplied, and one that it knew just before its write.
    """
    supplied = _ids_given_a_body(requests)
    for path, (old, new) in write.replacements.items():
        concept_id = path.removesuffix(".md")
        if not new or concept_id not in write.touched:
            continue
        file = f"{write.bundle.path}/{path}"
        knew_old_body = old is None or seen.get(file) == _digest_body_of(old)
        if knew_old_body or concept_id in supplied:
            seen[file] = _digest_body_of(new)


def _ids_given_a_body(requests: Sequence[WriteRequest]) -> set[str]:
    ids = set()
    for request in requests:
        if isinstance(request, CreateRequest | UpdateRequest) and request.fields.body is not None:
            ids.add(request.concept_id)
    return ids


def _digest_body_of(file_content: bytes) -> str:
    return body_digest(body_of(file_content.decode(errors="replace")))
