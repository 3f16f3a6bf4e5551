"""The tools for a caller who is not this machine's user, such as a server's client or a tenant."""

import hashlib
import json
import os
from collections.abc import Mapping

from okf_memory.errors import CannotRun, OkfError, Refusal
from okf_memory.locations import data_folder, relative_path
from okf_memory.mcp.host_paths import HostPaths
from okf_memory.mcp.places import own_place
from okf_memory.mcp.protocol import Message
from okf_memory.mcp.tool_arguments import ToolCall
from okf_memory.mcp.tools import TOOLS, BatchRequest
from okf_memory.mcp.workspace import answer_call, describe_tool, run_request
from okf_memory.requests.advice import suggest
from okf_memory.requests.batches import numbering_refusals, read_operations
from okf_memory.requests.declaration import Request
from okf_memory.requests.lookups import ShowRequest
from okf_memory.requests.writes import CreateRequest, UpdateRequest, WriteRequest
from okf_memory.store.memory import Memory
from okf_memory.store.packages import package_named

NEEDS_HASH = " body needs expected_hash: the hash that okf_show gave."


def user_folder_for(*identity: str) -> str:
    """A folder for the notes of whoever `identity` names, such as an issuer and a subject."""
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
    return os.path.join(data_folder(), "callers", digest[:32])


class CallerWorkspace:
    """A project's memory, with `user_folder` as the user scope and nothing personal to the host.

    `bundle` is the project's bundle or repository; without it, the working folder's is used. It is
    never created for a caller. Make all calls from one thread, as the caches are SQLite's.
    What a caller has read is not remembered, so pass writes through `refuse_unread_bodies`.
    """

    def __init__(self, bundle: str | None, user_folder: str) -> None:
        self.place = own_place(bundle, os.path.realpath(os.getcwd()))
        self.user_folder = os.path.realpath(user_folder)
        self.memory = Memory(self.place.bundle, self.place.start, user_folder=self.user_folder)
        self.host_paths = HostPaths(self.place.root, self.user_folder)

    def listing(self) -> list[Message]:
        tools = [describe_tool(name, tool) for name, tool in TOOLS.items()]
        for tool in tools:
            if tool["name"] == "okf_update":
                tool["description"] += NEEDS_HASH
        return tools

    def call(self, name: object, arguments: object) -> Message:
        return answer_call(name, arguments, self._answer)

    def run(self, call: ToolCall) -> Mapping[str, object]:
        """Carry out a call. The folders that a hook may add to one are the host's, and ignored."""
        return run_request(self._memory_of(call.bundle), call.request, {})

    def _answer(self, call: ToolCall) -> Mapping[str, object]:
        try:
            result = dict(self.run(call))
        except OSError as error:
            raise CannotRun(self.host_paths.hide(str(error))) from None
        except OkfError as error:
            error.args = (self.host_paths.hide(str(error)),)
            error.details = self.host_paths.hide(error.details)
            raise
        return self.host_paths.hide(result)

    def _memory_of(self, named: str) -> Memory:
        """The memory for a call's `bundle` argument, which must be one of the project's."""
        if not named:
            return self.memory
        path = self.place.bundle_named(named)
        assert path  # since one was named
        folder = relative_path(path, self.place.root)
        bundle = self.memory.run(lambda memory: package_named(memory, folder))
        if bundle is None:
            raise Refusal(f"'{named}' is not one of this project's bundles. Leave out 'bundle'.")
        memory = Memory(bundle.path, self.place.start, user_folder=self.user_folder)
        memory.publish = self.memory.publish
        return memory


def writes_in(request: Request) -> list[WriteRequest]:
    if isinstance(request, BatchRequest):
        return read_operations(request.operations)
    if isinstance(request, WriteRequest):
        return [request]
    return []


def refuse_unread_bodies(writes: list[WriteRequest]) -> None:
    """Only a hash shows that the caller has read the body that they replace."""
    created = set()
    for number, write in enumerate(writes, 1):
        if isinstance(write, CreateRequest):
            created.add(write.concept_id)
        if not isinstance(write, UpdateRequest) or write.concept_id in created:
            continue
        if write.fields.body is not None and not write.expected_hash:
            with numbering_refusals(number, len(writes)):
                raise Refusal(
                    "Replacing a body needs expected_hash, so that nobody's change is lost. Give "
                    f"the hash from: {suggest(ShowRequest(write.concept_id))}"
                )
