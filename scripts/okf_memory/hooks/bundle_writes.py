"""Telling whether a call of our write tools is no more than an edit of the project's bundle."""

import os
from pathlib import Path, PurePosixPath

from okf_memory import dependencies
from okf_memory.errors import NoBundle, Refusal
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.format.ids import normalize_id
from okf_memory.git.worktrees import worktree_root
from okf_memory.governance.authority import NeedsPerson
from okf_memory.hooks.governed_file import is_any_held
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
from okf_memory.store.bundle_signs import JOURNAL, OWN_FOLDER, WORK
from okf_memory.store.ledger import FOLDED, LISTED, PENDING, baseline_path
from okf_memory.store.memory import Memory
from okf_memory.store.settings import SETTINGS
from okf_memory.write.batch import perform
from okf_memory.write.new_bundle import default_place
from okf_memory.write.transaction import Author, WriteOptions

_FILES_OF_EVERY_WRITE = ("log.md", JOURNAL, f"{WORK}/lock", f"{WORK}/written")
_FILES_OF_NEW_BUNDLE = (
    ".gitattributes",
    f"{OWN_FOLDER}/.gitattributes",
    f"{WORK}/.gitignore",
    f"{PENDING}/.keep",
    f"{PENDING}/any.entry",
    SETTINGS,
    FOLDED,
    LISTED,
)


def files_of_plain_write(start: str, operations: list[object]) -> list[str]:
    """The real paths of the files that the operations change, now or at the next fold.

    The list is empty if they reach another scope or repository, if a link is on the way, or if a
    person has a say in them.
    """
    dependencies.provide_for_client()
    requests = read_operations(operations)
    if any(isinstance(each, MoveRequest) for each in requests):
        return []  # it also rewrites concepts that it does not name
    if any(map(_claims_review, requests)):
        return []
    memory = Memory(start=start, deadline=RULES_ONLY)
    places = memory.run(lambda _: [_locate(memory, each) for each in _addresses_in(requests)])
    bundles = {bundle for bundle, _ in places}
    if len(bundles) != 1:
        return []
    bundle = bundles.pop()
    if not bundle or not _is_ordinary_folder(bundle, start) or _has_linked_name(bundle, start):
        return []
    concept_ids = [concept_id for _, concept_id in places]
    try:
        names = _written_names(requests, concept_ids, start)
    except (NeedsPerson, NoBundle):
        return []
    files = [os.path.normpath(os.path.join(bundle, name)) for name in sorted(names)]
    if any(os.path.realpath(file) != file or not is_inside(file, bundle) for file in files):
        return []
    if os.path.isdir(bundle) and is_any_held(files, start, bundle):
        return []
    return files


def _addresses_in(requests: list[WriteRequest]) -> set[str]:
    addresses = set()
    for values in map(given_values, requests):
        addresses |= {str(values[name]) for name in ADDRESS_ARGUMENTS if name in values}
    return addresses


def _locate(memory: Memory, address: str) -> tuple[str, str]:
    """The path of the project's bundle for an address, or "" for another scope, and the id."""
    try:
        bundle, concept_id = memory.locate(address)
    except NoBundle:
        if ":" in address or address.startswith("@"):
            return "", address
        return default_place(memory.start), normalize_id(address)
    if bundle.scope != "project":
        return "", concept_id
    if concept := bundle.get(concept_id) or bundle.moved_from(concept_id):
        concept_id = concept.id
    return bundle.path, concept_id


def _is_ordinary_folder(bundle: str, start: str) -> bool:
    """Whether it is in the worktree of `start`, and in no hidden folder, as settings are."""
    root = worktree_root(start)
    if worktree_root(bundle) != root:
        return False
    names = relative_path(bundle, root or start).split("/")
    return not any(name.startswith(".") and name not in (".", *BUNDLE_NAMES) for name in names)


def _has_linked_name(bundle: str, start: str) -> bool:
    """Whether a link such as `knowledge` leads to the bundle. A rule may use either path."""
    for folder in (Path(start), *Path(start).parents, *Path(bundle).parents):
        for name in BUNDLE_NAMES:
            path = str(folder / name)
            if path != bundle and os.path.realpath(path) == bundle:
                return True
    return False


def _claims_review(request: WriteRequest) -> bool:
    if isinstance(request, CreateRequest | UpdateRequest):
        return "verified" in (request.fields.set or {})
    return isinstance(request, VerifyRequest)


def _written_names(requests: list[WriteRequest], concept_ids: list[str], start: str) -> set[str]:
    """The files that change, as paths in the bundle. Raises NeedsPerson as the write would."""
    names = set(_FILES_OF_EVERY_WRITE)
    for concept_id in concept_ids:
        names.add(f"{concept_id}.md")
        names.update(str(folder / "index.md") for folder in PurePosixPath(concept_id).parents)

    def try_out(memory: Memory) -> list[str]:
        return perform(memory, requests, Author("agent/mcp"), WriteOptions(dry_run=True)).files

    try:
        names.update(Memory(start=start).run(try_out))
    except NoBundle:
        if not all(isinstance(each, CreateRequest) for each in requests):
            raise
        names.update(_FILES_OF_NEW_BUNDLE, map(baseline_path, concept_ids))
    except NeedsPerson:
        raise
    except Refusal:
        pass  # the server will refuse it too, and tell the agent why
    return names
