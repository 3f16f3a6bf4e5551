"""Giving the brief: at the start, after compaction, and to each subagent."""

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Start, SubagentStart
from okf_memory.format.concept import IMPORT_KEY
from okf_memory.hooks.conversation import Conversation
from okf_memory.install.local_hooks import ensure_local_hooks, installed_root
from okf_memory.recall.brief import NO_BUNDLE, brief
from okf_memory.store.bundle import ScopedConcept, deadline_soon
from okf_memory.store.memory import Memory


def at_start(event: Start, conversation: Conversation) -> Decision:
    conversation.remove_old_conversations()
    ensure_local_hooks(installed_root(event.origin.cwd))
    if event.lost_context:
        conversation.forget_what_was_shown()

    def find_known(concepts: list[ScopedConcept]) -> list[ScopedConcept]:
        imported = [scoped for scoped in concepts if IMPORT_KEY in scoped[1].fields]
        if not imported:
            return []
        from okf_memory.hooks.loaded_by_client import note_loaded_at_start

        return note_loaded_at_start(imported, event.origin, conversation)

    memory = Memory(start=event.origin.cwd, deadline=deadline_soon())
    return Decision(context=memory.run(lambda _: brief(memory, find_known)))


def at_subagent_start(event: SubagentStart) -> Decision:
    text = Memory(start=event.origin.cwd, deadline=deadline_soon()).run(brief)
    if text == NO_BUNDLE:
        return SILENCE
    return Decision(context=text)
