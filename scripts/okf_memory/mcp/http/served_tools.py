"""The tools as a caller over HTTP gets them: by permission, and with no session."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from okf_memory.errors import OkfError, Refusal
from okf_memory.locations import OPENED_BUNDLES
from okf_memory.mcp.caller_workspace import CallerWorkspace, refuse_unread_bodies, writes_in
from okf_memory.mcp.http.commits import Identity
from okf_memory.mcp.http.replica import Replica
from okf_memory.mcp.tool_arguments import ToolCall
from okf_memory.mcp.tools import BatchRequest
from okf_memory.requests.writes import WriteRequest

READ = "okf:read"
WRITE = "okf:write"
_MOST_WORKSPACES = 16  # each keeps files open


class Caller(NamedTuple):
    user_folder: str
    identity: Identity
    scopes: Collection[str]


class ServedTools:
    """Runs the calls of every caller. Use it from one thread."""

    def __init__(self, bundle: str | None, replica: Replica | None) -> None:
        self._bundle = bundle
        self._replica = replica
        self._workspaces: dict[str, _ServedWorkspace] = {}  # by user folder, the latest last

    def workspace_of(self, caller: Caller) -> CallerWorkspace:
        workspace = self._workspaces.pop(caller.user_folder, None)
        if workspace is None:
            workspace = _ServedWorkspace(self._bundle, caller, self._replica)
        workspace.caller = caller  # another token of theirs may have other scopes
        self._workspaces[caller.user_folder] = workspace
        if len(self._workspaces) > _MOST_WORKSPACES:
            least_recent = self._workspaces.pop(next(iter(self._workspaces)))
            OPENED_BUNDLES.discard(least_recent.user_folder)
        return workspace


class _ServedWorkspace(CallerWorkspace):
    def __init__(self, bundle: str | None, caller: Caller, replica: Replica | None) -> None:
        super().__init__(bundle, caller.user_folder)
        self.caller = caller
        self._replica = replica
        if replica:
            self.memory.publish = lambda bundle, replacements: replica.publish(
                bundle, replacements, self.caller.identity
            )

    def run(self, call: ToolCall) -> Mapping[str, object]:
        run_here = super().run
        is_write = isinstance(call.request, BatchRequest | WriteRequest)
        is_dry_run = isinstance(call.request, BatchRequest) and call.request.dry_run
        if is_write:
            self._require(WRITE)
        if is_dry_run or not is_write:  # a dry run's diff quotes the concepts
            self._require(READ)
        writes = writes_in(call.request)
        refuse_unread_bodies(writes)
        if self._replica is None or _are_personal(writes):
            return run_here(call)
        if is_write and not is_dry_run:
            return self._replica.write(lambda: run_here(call))
        warning = self._replica.refresh()
        if not warning:
            return run_here(call)
        try:
            return {**run_here(call), "warning": warning}
        except OkfError as error:  # "not found" may be out of date too
            error.args = (f"{error}\n{warning}",)
            error.details["warning"] = warning
            raise

    def _require(self, scope: str) -> None:
        if scope not in self.caller.scopes:
            raise Refusal(
                f"Your token lacks the scope {scope}, so nothing was done. Sign in with it.",
                insufficient_scope=scope,
            )


def _are_personal(writes: list[WriteRequest]) -> bool:
    """Whether the writes need no remote. They all go to the scope of the first one's first id."""
    return bool(writes) and str(writes[0][0]).startswith("user:")
