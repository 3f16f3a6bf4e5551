"""Telling whether a call of our write tools is no more than an edit of the project's bundle."""

import os

from okf_memory import dependencies
from okf_memory.errors import NoBundle, Refusal
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.format.ids import normalize_id
from okf_memory.git.worktrees import worktree_root
from okf_memory.governance.authority import NeedsPerson
from okf_memory.hooks.governed_file import find_governing
from okf_memory.locations import is_inside, relative_path
from okf_memory.requests.batches import ADDRESS_ARGUMENTS, read_operations
from okf_memory.requests.declaration import given_values
from okf_memory.requests.writes import (
    CreateRequest,
    MoveRequest,
    UpdateRequest,
    VerifyRequest,
    WriteRequest,
)
from okf_memory.store.bundle import RULES_ONLY
from okf_memory.store.memory import Memory


def files_of_plain_write(start: str, operations: list[object]) -> list[str]:
    """The real paths of the concepts that the operations name, and of their log and index.

    The list is empty if they reach another scope or repository, or if a person has a say in them.
    """
    dependencies.provide_for_client()
    requests = read_operations(operations)
    if any(isinstance(each, MoveRequest) for each in requests):
        return []  # it also rewrites concepts that it does not name
    memory = Memory(start=start, deadline=RULES_ONLY)
    files = []
    for address in _addresses_in(requests):
        bundle, concept_id = memory.run(lambda _: _locate(memory, address))  # noqa: B023
        if not bundle or not _is_ordinary_folder(bundle, start):
            return []
        for name in (concept_id, "log", "index"):
            file = os.path.realpath(os.path.join(bundle, f"{name}.md"))
            if not is_inside(file, bundle) or _is_held(file, bundle, start):
                return []
            files.append(file)
    if _needs_person(requests, start):
        return []
    return files


def _addresses_in(requests: list[WriteRequest]) -> set[str]:
    addresses = set()
    for values in map(given_values, requests):
        addresses |= {str(values[name]) for name in ADDRESS_ARGUMENTS if name in values}
    return addresses


def _locate(memory: Memory, address: str) -> tuple[str, str]:
    """The real path of the project's bundle for an address, or "" for another scope, and the id."""
    try:
        bundle, concept_id = memory.locate(address)
    except NoBundle:
        if ":" in address or address.startswith("@"):
            return "", address
        from okf_memory.write.new_bundle import default_place

        return os.path.realpath(default_place(memory.start)), normalize_id(address)
    if bundle.scope != "project":
        return "", concept_id
    if concept := bundle.get(concept_id) or bundle.moved_from(concept_id):
        concept_id = concept.id
    return os.path.realpath(bundle.path), concept_id


def _is_ordinary_folder(bundle: str, start: str) -> bool:
    """Whether it is in the worktree of `start`, and in no hidden folder, as settings are."""
    root = worktree_root(start)
    if worktree_root(bundle) != root:
        return False
    names = relative_path(bundle, root or start).split("/")
    return not any(name.startswith(".") and name not in (".", *BUNDLE_NAMES) for name in names)


def _is_held(file: str, bundle: str, start: str) -> bool:
    if not os.path.isdir(bundle):
        return False
    return bool(find_governing(file, start, [bundle]).of_tier("hold"))


def _claims_review(request: WriteRequest) -> bool:
    if isinstance(request, CreateRequest | UpdateRequest):
        return "verified" in (request.fields.set or {})
    return isinstance(request, VerifyRequest)


def _needs_person(requests: list[WriteRequest], start: str) -> bool:
    if any(map(_claims_review, requests)):
        return True
    if all(isinstance(each, CreateRequest) for each in requests):
        return False  # a new concept weakens nothing
    from okf_memory.write.batch import perform
    from okf_memory.write.transaction import Author, WriteOptions

    def try_out(memory: Memory) -> None:
        perform(memory, requests, Author("agent/mcp"), WriteOptions(dry_run=True))

    try:
        Memory(start=start).run(try_out)
    except (NeedsPerson, NoBundle):
        return True
    except Refusal:
        pass  # the server will refuse it too, and tell the agent why
    return False
