"""One hook call, from the client's JSON to ours. A failure is never silent, and never final."""

import json
import sys

from okf_memory import dependencies
from okf_memory.clients import events
from okf_memory.clients.client import HookClient, JsonObject
from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import Event
from okf_memory.clients.hook_clients import hook_client, sender_of
from okf_memory.errors import OkfError
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import cache_folder


def answer_hook(client_name: str = "claude") -> None:
    """Read one event from stdin, and print the reply if there is one.

    `client_name` says in whose settings the hook is. Another client may have run Claude Code's.
    """
    try:
        payload = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError):
        return
    if not isinstance(payload, dict):
        return
    client = hook_client(client_name)
    if client_name == "claude":
        client = sender_of(payload)
    try:
        event = client.decode(payload)
    except FileNotFoundError:  # it names no folder, and the one that we run in has been deleted
        return
    if event is None:
        if reply := client.answer_own_tool(payload, _files_of_plain_write):
            print(json.dumps(reply))
        return
    if client.name != client_name and _is_answered_elsewhere(payload, event, client):
        return
    if client.has_limits:
        from okf_memory.hooks.client_limits import decide_within_limits

        decision = decide_within_limits(event, client, _decide_or_recover)
    else:
        decision = _decide_or_recover(event, client)
    if decision != SILENCE:
        decision = _made_safe(decision)
    if decision.notice and (line := client.encode_notice(decision.notice)):
        print(json.dumps(line))
    if reply := client.encode(payload, decision):
        print(json.dumps(reply))


def _is_answered_elsewhere(payload: JsonObject, event: Event, client: HookClient) -> bool:
    from okf_memory.hooks.borrowed_hooks import is_answered_elsewhere

    return is_answered_elsewhere(payload, event.origin, client)


def _decide_or_recover(event: Event, client: HookClient) -> Decision:
    try:
        return _decide_with_packages(event, client)
    except Exception as error:
        return _answer_after_failure(event, Conversation(event.origin, client), error)


def _files_of_plain_write(start: str, operations: list[object]) -> list[str]:
    from okf_memory.hooks.bundle_writes import files_of_plain_write  # few hooks need it

    return files_of_plain_write(start, operations)


def _made_safe(decision: Decision) -> Decision:
    """The decision without secrets or control characters. A client shows it on a terminal."""
    try:
        from okf_memory.format.text import escape_controls
        from okf_memory.secrets.redaction import redact
    except Exception:  # the program is damaged, and the decision only says so
        return decision
    texts = decision.reason, decision.context, decision.notice
    reason, context, notice = (escape_controls(redact(text)) for text in texts)
    return Decision(decision.verdict, reason, context, notice)


def _decide_with_packages(event: Event, client: HookClient) -> Decision:
    try:
        dependencies.provide_for_client()
    except OkfError:
        # This needs no package, and the person's approval must not be lost.
        if not isinstance(event, events.EditDone | events.BatchDone):
            raise
    try:
        return decide(event, client)
    except (TypeError, ValueError, LookupError, AttributeError):
        # A cache can be sound to SQLite and still hold nonsense. Other events use up their notes.
        if not isinstance(event, events.Start | events.Read | events.Edit | events.Shell):
            raise
    from okf_memory.store.database import drop_opened_caches

    drop_opened_caches()
    return decide(event, client)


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

            decision = _warn_of_secrets(after_edit(event, conversation), conversation)
            return _point_to_bundle(decision, event, conversation)
        case events.Shell():
            from okf_memory.hooks.shell_commands import before_command

            decision = before_command(event, conversation)
            return _warn_if_unwatched(decision, event, conversation)
        case events.ShellDone():
            from okf_memory.hooks.shell_commands import after_command

            return _warn_of_secrets(after_command(event, conversation), conversation)
        case events.BatchDone():
            conversation.note_batch_done()
            return SILENCE
        case events.Stop():
            from okf_memory.hooks.stop import at_stop

            return at_stop(event, conversation)


def _warn_of_secrets(decision: Decision, conversation: Conversation) -> Decision:
    if not conversation.pages_just_changed:
        return decision
    from okf_memory.hooks.written_secrets import add_secret_warning

    return add_secret_warning(decision, conversation)


def _point_to_bundle(
    decision: Decision, event: events.EditDone, conversation: Conversation
) -> Decision:
    if not any(path.endswith(".md") for path in event.paths):
        return decision
    from okf_memory.hooks.private_notes import point_to_bundle

    return combine(decision, point_to_bundle(event, conversation))


def _answer_after_failure(event: Event, conversation: Conversation, error: Exception) -> Decision:
    try:
        from okf_memory.hooks.failure import answer_after_failure

        return answer_after_failure(event, conversation, error)
    except Exception:  # the damage reaches that code too
        if not isinstance(event, events.Start | events.Edit | events.Shell):
            return SILENCE
    warning = f"okf: holds are not being enforced ({error!r}). Delete the folder {cache_folder()}"
    if isinstance(event, events.Edit) and conversation.is_first_turn_back_for("damage"):
        return Decision("ask", warning, context=warning)
    return Decision(context=warning, notice=warning)


def _warn_if_unwatched(
    decision: Decision, event: events.Shell, conversation: Conversation
) -> Decision:
    """With no note of how things stood, nothing can be compared after the command."""
    if conversation.save_failure is None:
        return decision
    warning = _answer_after_failure(event, conversation, conversation.save_failure)
    context = f"{warning.context}\n{decision.context}".strip()
    return decision._replace(context=context, notice=warning.notice)
