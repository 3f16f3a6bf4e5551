"""Captured turns. Each is a concept of its own, so that recall quotes only the one that matches."""

from datetime import UTC, datetime
from uuid import uuid4

from okf_memory.agent_framework.session_workspace import SessionWorkspace
from okf_memory.format.concept import Concept
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import one_line
from okf_memory.recall.summary import CAPTURE_FOLDER
from okf_memory.scopes.capture import CAPTURE_TYPE, turn_text
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, open_write

_AUTHOR = Author("agent/capture")
_TITLE_WIDTH = 100


def keep_turn(workspace: SessionWorkspace, prompt: str, answer: str) -> str:
    """Write a turn, whose secrets are redacted already, and return its id."""

    def write_turn(turns: Memory) -> str:
        with open_write(turns, turns.bundle("user"), _AUTHOR) as write:
            # Ids sort by time, even within a second.
            turn_id = f"{CAPTURE_FOLDER}{datetime.now(UTC):%Y-%m-%d/%H%M%S%f}-{uuid4().hex[:12]}"
            fields = {
                "type": CAPTURE_TYPE,
                "title": one_line(prompt, _TITLE_WIDTH),
                "generated": write.authorship,
            }
            write.put(f"{turn_id}.md", compose_concept(fields, turn_text(prompt, answer)))
        return turn_id

    return workspace.turns.run(write_turn)


def prompt_of(body: str) -> str:
    """The prompt in a turn's body, still quoted."""
    opening, _, _ = body.partition("\n**Agent:**\n")
    return opening.lstrip().removeprefix("**User:**\n")


def is_turn_of(prompts: list[str], bundle: Bundle, turn: Concept) -> bool:
    """Whether a captured turn began with one of `prompts`."""
    for prompt in prompts:
        if one_line(prompt, _TITLE_WIDTH) == turn.title:
            opening, _, _ = turn_text(prompt, "").rpartition("**Agent:**")
            if opening in bundle.body(turn.id):
                return True
    return False
