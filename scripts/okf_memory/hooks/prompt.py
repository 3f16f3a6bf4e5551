"""Recall on each prompt."""

from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.events import Event, Response
from okf_memory.hooks.seen_rules import Shown
from okf_memory.recall.quoting import headline, quotation
from okf_memory.scopes.capture_setting import captures
from okf_memory.search.prompt_hits import strong_hits
from okf_memory.store.discovery import find_bundle
from okf_memory.store.memory import Memory


def at_prompt(event: Event) -> Response:
    prompt, conversation, shown = event.text("prompt"), Conversation(event), Shown(event)
    shown.end_batch()  # an interrupted one never ends
    has_bundle = find_bundle(event.cwd) is not None

    def recall(memory: Memory) -> dict[str, str]:
        if captures(memory.root):
            from okf_memory.governance.secrets import redact_likely_secrets

            # An interrupted turn has left its prompt behind.
            prompts = filter(None, [conversation.take("prompt"), redact_likely_secrets(prompt)])
            conversation.note("prompt", value="\n\n".join(prompts))
        hits = strong_hits(memory, prompt) if has_bundle and not prompt.startswith("/okf") else []
        return {
            f"{bundle.path} {concept.id}": headline(bundle, concept)
            for bundle, concept in hits
            if not shown.was_sent(bundle, concept)
        }

    offers = Memory(start=event.cwd).run(recall)
    lines = [line for key, line in offers.items() if conversation.is_first("offered", key)]
    if not lines:
        return None
    return event.answer(
        f"Project memory that may bear on this (okf_show reads one):\n{quotation(lines)}"
    )
