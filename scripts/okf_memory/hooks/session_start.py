"""Giving the brief: at the start, after compaction, and to each subagent.

A resumed conversation still has its brief, so it gets only what is new, changed or withdrawn.
"""

from okf_memory.clients.claude_code.claude_code import CLAUDE_CODE
from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import Start, SubagentStart
from okf_memory.clients.hook_lines import unenforced
from okf_memory.format.concept import IMPORT_KEY
from okf_memory.format.text import one_line
from okf_memory.freshness.assess import freshness_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.install.local_hooks import ensure_local_hooks, installed_root
from okf_memory.recall.brief import NO_BUNDLE, WARNING, brief
from okf_memory.recall.quoting import quotation
from okf_memory.store.bundle import ScopedConcept, deadline_soon
from okf_memory.store.memory import Memory

_WITHDRAWN_WIDTH = 1_000
_HOW_TO_ALLOW = "The user allows a change to a held file by sending just this: okf allow PATH\n"


def at_start(event: Start, conversation: Conversation) -> Decision:
    conversation.remove_old_conversations()
    root = installed_root(event.origin.cwd)
    if conversation.client is CLAUDE_CODE:
        ensure_local_hooks(root)
    if event.lost_context:
        conversation.forget_what_was_shown()
    return combine(_warn_of_skipped_hooks(root, conversation), _give_brief(event, conversation))


def _warn_of_skipped_hooks(root: str, conversation: Conversation) -> Decision:
    skipped = conversation.client.skipped_events(root)
    # If this hook runs without approval, the client was told to run them all.
    if not skipped or "SessionStart" in skipped:
        return SILENCE
    problem = (
        f"The hooks for {', '.join(skipped)} do not run, as the user has not approved them since "
        "they changed or moved in their file. The user can do so with /hooks."
    )
    warning = f"okf: {problem}"
    if "PreToolUse" in skipped:
        warning = unenforced(problem)
    return Decision(context=f"{warning} Tell them.", notice=warning)


def _give_brief(event: Start, conversation: Conversation) -> Decision:
    earlier = None
    if event.is_resumed:
        earlier = conversation.briefed_versions()
    has_news = True
    opening = ""
    withdrawn: set[str] = set()

    def find_known(concepts: list[ScopedConcept]) -> list[ScopedConcept]:
        nonlocal has_news, opening, withdrawn
        by_version = {_version_of(scoped, event.is_resumed): scoped for scoped in concepts}
        conversation.note_briefed(list(by_version))
        known = _loaded_by_client(concepts, event, conversation)
        if earlier is None:
            if not conversation.client.can_ask and any(each.holds for _, each in concepts):
                opening = _HOW_TO_ALLOW
            return known
        withdrawn = _rules_among(earlier) - _rules_among(list(by_version))
        # Only a whole brief shows that a hold is gone.
        gone = set(earlier).difference(by_version)
        if any(version.startswith("hold ") for version in gone):
            return known
        opening = "The earlier brief stands. This one has only what is new or changed.\n"
        has_news = bool(set(by_version).difference(earlier))
        return known + [by_version[version] for version in earlier if version in by_version]

    memory = Memory(start=event.origin.cwd, deadline=deadline_soon())
    text = memory.run(lambda _: brief(memory, find_known))
    if withdrawn:
        names = one_line(", ".join(sorted(withdrawn)), _WITHDRAWN_WIDTH)
        text += f"\nThese rules of the earlier brief no longer bind:\n{quotation([names])}"
    elif not has_news and f"\n{WARNING}" not in text:
        return SILENCE
    return Decision(context=opening + text)


def _version_of(scoped: ScopedConcept, is_resumed: bool) -> str:
    bundle, concept = scoped
    version = f"{concept.governance} {bundle.address(concept.id)} {concept.hash[:8]}"
    # Freshness is slow to find, so a start takes every rule to be sound.
    if is_resumed and concept.governance != "context":
        freshness = freshness_of(bundle, concept)
        if freshness.suspect or freshness.state in ("broken", "expired"):
            version += f":{freshness.state}"
    return version


def _rules_among(versions: list[str]) -> set[str]:
    """The addresses of the holds and constraints."""
    rules = [version for version in versions if not version.startswith("context ")]
    return {version.partition(" ")[2].rpartition(" ")[0] for version in rules}


def _loaded_by_client(
    concepts: list[ScopedConcept], event: Start, conversation: Conversation
) -> list[ScopedConcept]:
    imported = [scoped for scoped in concepts if IMPORT_KEY in scoped[1].fields]
    if not imported:
        return []
    from okf_memory.hooks.loaded_by_client import note_loaded_at_start

    return note_loaded_at_start(imported, event.origin, conversation)


def at_subagent_start(event: SubagentStart) -> Decision:
    text = Memory(start=event.origin.cwd, deadline=deadline_soon()).run(brief)
    if text == NO_BUNDLE:
        return SILENCE
    return Decision(context=text)
