"""`okf log --add`: recording that something happened."""

from typing import Any

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.text import escape_markdown
from okf_memory.store.memory import Memory


def add_note(memory: Memory, address: str | None, text: str, actor: str) -> dict[str, Any]:
    from okf_memory.write.transaction import Author, open_write

    if not text.strip():
        raise Refusal("The note is empty. Say what happened.")
    limits.enforce("The note's length", len(text), limits.QUERY_CHARACTERS, "Shorten it.")
    bundle, concept = memory.concept(address) if address else (memory.project, None)
    with open_write(memory, bundle, Author(actor)) as write:
        about = f"`{concept.path}`: " if concept else ""
        write.record("Note", concept.id if concept else "", about + escape_markdown(text))
    return {"status": "success", "pending": not write.folded}
