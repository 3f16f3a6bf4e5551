"""Making up for what a client's hooks cannot do, so that the rules are the same in all."""

import re
from collections.abc import Callable

from okf_memory.clients.client import HookClient
from okf_memory.clients.decision import Decision, combine
from okf_memory.clients.events import BatchDone, Edit, Event, Prompt, Shell, SubagentStart
from okf_memory.hooks import client_guesses
from okf_memory.hooks.conversation import Conversation

Decide = Callable[[Event, HookClient], Decision]
_QUOTATION = r"(?s)\n<okf-memory>(?P<start>\n- \S+ ).*?\n</okf-memory>"


def decide_within_limits(event: Event, client: HookClient, decide: Decide) -> Decision:
    """What `decide` answers, in a form that the client passes on."""
    if client.hides_agents:
        event = client_guesses.with_guessed_agent(event)
    conversation = Conversation(event.origin, client)
    match event:
        case Edit() | Shell():
            decision = _decide_on_call(event, conversation, decide)
        case Prompt():
            from okf_memory.hooks.allowing import answer_prompt

            decision = answer_prompt(event, conversation, lambda prompt: decide(prompt, client))
        case BatchDone() if client.hides_agents and _is_new_agent(event, conversation):
            decision = combine(decide(event, client), decide(SubagentStart(event.origin), client))
        case _:
            decision = decide(event, client)
    return _with_context_in_place(decision, event, conversation)


def _decide_on_call(event: Edit | Shell, conversation: Conversation, decide: Decide) -> Decision:
    client = conversation.client
    if client.hides_batches:
        client_guesses.guess_whether_batch_is_done(event, conversation)
    decision = decide(event, client)
    if decision.verdict == "deny" and client.hides_batches:
        client_guesses.await_retry(event, conversation)
    if decision.verdict == "ask":
        from okf_memory.hooks.allowing import put_to_person

        return put_to_person(decision, event, conversation)
    return decision


def _is_new_agent(event: BatchDone, conversation: Conversation) -> bool:
    agent = event.origin.agent
    return bool(agent) and conversation.notes.put_if_new("briefed", agent)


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
        reason = _without_quotes_in(decision.context, decision.reason)
        return decision._replace(reason=f"{decision.context}\n{reason}", context="")
    if decision.context:
        conversation.notes.put(waiting, decision.context, decision.context)
    return decision._replace(context="")


def _without_quotes_in(context: str, reason: str) -> str:
    """The reason, less each quotation of a hold that the context gives the model as well."""
    for quotation in re.finditer(_QUOTATION, reason):
        if quotation["start"] in context:
            reason = reason.replace(quotation[0], "")
    return reason
