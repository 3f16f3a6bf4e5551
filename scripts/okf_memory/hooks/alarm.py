"""Telling the agent and the person of a change that needed the person, and is already made."""

from okf_memory.clients.decision import Decision
from okf_memory.format.text import first_few, one_line
from okf_memory.locations import relative_path
from okf_memory.recall.quoting import escape_tags, headline, quotation
from okf_memory.store.bundle import ScopedConcept

_MOST_NAMED = 10
_REPORT_CHARACTERS = 2_000


def change_of_held_file(real_path: str, hold: ScopedConcept) -> str:
    """The deed, for `raise_alarm`."""
    bundle, concept = hold
    name = relative_path(real_path, bundle.root)
    return f"changed {name}, which {bundle.address(concept.id)} puts on hold"


def raise_alarm(doer: str, deeds: list[str], holds: list[ScopedConcept]) -> Decision:
    """Each of the `deeds` follows the `doer`, such as "command"."""
    summary = first_few(deeds, _MOST_NAMED, "; ")
    report = escape_tags(one_line(f"okf: that {doer} {summary}.", _REPORT_CHARACTERS))
    notice = f"{report} Nothing was reverted."
    context = f"{notice} Stop, tell the user, and ask whether to keep the change."
    if holds:
        context += f"\n{quotation([headline(*hold) for hold in holds[:_MOST_NAMED]])}"
    return Decision(context=context, notice=notice)
