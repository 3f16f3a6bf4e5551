"""What okf answers to a hook event, in terms that belong to no client."""

from typing import Literal, NamedTuple

# "proceed" leaves the call to the client's own permissions: no decision grants one.
# "ask" puts the call to the person, and "deny" turns it back. "resume" keeps the agent from
# ending its turn.
Verdict = Literal["proceed", "ask", "deny", "resume"]


class Decision(NamedTuple):
    verdict: Verdict = "proceed"
    reason: str = ""  # for any verdict but "proceed"
    context: str = ""  # for the model to read
    notice: str = ""  # for the person to read
    held: tuple[str, ...] = ()  # the real paths of the held files that "ask" is about


SILENCE = Decision()
_STRICTEST_FIRST: tuple[Verdict, ...] = ("deny", "resume", "ask", "proceed")


def combine(*decisions: Decision) -> Decision:
    """One decision with the strictest verdict, each reason for that verdict, and all other text."""
    verdict = min((each.verdict for each in decisions), key=_STRICTEST_FIRST.index)
    reasons = [each.reason for each in decisions if each.verdict == verdict]
    contexts = [each.context for each in decisions]
    notices = [each.notice for each in decisions]
    reason, context, notice = (
        "\n".join(filter(None, texts)) for texts in (reasons, contexts, notices)
    )
    held = tuple({path: None for each in decisions for path in each.held})
    return Decision(verdict, reason, context, notice, held)
