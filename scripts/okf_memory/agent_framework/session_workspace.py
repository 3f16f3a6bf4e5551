"""What one session may reach: the project's memory, and the notes and turns of its identity."""

import glob
import os
import shutil
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from okf_memory.errors import Refusal
from okf_memory.locations import OPENED_BUNDLES, is_inside
from okf_memory.mcp.caller_workspace import CallerWorkspace, refuse_unread_bodies, writes_in
from okf_memory.mcp.tool_arguments import ToolCall
from okf_memory.mcp.tools import ViewRequest
from okf_memory.requests.batches import ADDRESS_ARGUMENTS
from okf_memory.requests.declaration import given_values
from okf_memory.requests.writes import WriteRequest
from okf_memory.search.postings import Postings
from okf_memory.store.database import delete_database, file_for
from okf_memory.store.memory import Memory

Writes = Literal["none", "notes", "project"]

_MOST_WORKSPACES = 32  # each keeps files open


class Access(NamedTuple):
    project: str
    folder: str  # of the identity
    is_anonymous: bool
    writes: Writes


class SessionWorkspace(CallerWorkspace):
    def __init__(self, access: Access) -> None:
        super().__init__(access.project, os.path.join(access.folder, "notes"))
        self._access = access
        # Turns are ranked apart, or a question that is asked often would crowd out its answer.
        turns_folder = os.path.realpath(os.path.join(access.folder, "turns"))
        self.turns = Memory(self.place.bundle, self.place.start, user_folder=turns_folder)

    def run(self, call: ToolCall) -> Mapping[str, object]:
        if isinstance(call.request, ViewRequest):  # it quotes code, as only the audits may
            raise Refusal("There is no viewer here. Leave out '_view'.")
        writes = writes_in(call.request)
        for address in _addresses_in(writes):
            is_note = address.startswith("user:")
            if is_note and self._access.is_anonymous:
                raise Refusal("This session has no user, so no note can be kept for one.")
            if not is_note and self._access.writes != "project":
                raise Refusal(f"The project is read-only here. For a note, use user:{address}.")
        refuse_unread_bodies(writes)
        return super().run(call)

    def index_project(self) -> bool:
        """Read and index the project's bundles. Returns whether they have any concept."""

        def index(memory: Memory) -> bool:
            bundles = memory.bundles("project")
            for bundle in bundles:
                Postings(bundle.cache, memory.deadline)
            return any(next(bundle.cache.concepts(), None) for bundle in bundles)

        return self.memory.run(index)


@lru_cache(_MOST_WORKSPACES)
def workspace_for(access: Access) -> SessionWorkspace:
    # Redaction reads a file of each bundle that was ever opened, and users may be countless.
    all_identities = os.path.realpath(os.path.dirname(access.folder))
    OPENED_BUNDLES.difference_update(
        [bundle for bundle in OPENED_BUNDLES if is_inside(bundle, all_identities)]
    )
    return SessionWorkspace(access)


def delete_identity(folder: str) -> None:
    """Delete an identity's notes and turns, and the copies of them that are cached for search."""
    workspace_for.cache_clear()  # which closes the caches
    if os.path.isdir(folder):
        shutil.rmtree(folder)
    for name in ("notes", "turns"):
        caches, file = os.path.split(file_for(os.path.realpath(os.path.join(folder, name))))
        checksum, _, _version = file.partition("-")
        for of_any_version in glob.glob(f"{checksum}-*", root_dir=caches):
            delete_database(os.path.join(caches, of_any_version))


def _addresses_in(writes: list[WriteRequest]) -> list[str]:
    addresses = []
    for write in writes:
        values = given_values(write)
        addresses += [str(values[name]) for name in ADDRESS_ARGUMENTS if name in values]
    return addresses
