"""The JSON that Claude Code sends to a hook, and the JSON that it takes back.

Other clients' payloads are put in these terms too, so no field is relied on.
"""

import json
import os
import re
from functools import partial

from okf_memory.clients import events
from okf_memory.clients.client import JsonObject
from okf_memory.clients.decision import Decision
from okf_memory.clients.events import Event, FileChange, Origin
from okf_memory.locations import plain_path

EDIT_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
SHELL_TOOLS = ("Bash", "PowerShell", "Monitor")
# `@"a b.py"`, or `@a.py` without the punctuation after it. Lines may follow, as in `@a.py#L1-5`.
_MENTION = r'(?:^|[\s。、？！])@(?:"([^"#]+)[^"]*"|([^\s#]+)\b)'
# The oldest version in which we have seen PostToolBatch, and context from Stop.
_FIRST_RECENT_VERSION = (2, 1, 358)
# Programs that the agent starts, such as another client, get a value with another ending.
_VERSION_FOR_HOOKS = r"claude-code_(\d+)-(\d+)-(\d+)_harness"
_VERSION_IN_TRANSCRIPT = r'"version":"(\d+)\.(\d+)\.(\d+)'
_TRANSCRIPT_HEAD_BYTES = 2**20


def origin_of(payload: JsonObject) -> Origin:
    return Origin(
        session=text_at(payload, "session_id"),
        agent=text_at(payload, "agent_id"),
        cwd=plain_path(text_at(payload, "cwd") or os.getcwd()),
        transcript=text_at(payload, "transcript_path"),
        launch_folder=plain_path(os.environ.get("CLAUDE_PROJECT_DIR", "")),
        call=text_at(payload, "tool_use_id"),
    )


def decode_event(payload: JsonObject, origin: Origin) -> Event | None:
    if text_at(payload, "tool_name"):
        return _decode_tool_event(payload, origin)
    match text_at(payload, "hook_event_name"):
        case "SessionStart":
            source = text_at(payload, "source")
            return events.Start(origin, source in ("compact", "clear"), source == "resume")
        case "SubagentStart":
            return events.SubagentStart(origin)
        case "UserPromptSubmit":
            prompt = text_at(payload, "prompt")
            return events.Prompt(origin, prompt, _mentions_in(prompt, origin.cwd))
        case "PostToolBatch":
            return events.BatchDone(origin)
        case "Stop":
            answer = text_at(payload, "last_assistant_message")
            return events.Stop(origin, answer, was_resumed=bool(payload.get("stop_hook_active")))
    return None


def encode_reply(payload: JsonObject, decision: Decision) -> JsonObject | None:
    if decision.verdict == "resume":
        # A block reaches the model twice, and the person as a "stop hook problem". Context has
        # neither fault, but old versions and other clients do not go on for it.
        if not is_recent_version(text_at(payload, "transcript_path")):
            return {"decision": "block", "reason": decision.reason}
        decision = Decision(context=decision.reason)
    for_event = {}
    if decision.context:
        for_event["additionalContext"] = decision.context
    if decision.verdict in ("ask", "deny"):
        for_event["permissionDecision"] = decision.verdict
        for_event["permissionDecisionReason"] = decision.reason
    reply: JsonObject = {}
    if decision.notice:
        reply["systemMessage"] = decision.notice
    if for_event:
        reply["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], **for_event}
    return reply or None


def is_recent_version(transcript: str) -> bool:
    """Whether a version with the newer hooks sent this event. No payload says."""
    # The variable may be the user's own, and the transcript may not be written yet.
    found = re.fullmatch(_VERSION_FOR_HOOKS, os.environ.get("AI_AGENT", ""))
    if found is None and os.path.isfile(transcript):
        with open(transcript, encoding="latin-1") as file:
            found = re.search(_VERSION_IN_TRANSCRIPT, file.read(_TRANSCRIPT_HEAD_BYTES))
    if found is None:
        return False
    version = tuple(int(number) for number in found.groups())
    return version >= _FIRST_RECENT_VERSION


def _decode_tool_event(payload: JsonObject, origin: Origin) -> Event | None:
    name = text_at(payload, "hook_event_name")
    tool = text_at(payload, "tool_name")
    arguments = payload.get("tool_input")
    if not isinstance(arguments, dict):
        arguments = {}

    if tool in SHELL_TOOLS:
        command = text_at(arguments, "command")
        call = origin.call or command
        is_in_background = tool == "Monitor" or bool(arguments.get("run_in_background"))
        if name == "PreToolUse" and tool == "PowerShell":
            return events.Shell(origin, command, call, "powershell", is_in_background)
        if name == "PreToolUse":
            return events.Shell(origin, command, call, "bash", is_in_background)
        if name in ("PostToolUse", "PostToolUseFailure"):
            return events.ShellDone(origin, call)
        return None

    named = text_at(arguments, "file_path") or text_at(arguments, "notebook_path")
    if not named or "\0" in named:
        return None
    path = os.path.join(origin.cwd, plain_path(os.path.expanduser(named)))
    if name == "PreToolUse" and tool == "Read":
        return events.Read(origin, path)
    if name == "PreToolUse" and tool in EDIT_TOOLS:
        change = FileChange(path, partial(_text_after, arguments))
        return events.Edit(origin, [change], json.dumps(arguments))
    if name == "PostToolUse" and tool in EDIT_TOOLS:
        return events.EditDone(origin, [path])
    return None


def _mentions_in(prompt: str, cwd: str) -> list[str]:
    if "@" not in prompt:
        return []
    names = [in_quotes or bare for in_quotes, bare in re.findall(_MENTION, prompt)]
    paths = [plain_path(os.path.expanduser(name)) for name in names if "\0" not in name]
    return [os.path.join(cwd, path) for path in paths]


def _text_after(arguments: JsonObject, text: str) -> str | None:
    content = arguments.get("content")
    if isinstance(content, str):
        return content
    from okf_memory.clients.claude_code.edit_tools import text_after_edit  # most edits need none

    return text_after_edit(arguments, text)


def text_at(fields: JsonObject, key: str) -> str:
    """The text under `key`, or "" if it is missing or is not text."""
    value = fields.get(key)
    if isinstance(value, str):
        return value
    return ""
