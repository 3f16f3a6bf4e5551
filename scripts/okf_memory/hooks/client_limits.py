"""Making up for what a client's hooks cannot do, so that the rules are the same in all."""

import os
from collections.abc import Callable

from okf_memory.clients.decision import Decision
from okf_memory.clients.events import Edit, Event, Prompt, Shell
from okf_memory.hooks.conversation import Conversation


def within_limits(
    event: Event, conversation: Conversation, decide: Callable[[], Decision]
) -> Decision:
    """What `decide` answers, in a form that the client passes on."""
    client = conversation.client
    if client.hides_batches and isinstance(event, Edit | Shell):
        _guess_whether_batch_is_done(event, conversation)
    decision = _answer_if_allowing(event, conversation) or decide()
    if decision.verdict == "ask" and not client.can_ask and isinstance(event, Edit | Shell):
        from okf_memory.hooks.allowing import refuse_or_pass

        decision = refuse_or_pass(decision, event, conversation)
    elif decision.verdict == "deny" and client.hides_batches and isinstance(event, Edit | Shell):
        conversation.notes.put("awaiting-retry", repr(_subjects_of(event)), _subjects_of(event))
    return _with_context_in_place(decision, event, conversation)


def _answer_if_allowing(event: Event, conversation: Conversation) -> Decision | None:
    if conversation.client.can_ask or not isinstance(event, Prompt):
        return None
    from okf_memory.hooks.allowing import answer_if_allowing

    conversation.note_all_seen()
    return answer_if_allowing(event, conversation)


def _with_context_in_place(
    decision: Decision, event: Event, conversation: Conversation
) -> Decision:
    """Context that the client would drop goes into a refusal, or waits for a later event."""
    waiting = f"waiting-{conversation.agent_key}"
    if conversation.client.takes_context(event):
        context = decision.context
        for text in conversation.notes.get_all(waiting):
            fits = not context or len(text + context) < conversation.client.context_characters
            if fits and conversation.notes.take(waiting, text):
                context = f"{text}\n{context}".strip()
        return decision._replace(context=context)
    if decision.context and decision.verdict == "deny":
        return decision._replace(reason=f"{decision.context}\n{decision.reason}", context="")
    if decision.context:
        conversation.notes.put(waiting, decision.context, decision.context)
    return decision._replace(context="")


def _guess_whether_batch_is_done(event: Edit | Shell, conversation: Conversation) -> None:
    """The model has read a refusal once it tries that file or command again, and not before."""
    refused = conversation.notes.get_all("awaiting-retry")
    subjects = set(_subjects_of(event))
    if not refused or any(subjects.intersection(each) for each in refused):
        conversation.notes.take_all("awaiting-retry")
        conversation.note_all_seen()


def _subjects_of(event: Edit | Shell) -> list[str]:
    if isinstance(event, Shell):
        return [event.command]
    return [os.path.realpath(change.path) for change in event.changes]
