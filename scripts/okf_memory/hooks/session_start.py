"""Giving the brief: at the start, after compaction, and to each subagent.

A resumed conversation still has its brief, so it gets only the concepts that are new or changed.
"""

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Start, SubagentStart
from okf_memory.format.concept import IMPORT_KEY
from okf_memory.hooks.conversation import Conversation
from okf_memory.install.local_hooks import ensure_local_hooks, installed_root
from okf_memory.recall.brief import NO_BUNDLE, WARNING, brief
from okf_memory.store.bundle import ScopedConcept, deadline_soon
from okf_memory.store.memory import Memory


def at_start(event: Start, conversation: Conversation) -> Decision:
    conversation.remove_old_conversations()
    ensure_local_hooks(installed_root(event.origin.cwd))
    if event.lost_context:
        conversation.forget_what_was_shown()

    earlier = None
    if event.is_resumed:
        earlier = conversation.briefed_versions()
    has_news = True
    opening = ""

    def find_known(concepts: list[ScopedConcept]) -> list[ScopedConcept]:
        nonlocal has_news, opening
        by_version = {_version_of(scoped): scoped for scoped in concepts}
        conversation.note_briefed(list(by_version))
        known = _loaded_by_client(concepts, event, conversation)
        if earlier is None:
            return known
        # Only a whole brief shows that a hold is gone.
        gone = set(earlier).difference(by_version)
        if any(version.startswith("hold ") for version in gone):
            return known
        opening = "The earlier brief stands. This one has only what is new or changed.\n"
        has_news = bool(set(by_version).difference(earlier))
        return known + [by_version[version] for version in earlier if version in by_version]

    memory = Memory(start=event.origin.cwd, deadline=deadline_soon())
    text = memory.run(lambda _: brief(memory, find_known))
    if not has_news and f"\n{WARNING}" not in text:
        return SILENCE
    return Decision(context=opening + text)


def _version_of(scoped: ScopedConcept) -> str:
    bundle, concept = scoped
    return f"{concept.governance} {bundle.address(concept.id)} {concept.hash[:8]}"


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
