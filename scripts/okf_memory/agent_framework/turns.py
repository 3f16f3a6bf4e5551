"""Captured turns. Each is a concept of its own, so that recall quotes only the one that matches."""

from uuid import uuid4

from okf_memory.agent_framework.session_workspace import SessionWorkspace
from okf_memory.format.concept import Concept
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import one_line
from okf_memory.recall.summary import CAPTURE_FOLDER
from okf_memory.scopes.capture import CAPTURE_TYPE, turn_text
from okf_memory.secrets.source_files import redact_code
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, open_write

_AUTHOR = Author("agent/capture")
_TITLE_WIDTH = 100
_EARLIER_PROMPTS = 20  # in which to look for a secret that this turn may repeat


def keep_turn(workspace: SessionWorkspace, prompt: str, answer: str, earlier: list[str]) -> str:
    """Write a turn without its secrets, and return its id. `earlier` are the prompts before it."""
    *_, prompt, answer = _redact_together([*earlier[-_EARLIER_PROMPTS:], prompt, answer])

    def write_turn(turns: Memory) -> str:
        with open_write(turns, turns.bundle("user"), _AUTHOR) as write:
            turn_id = f"{CAPTURE_FOLDER}{write.moment:%Y-%m-%d/%H%M%S}-{uuid4().hex[:8]}"
            fields = {
                "type": CAPTURE_TYPE,
                "title": one_line(prompt, _TITLE_WIDTH),
                "generated": write.authorship,
            }
            write.put(f"{turn_id}.md", compose_concept(fields, turn_text(prompt, answer)))
        return turn_id

    return workspace.turns.run(write_turn)


def is_turn_of(prompts: list[str], bundle: Bundle, turn: Concept) -> bool:
    """Whether a captured turn began with one of `prompts`."""
    body = bundle.body(turn.id)
    for prompt in prompts:
        if one_line(prompt, _TITLE_WIDTH) == turn.title:
            opening, _, _ = turn_text(prompt, "").rpartition("**Agent:**")
            if opening in body:
                return True
    return False


def _redact_together(texts: list[str]) -> list[str]:
    """The texts without secrets. One may name a secret that another repeats with no name."""
    whole = "\n".join(texts).encode(errors="replace").decode()
    lines = redact_code(whole).split("\n")  # which keep their numbers
    redacted = []
    for text in texts:
        count = text.count("\n") + 1
        redacted.append("\n".join(lines[:count]))
        del lines[:count]
    return redacted
