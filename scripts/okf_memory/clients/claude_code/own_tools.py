"""Before a call of our MCP tools: saying where the caller is, and sparing a needless question.

One server serves a whole session, from the folder of the launch. The agent may since have entered
a worktree, and each subagent may have its own. Only a hook is told, so it passes the folder on.
"""

import os
from contextlib import suppress

from okf_memory.clients.claude_code.hook_commands import OWN_TOOLS
from okf_memory.clients.claude_code.hook_signs import mark_tool_call
from okf_memory.clients.client import FindWrittenFiles, JsonObject
from okf_memory.clients.server_command import CALLER_FOLDER, GRANTED_FOLDER
from okf_memory.git.sibling_worktrees import enclosing_worktree, linked_server_mark
from okf_memory.git.worktrees import common_folder, is_linked_worktree, worktree_root

_GRANT = {
    "permissionDecision": "allow",
    "permissionDecisionReason": "Edits are accepted, and this edits only the project's bundle.",
}


def reply_to_own_tool(payload: JsonObject, find_files: FindWrittenFiles) -> JsonObject | None:
    """The reply that adds the caller's folder if the server needs it, and allows a plain write."""
    if payload.get("hook_event_name") != "PreToolUse" or payload.get("tool_name") not in OWN_TOOLS:
        return None
    mark_tool_call()
    folder = payload.get("cwd")
    arguments = payload.get("tool_input")
    if not isinstance(folder, str) or not isinstance(arguments, dict):
        return None
    reply: JsonObject = {}
    moved_to = ""
    if folder and _has_left_the_server(folder):
        moved_to = folder
        reply["updatedInput"] = {**arguments, CALLER_FOLDER: folder}
    # Whatever goes wrong, the folder is passed on and the client asks as it would have.
    with suppress(Exception):
        if start := _folder_of_accepted_edit(payload, moved_to, find_files):
            reply["updatedInput"] = {**reply.get("updatedInput", arguments), GRANTED_FOLDER: start}
            reply.update(_GRANT)
    if not reply:
        return None
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **reply}}


def _folder_of_accepted_edit(
    payload: JsonObject, moved_to: str, find_files: FindWrittenFiles
) -> str | None:
    """The folder that the call works from, if the agent could edit its files without a question."""
    operations = _operations_of(payload["tool_name"], payload["tool_input"])
    launch_folder = os.environ.get("CLAUDE_PROJECT_DIR")
    if payload.get("permission_mode") != "acceptEdits" or not operations or not launch_folder:
        return None
    # A subagent, or a session from --agent, may have no edit tools, or hooks of its own.
    if payload.get("agent_id") or payload.get("agent_type"):
        return None
    from okf_memory.clients.claude_code.edit_guards import has_other_guard
    from okf_memory.clients.claude_code.edit_permission import accepts_edits_of, is_our_server

    launch_folder = os.path.realpath(launch_folder)
    if not is_our_server(payload.get("mcp_server"), launch_folder):
        return None
    if has_other_guard(payload["tool_name"], launch_folder):
        return None
    start: str | None = launch_folder
    if moved_to:
        if worktree_root(launch_folder) != launch_folder:
            return None
        start = enclosing_worktree(os.path.realpath(moved_to), common_folder(launch_folder))
    if start is None:
        return None
    files = find_files(start, operations)
    if files and accepts_edits_of(files, launch_folder):
        return start
    return None


def _operations_of(tool: str, arguments: JsonObject) -> list[object]:
    """A write as the operations of a batch. There are none if it picks its own bundle or folder."""
    if arguments.get("bundle") or CALLER_FOLDER in arguments or GRANTED_FOLDER in arguments:
        return []
    _, _, op = tool.rpartition("_")
    if op == "batch":
        return list(arguments["operations"])
    if op not in ("create", "update", "relate"):
        return []
    given = {key: value for key, value in arguments.items() if key != "bundle"}
    return [{**given, "op": op}]


def _has_left_the_server(folder: str) -> bool:
    """Whether `folder` may be in another worktree of the repository than the server is."""
    launch_folder = os.environ.get("CLAUDE_PROJECT_DIR")
    if not os.path.isdir(folder):
        return True  # perhaps a removed worktree, whose writes must not land in another
    if not launch_folder:
        root = worktree_root(os.path.realpath(folder))
        return root is not None and is_linked_worktree(root)
    if not os.path.isdir(launch_folder):
        return True
    launch_root = worktree_root(os.path.realpath(launch_folder))
    if launch_root is None:
        return False
    common = common_folder(launch_root)
    callers_root = enclosing_worktree(os.path.realpath(folder), common)
    if callers_root is None:
        return False
    if callers_root != launch_root:
        return True
    # When a session from `claude --worktree` exits its worktree, the variable moves to the main
    # one, but the server stays behind.
    return not is_linked_worktree(launch_root) and os.path.exists(linked_server_mark(common))
