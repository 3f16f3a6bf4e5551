"""`okf log --add`: recording that something happened."""

from typing import Literal, TypedDict

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.text import escape_markdown
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, open_write


class NoteResult(TypedDict):
    status: Literal["success"]
    pending: bool  # the note reaches log.md at the next fold


def add_note(memory: Memory, address: str | None, text: str, actor: str) -> NoteResult:
    """Log `text` as a note about the concept at `address`, or with None about the project."""
    if not text.strip():
        raise Refusal("The note is empty. Say what happened.")
    limits.enforce("The note's length", len(text), limits.QUERY_CHARACTERS, "Shorten it.")
    line = escape_markdown(text)
    if address:
        bundle, concept = memory.concept(address)
        concept_id = concept.id
        line = f"`{concept.path}`: {line}"
    else:
        bundle = memory.project
        concept_id = ""
    with open_write(memory, bundle, Author(actor)) as write:
        write.record("Note", concept_id, line)
    return {"status": "success", "pending": write.awaits_fold}
