"""The answer to an edit when a hold might apply, and the hook cannot tell whether one does."""

from okf_memory.clients.decision import Decision
from okf_memory.hooks.conversation import Conversation

UNREADABLE_HOLD = "A file that may be a hold cannot be read."


def warning_of(advice: str) -> str:
    return f"okf: a hold may not be enforced. {advice}"


def turn_back_once(cause: str, fix: str, holds_at: str, conversation: Conversation) -> Decision:
    """Turn back the conversation's first edit for this `cause`, and warn at each later one.

    `cause` and `fix` are sentences. `holds_at` names the folder or file that has the holds.
    """
    advice = f"{cause} {fix}".strip()
    warning = warning_of(advice)
    is_first = conversation.is_first_turn_back_for(cause)
    if conversation.save_failure and conversation.client.can_ask:
        # With no note of it, every edit would be the first, and be turned back for good.
        return Decision("ask", f"{warning}\nThe holds are in {holds_at}.", context=warning)
    if conversation.save_failure or not is_first:
        return Decision(context=warning, notice=warning)
    reason = (
        f"Not applied yet: okf cannot tell whether this file is on hold. {advice}\n"
        f"Tell the user. The holds are in {holds_at}: if none covers this file, edit it again."
    )
    return Decision("deny", reason, notice=f"{warning}\nThe holds are in {holds_at}.")
