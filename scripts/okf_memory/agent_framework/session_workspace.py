"""What one session may reach: the project's memory, and the notes and turns of its identity."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from okf_memory.errors import Refusal
from okf_memory.locations import OPENED_BUNDLES, is_inside
from okf_memory.mcp.caller_workspace import CallerWorkspace
from okf_memory.mcp.tool_arguments import ToolCall
from okf_memory.mcp.tools import BatchRequest, ViewRequest
from okf_memory.requests.batches import ADDRESS_ARGUMENTS, read_operations
from okf_memory.requests.declaration import Request, given_values
from okf_memory.requests.writes import WriteRequest
from okf_memory.store.memory import Memory

Writes = Literal["none", "notes", "project"]

_MOST_OPEN_SESSIONS = 32  # each keeps files open


class Access(NamedTuple):
    project: str
    folder: str  # of the identity
    session_id: str
    writes: Writes


class SessionWorkspace(CallerWorkspace):
    def __init__(self, access: Access) -> None:
        super().__init__(access.project, os.path.join(access.folder, "notes"))
        self._may_write_project = access.writes == "project"
        # Turns are ranked apart, or a question that is asked often would crowd out its answer.
        turns_folder = os.path.realpath(os.path.join(access.folder, "turns"))
        self.turns = Memory(self.place.bundle, self.place.start, user_folder=turns_folder)

    def run(self, call: ToolCall) -> Mapping[str, object]:
        if isinstance(call.request, ViewRequest):  # it quotes code, as only the audits may
            raise Refusal("There is no viewer here. Leave out '_view'.")
        if not self._may_write_project:
            for address in _addresses_written_by(call.request):
                if not address.startswith("user:"):
                    raise Refusal(f"The project is read-only here. For a note, use user:{address}.")
        return super().run(call)


@lru_cache(_MOST_OPEN_SESSIONS)
def workspace_for(access: Access) -> SessionWorkspace:
    # Redaction reads a file of each bundle that was ever opened, and users may be countless.
    all_identities = os.path.realpath(os.path.dirname(access.folder))
    OPENED_BUNDLES.difference_update(
        [bundle for bundle in OPENED_BUNDLES if is_inside(bundle, all_identities)]
    )
    return SessionWorkspace(access)


def _addresses_written_by(request: Request) -> list[str]:
    writes: list[WriteRequest] = []
    if isinstance(request, BatchRequest):
        writes = read_operations(request.operations)
    elif isinstance(request, WriteRequest):
        writes = [request]
    addresses = []
    for write in writes:
        values = given_values(write)
        addresses += [str(values[name]) for name in ADDRESS_ARGUMENTS if name in values]
    return addresses
