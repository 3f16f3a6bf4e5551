"""One client's view of one repository."""

import json
import os
from typing import Any

from okf_memory import dependencies
from okf_memory.errors import CannotRun, OkfError, Refusal
from okf_memory.git.worktrees import worktree_root
from okf_memory.install.local_hooks import ensure_local_hooks, hooks_active, installed_root
from okf_memory.locations import is_inside
from okf_memory.mcp.protocol import Message, RpcError
from okf_memory.mcp.tools import TOOLS, Call, Tool
from okf_memory.requests.writes import TEXT, checked
from okf_memory.store.memory import Memory

_INSTRUCTIONS = "This repository's memory. Call okf_search before you design, edit or record."
_HOLDS_OFF = (
    " Holds are off: our hooks are not running, so nothing will stop an edit. Before you change "
    "a file, call okf_search with for_path, and ask the user if it returns a hold."
)
# Arguments of the Go tool's server that ask for what we always do.
_IMPLIED = ("with_git_freshness", "drift_git")


class Workspace:
    def __init__(self, bundle: str | None) -> None:
        launch_folder = os.path.realpath(os.getcwd())
        self._bundle = os.path.realpath(bundle) if bundle else None
        self._start = os.path.dirname(self._bundle) if self._bundle else launch_folder
        if self._bundle and self._bundle == worktree_root(self._bundle):
            # A repository was named, so its bundle is to be found, or made, inside it.
            self._start, self._bundle = self._bundle, None
        self._root = worktree_root(self._bundle or self._start) or self._start
        self._memories: dict[str | None, Memory] = {}
        self._seen: dict[str, str] = {}
        installed = installed_root(self._start)
        # Asked first: the client takes some seconds to notice settings written now.
        self._hooks_active = hooks_active(installed, launch_folder)
        ensure_local_hooks(installed)
        self._has_packages = dependencies.activate()

    def instructions(self, client: str) -> str:
        if not self._has_packages:
            return (
                "okf cannot run, so holds are not being enforced. Tell the user, who can mend it "
                f"with: {dependencies.install_command()}"
            )
        enforced = self._hooks_active and client == "claude-code"
        return _INSTRUCTIONS if enforced else _INSTRUCTIONS + _HOLDS_OFF

    def listing(self) -> list[Message]:
        return [_described(name, tool) for name, tool in TOOLS.items()]

    def call(self, name: object, arguments: object) -> Message:
        if not isinstance(name, str) or name not in TOOLS:
            raise RpcError(-32602, f"There is no tool {name}. There are: {', '.join(TOOLS)}.")
        try:
            result = self._run(name, TOOLS[name], arguments)
        except (OkfError, OSError) as error:
            failure = error if isinstance(error, OkfError) else CannotRun(str(error))
            text = [{"type": "text", "text": str(error)}]
            return {"content": text, "structuredContent": failure.as_json(), "isError": True}
        # As from the Go tool, the text of a search is the bare list.
        shown = json.dumps(
            result.get("results", result) if name == "okf_search" else result, ensure_ascii=False
        )
        return {
            "content": [{"type": "text", "text": shown}],
            "structuredContent": result,
            "isError": False,
        }

    def _run(self, name: str, tool: Tool, arguments: object) -> dict[str, Any]:
        if isinstance(arguments, dict):
            arguments = {key: value for key, value in arguments.items() if key not in _IMPLIED}
        given = checked(name, arguments, {**tool.properties, "bundle": TEXT}, tool.required)
        self._has_packages = self._has_packages or dependencies.activate()
        if not self._has_packages:
            raise CannotRun(self.instructions(""))
        memory = self._memory(given.pop("bundle", ""))

        def run() -> dict[str, Any]:
            result = memory.run(lambda _: tool.run(Call(memory, dict(given), self._seen)))
            return {**result, "scope_warnings": memory.warnings} if memory.warnings else result

        try:
            return run()
        except CannotRun as error:
            if not error.details.get("no_bundle") or memory.given != self._bundle:
                raise
            if name == "okf_search":
                return {"results": [], "warning": str(error)}
            if name not in ("okf_create", "okf_batch") or given.get("dry_run"):
                raise
        from okf_memory.write.new_bundle import default_place, init_bundle

        init_bundle(self._bundle or default_place(self._start))
        return run()

    def _memory(self, named: str) -> Memory:
        if "\0" in named:
            raise Refusal("The bundle's path holds a NUL character. Leave it out.")
        bundle = os.path.realpath(os.path.join(self._root, named)) if named else self._bundle
        if bundle and not is_inside(bundle, self._root):
            raise Refusal(f"The bundle '{named}' is outside this workspace. Name one inside it.")
        if bundle not in self._memories:
            self._memories[bundle] = Memory(bundle, self._start)
        return self._memories[bundle]


def _described(name: str, tool: Tool) -> Message:
    schema: Message = {"type": "object", "properties": {**tool.properties, "bundle": TEXT}}
    if tool.required:
        schema["required"] = list(tool.properties)[: tool.required]
    described: Message = {"name": name, "description": tool.description, "inputSchema": schema}
    if not tool.writes:
        described["annotations"] = {"readOnlyHint": True}
    if name in ("okf_search", "okf_show"):
        # Claude Code otherwise hides a tool until the model thinks to look for it.
        described["_meta"] = {"anthropic/alwaysLoad": True}
    return described
