"""Reading a run's messages, and giving the recalled text its place among them."""

from collections.abc import Sequence

from agent_framework import (
    AgentSession,
    ContextProvider,
    HistoryProvider,
    Message,
    SessionContext,
    SupportsAgentRun,
)

_RECALLED = "okf_recalled"  # the property of a message that is among the input for one run only


def prompt_in(messages: Sequence[Message]) -> str:
    """What the user has said since the last answer. Some applications pass the whole history."""
    latest = messages[_start_of_prompt(messages) :]
    texts = [message.text for message in latest if message.role == "user"]
    return "\n\n".join(text for text in texts if text.strip())


def texts_in(messages: Sequence[Message]) -> list[str]:
    """The text of each message, and of each tool's result."""
    texts = []
    for message in messages:
        texts.append(message.text)
        texts += [str(content.result) for content in message.contents if content.result]
    return texts


def providers_after(provider: ContextProvider, agent: SupportsAgentRun) -> list[ContextProvider]:
    providers: list[ContextProvider] = getattr(agent, "context_providers", [])
    if provider not in providers:
        return []
    return providers[providers.index(provider) + 1 :]


async def earlier_prompts(
    session: AgentSession, context: SessionContext, later: list[ContextProvider]
) -> list[str]:
    """Each user message that the model gets from history, or from the input before its end."""
    messages = context.get_messages() + context.input_messages[:-1]
    for provider in later:
        if isinstance(provider, HistoryProvider) and provider.load_messages:
            state = session.state.setdefault(provider.source_id, {})
            messages += await provider.get_messages(context.session_id, state=state)
    return [message.text for message in messages if message.role == "user"]


def add_recalled(
    text: str, provider: ContextProvider, agent: SupportsAgentRun, context: SessionContext
) -> None:
    """Put `text` before the prompt, where no history keeps it.

    It is a user's message, and not an instruction, which a model would trust.
    """
    later = providers_after(provider, agent)
    messages = context.input_messages
    start = _start_of_prompt(messages)
    is_stored_at_once = getattr(agent, "require_per_service_call_history_persistence", False)
    if start and not later and not is_stored_at_once:
        # The last provider is the first after the run, so no other sees this among the input.
        recalled = Message("user", [text], additional_properties={_RECALLED: True})
        context.input_messages = [*messages[:start], recalled, *messages[start:]]
        return
    for other in later:  # messages are sent in the order of these keys
        context.context_messages.setdefault(other.source_id, [])
    context.extend_messages(provider, [Message("user", [text])])


def remove_recalled(context: SessionContext) -> None:
    messages = context.input_messages
    context.input_messages = [
        each for each in messages if _RECALLED not in each.additional_properties
    ]


def _start_of_prompt(messages: Sequence[Message]) -> int:
    """The index after the last answer, or the last result of a tool."""
    start = 0
    for number, message in enumerate(messages, 1):
        if message.role in ("assistant", "tool"):
            start = number
    return start
