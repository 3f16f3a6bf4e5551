"""One client's session with one repository: finding its bundle, and running its tool calls."""

import importlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping

from okf_memory import dependencies
from okf_memory.clients.client import HookClient
from okf_memory.clients.registry import HOOK_CLIENTS, OPTIONAL_CLIENTS
from okf_memory.errors import CannotRun, NoBundle, OkfError
from okf_memory.install.local_hooks import ensure_local_hooks, installed_root
from okf_memory.locations import launcher_path, pack_folder
from okf_memory.mcp.places import Place, Places
from okf_memory.mcp.protocol import INVALID_PARAMS, Message, RpcError
from okf_memory.mcp.tool_arguments import ToolCall, input_schema, read_call
from okf_memory.mcp.tools import TOOLS, BatchRequest, ReportRequest, Tool
from okf_memory.requests.advice import answering
from okf_memory.requests.declaration import Request
from okf_memory.requests.lookups import SearchRequest
from okf_memory.requests.writes import CreateRequest
from okf_memory.secrets.redaction import redact_data
from okf_memory.store.memory import Memory

_INSTRUCTIONS = "This repository's memory. To record a fact, one okf_create is enough."
_ASK_FIRST = (
    "nothing will stop an edit. Before you change a file, call okf_search with for_path, and ask "
    "the user if it returns a hold."
)
_HOLDS_OFF = f" Holds are off: our hooks are not running, so {_ASK_FIRST}"
# A client may run hooks for a reason that no settings show, such as an option at its launch.
_HOLDS_IN_DOUBT = f" If no hook gave you a memory brief, {_ASK_FIRST}"
# Subagents come and go with their worktrees, and each memory keeps files open.
_MOST_MEMORIES = 8


class Workspace:
    def __init__(self, bundle: str | None) -> None:
        launch_folder = os.path.realpath(os.getcwd())
        self._places = Places(bundle, launch_folder)
        self._memories: dict[tuple[str, str | None], Memory] = {}  # by start and bundle
        self._seen: dict[str, str] = {}  # a digest of each body that the client knows
        self._installed = installed_root(self._places.own.start)
        # Asked first: the client takes some seconds to notice settings that are written now.
        self._warnings = {
            client.mcp_name: _warning_for(client, self._installed, launch_folder)
            for client in HOOK_CLIENTS
        }
        self._start = time.time()
        self._client: HookClient | None = None  # the caller, if it is one that has hooks
        self._has_answered = False
        self.client_capabilities: object = None

    def instructions(self, client: str) -> str:
        """What the client's model is told about this server at the start."""
        self._client = next((each for each in HOOK_CLIENTS if each.mcp_name == client), None)
        if self._client not in OPTIONAL_CLIENTS:
            ensure_local_hooks(self._installed)
        try:
            _require_packages()
        except CannotRun as error:
            return str(error)
        return _INSTRUCTIONS + self._warnings.get(client, _HOLDS_OFF)

    def listing(self) -> list[Message]:
        described = {name: describe_tool(name, tool) for name, tool in TOOLS.items()}
        # A client that skips hooks may skip a server's instructions too.
        if self._client:
            described["okf_search"]["description"] += self._warnings[self._client.mcp_name]
        return list(described.values())

    def call(self, name: object, arguments: object) -> Message:
        reply = answer_call(name, arguments, self._run)
        if reply["isError"] or not self._finds_hooks_skipped():
            return reply
        result = {**reply["structuredContent"], "hooks_warning": _HOLDS_OFF.strip()}
        return _tool_result(json.dumps(result, ensure_ascii=False), result, is_error=False)

    def _finds_hooks_skipped(self) -> bool:
        """Whether the first call shows that the client runs no hooks, whatever its settings say."""
        if self._client is None or self._has_answered:
            return False
        self._has_answered = True
        return self._client.has_skipped_hooks(self._start)

    def _run(self, call: ToolCall) -> Mapping[str, object]:
        with self._places.entering(call.caller_folder) as place:
            if call.granted_folder:
                place.refuse_if_not(call.granted_folder)
            return self._run_in(place, call)

    def _run_in(self, place: Place, call: ToolCall) -> Mapping[str, object]:
        memory = self._memory(place.start, place.bundle_named(call.bundle))
        try:
            return run_request(memory, call.request, self._seen)
        except NoBundle as error:
            if memory.given != place.bundle:
                raise
            if isinstance(call.request, SearchRequest | ReportRequest):
                return {"results": [], "warning": str(error)}
            if not _may_create_bundle(call.request):
                raise
        from okf_memory.mcp.handlers import create_bundle_for

        note = create_bundle_for(call.request, place.bundle, place.start)
        result = run_request(memory, call.request, self._seen)
        if note:
            return {**result, "note": note}
        return result

    def _memory(self, start: str, bundle: str | None) -> Memory:
        """The memory for a call. The latest few stay open."""
        memory = self._memories.pop((start, bundle), None) or Memory(bundle, start)
        self._memories[start, bundle] = memory
        if len(self._memories) > _MOST_MEMORIES:
            least_recent = next(iter(self._memories))
            del self._memories[least_recent]
        return memory


def answer_call(
    name: object, arguments: object, run: Callable[[ToolCall], Mapping[str, object]]
) -> Message:
    """The result of a tool call. A refusal is a result too, so that the model reads it."""
    if not isinstance(name, str) or name not in TOOLS:
        known = ", ".join(TOOLS)
        raise RpcError(INVALID_PARAMS, f"There is no tool {name}. There are: {known}.")
    try:
        with answering("mcp"):
            call = read_call(name, TOOLS[name], arguments)
            _unpack_again_if_deleted()
            _require_packages()
            result = run(call)
    except OkfError as error:
        return _failure(error)
    except OSError as error:
        return _failure(CannotRun(str(error)))
    if name != "okf_search" or "results" not in result:
        result = redact_data(result)
        return _tool_result(json.dumps(result, ensure_ascii=False), result, is_error=False)
    # The search has redacted its hits. As from the Go tool, its text is the bare list.
    reply = _tool_result(json.dumps(result["results"], ensure_ascii=False), result, is_error=False)
    if warnings := {key: value for key, value in result.items() if key != "results"}:
        reply["content"].append({"type": "text", "text": json.dumps(warnings, ensure_ascii=False)})
    return reply


def run_request(memory: Memory, request: Request, seen: dict[str, str]) -> Mapping[str, object]:
    """The request's result, with any warnings about the scopes."""
    # Imported on use: the server must start even when the packages are missing.
    from okf_memory.mcp.handlers import handle

    result = memory.run(lambda _: handle(memory, request, seen))
    if memory.warnings:
        return {**result, "scope_warnings": memory.warnings}
    return result


def _unpack_again_if_deleted() -> None:
    """The program is in the cache, which may be deleted while the server has modules to load."""
    if not os.path.isdir(pack_folder()):
        command = [sys.executable, launcher_path(), "version"]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        importlib.invalidate_caches()


def _warning_for(client: HookClient, root: str, launch_folder: str) -> str:
    """What the client's model must be told about our hooks. Nothing, if they run."""
    try:
        if client.runs_our_hooks(root, launch_folder):
            return ""
        if not client.has_own_hooks(root):
            return _HOLDS_OFF
    except OSError:
        pass  # its settings cannot be read
    return _HOLDS_IN_DOUBT


def _require_packages() -> None:
    """They are in the cache too, so this is asked at every call."""
    try:
        dependencies.provide_for_client()
    except CannotRun as error:
        warning = "okf cannot run, so holds are not being enforced. Tell the user."
        raise CannotRun(f"{warning} {error}") from None


def _failure(error: OkfError) -> Message:
    data = redact_data(error.as_json())
    return _tool_result(str(data["error"]), data, is_error=True)


def _tool_result(text: str, data: Mapping[str, object], *, is_error: bool) -> Message:
    content = [{"type": "text", "text": text}]
    return {"content": content, "structuredContent": data, "isError": is_error}


def _may_create_bundle(request: Request) -> bool:
    """Whether the request can succeed in a new, empty bundle."""
    if isinstance(request, BatchRequest):
        return not request.dry_run
    return isinstance(request, CreateRequest)


def describe_tool(name: str, tool: Tool) -> Message:
    described: Message = {
        "name": name,
        "description": tool.description,
        "inputSchema": input_schema(tool),
    }
    if tool.writes:
        # Without both, `codex exec` cancels the call. No tool deletes a concept.
        described["annotations"] = {"destructiveHint": False, "openWorldHint": False}
    else:
        described["annotations"] = {"readOnlyHint": True}
    if tool.writes or tool.always_loaded:
        described["_meta"] = {"anthropic/alwaysLoad": True}
    return described
