"""Telling our MCP server where its caller is, as Claude Code does not.

One server serves a whole session, from the folder of the launch. The agent may since have entered
a worktree, and each subagent may have its own. Only a hook is told, so it passes the folder on.
"""

import os

from okf_memory.clients.claude_code.hook_commands import OWN_TOOLS
from okf_memory.clients.claude_code.hook_signs import mark_tool_call
from okf_memory.clients.client import JsonObject
from okf_memory.clients.server_command import CALLER_FOLDER
from okf_memory.git.sibling_worktrees import enclosing_worktree, linked_server_mark
from okf_memory.git.worktrees import common_folder, is_linked_worktree, worktree_root


def reply_with_folder(payload: JsonObject) -> JsonObject | None:
    """The reply that adds the caller's folder to a call of our tools, if the server needs it.

    It has no permissionDecision, so the call is asked about or allowed as it would have been.
    """
    if payload.get("hook_event_name") != "PreToolUse" or payload.get("tool_name") not in OWN_TOOLS:
        return None
    mark_tool_call()
    folder = payload.get("cwd")
    arguments = payload.get("tool_input")
    if not isinstance(folder, str) or not isinstance(arguments, dict):
        return None
    if not folder or not _has_left_the_server(folder):
        return None
    updated = {**arguments, CALLER_FOLDER: folder}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": updated}}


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
