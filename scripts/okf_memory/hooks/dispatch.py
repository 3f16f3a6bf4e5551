"""From an event to its handler. A failure here never stops the user's work."""

import importlib
import json
from contextlib import suppress

from okf_memory import dependencies
from okf_memory.errors import CannotRun, OkfError
from okf_memory.hooks.events import Event, Response
from okf_memory.locations import okf_command

_EDITS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
# By event and tool: the module and function. Only the one needed is imported.
_HANDLERS = {
    ("SessionStart", ""): ("session_start", "at_start"),
    ("SubagentStart", ""): ("session_start", "at_subagent_start"),
    ("UserPromptSubmit", ""): ("prompt", "at_prompt"),
    ("PreToolUse", "Read"): ("file_rules", "before_read"),
    **{("PreToolUse", tool): ("file_rules", "before_edit") for tool in _EDITS},
    **{("PostToolUse", tool): ("file_rules", "after_edit") for tool in _EDITS},
    ("PreToolUse", "Bash"): ("shell", "before_command"),
    ("PostToolUse", "Bash"): ("shell", "after_command"),
    ("PostToolUseFailure", "Bash"): ("shell", "after_command"),
    ("PostToolBatch", ""): ("seen_rules", "after_batch"),
    ("Stop", ""): ("stop", "at_stop"),
}


def respond(raw: bytes) -> Response:
    try:
        payload = json.loads(raw)
    except (ValueError, RecursionError):
        return None
    event = Event(payload if isinstance(payload, dict) else {})
    if (event.name, event.tool) not in _HANDLERS:
        return None
    try:
        if event.name == "SessionStart":
            dependencies.provide()
        elif not dependencies.activate():
            raise CannotRun(f"Its packages are missing. Run: {dependencies.install_command()}")
        module, function = _HANDLERS[event.name, event.tool]
        handler = getattr(importlib.import_module(f"okf_memory.hooks.{module}"), function)
        response: Response = handler(event)
    except Exception as error:
        return _warning(event, error)
    return response


def _warning(event: Event, error: Exception) -> Response:
    from okf_memory.hooks.conversation import Conversation

    with suppress(OSError):
        if not Conversation(event).is_first("warned"):
            return None
    cause = (
        str(error) if isinstance(error, OkfError) else f"{error!r}. Run: {okf_command('doctor')}"
    )
    message = f"okf: a hook failed, so holds are not being enforced. {cause}"
    # Context at Stop would force another turn.
    return event.answer("" if event.name == "Stop" else message, to_person=message)
