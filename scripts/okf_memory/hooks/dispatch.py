"""One hook call, from the client's JSON to ours. A failure here never stops the user's work."""

import json
import sys
from contextlib import suppress

from okf_memory import dependencies
from okf_memory.clients import events
from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE
from okf_memory.clients.client import HookClient
from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Event
from okf_memory.errors import OkfError
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import okf_command


def answer_hook(client: HookClient = CLAUDE_CODE) -> None:
    """Read one event from stdin, and print the reply if there is one."""
    try:
        payload = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return
    if not isinstance(payload, dict):
        return
    try:
        event = client.decode(payload)
    except FileNotFoundError:  # it names no folder, and the one that we run in has been deleted
        return
    if event is None:
        if reply := client.pass_on_folder(payload):
            print(json.dumps(reply))
        return
    try:
        dependencies.provide_for_client()
        decision = decide(event, client)
    except Exception as error:
        decision = _warn(event, client, error)
    if reply := client.encode(payload, decision):
        print(json.dumps(reply))


def decide(event: Event, client: HookClient) -> Decision:
    """Our answer to an event. A hook runs at every step, so only its own handler is imported."""
    conversation = Conversation(event.origin, client)
    match event:
        case events.Start():
            from okf_memory.hooks.session_start import at_start

            return at_start(event, conversation)
        case events.SubagentStart():
            from okf_memory.hooks.session_start import at_subagent_start

            return at_subagent_start(event)
        case events.Prompt():
            from okf_memory.hooks.prompt import at_prompt

            return at_prompt(event, conversation)
        case events.Read():
            from okf_memory.hooks.file_rules import before_read

            return before_read(event, conversation)
        case events.Edit():
            from okf_memory.hooks.file_rules import before_edit

            return before_edit(event, conversation)
        case events.EditDone():
            from okf_memory.hooks.after_edit import after_edit

            return after_edit(event, conversation)
        case events.Shell():
            from okf_memory.hooks.shell_commands import before_command

            return before_command(event, conversation)
        case events.ShellDone():
            from okf_memory.hooks.shell_commands import after_command

            return after_command(event, conversation)
        case events.BatchDone():
            conversation.note_batch_done()
            return SILENCE
        case events.Stop():
            from okf_memory.hooks.stop import at_stop

            return at_stop(event, conversation)


def _warn(event: Event, client: HookClient, error: Exception) -> Decision:
    """Say that holds are off: in full the first time and at a start, then briefly at each edit."""
    is_first = True
    with suppress(OSError):
        is_first = Conversation(event.origin, client).is_first_failure()
    if not is_first and not isinstance(event, events.Start):
        if not isinstance(event, events.Edit):
            return SILENCE
        reminder = f"okf: holds are not being enforced. See why: {okf_command('doctor')}"
        return Decision(context=reminder, notice=reminder)
    if isinstance(error, OkfError):
        cause = str(error)
    else:
        cause = f"{error!r}. Run: {okf_command('doctor')}"
    message = f"okf: a hook failed, so holds are not being enforced. {cause}"
    if isinstance(event, events.Stop):
        # Context for the model would force another turn.
        return Decision(notice=message)
    return Decision(context=message, notice=message)
