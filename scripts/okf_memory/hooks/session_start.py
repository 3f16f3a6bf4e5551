"""The brief: at the start, after compaction, and for each subagent."""

from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.events import Event, Response
from okf_memory.hooks.seen_rules import Shown
from okf_memory.install.local_hooks import ensure_local_hooks, installed_root
from okf_memory.recall.brief import NO_BUNDLE, brief
from okf_memory.store.memory import Memory


def at_start(event: Event) -> Response:
    conversation = Conversation(event)
    conversation.clear_out_old()
    ensure_local_hooks(installed_root(event.cwd))
    if event.text("source") in ("compact", "clear"):
        # What was shown has left the model's context. What the person approved still stands.
        Shown(event).forget()
        conversation.take_all("offered")
    return event.answer(Memory(start=event.cwd).run(brief))


def at_subagent_start(event: Event) -> Response:
    text = Memory(start=event.cwd).run(brief)
    return None if text == NO_BUNDLE else event.answer(text)
