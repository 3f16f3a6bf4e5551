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
from okf_memory.mcp.tools import TOOLS
from okf_memory.mcp.workspace import answer_call, describe_tool, run_request
from okf_memory.store.memory import Memory
from okf_memory.store.packages import package_named


def user_folder_for(*identity: str) -> str:
    """A folder for the notes of whoever `identity` names, such as an issuer and a subject."""
    digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()
    return os.path.join(data_folder(), "callers", digest[:32])


class CallerWorkspace:
    """A project's memory, with `user_folder` as the user scope and nothing personal to the host.

    `bundle` is the project's bundle or repository; without it, the working folder's is used. It is
    never created for a caller. Make all calls from one thread, as the caches are SQLite's.
    """

    def __init__(self, bundle: str | None, user_folder: str) -> None:
        self.place = own_place(bundle, os.path.realpath(os.getcwd()))
        self.user_folder = os.path.realpath(user_folder)
        self.memory = Memory(self.place.bundle, self.place.start, user_folder=self.user_folder)
        self.host_paths = HostPaths(self.place.root, self.user_folder)
        self._seen: dict[str, str] = {}  # a digest of each body that the caller knows

    def listing(self) -> list[Message]:
        return [describe_tool(name, tool) for name, tool in TOOLS.items()]

    def call(self, name: object, arguments: object) -> Message:
        return answer_call(name, arguments, self._answer)

    def run(self, call: ToolCall) -> Mapping[str, object]:
        """Carry out a call. The folders that a hook may add to one are the host's, and ignored."""
        return run_request(self._memory_of(call.bundle), call.request, self._seen)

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
