"""Captured turns. Each is a concept of its own, so that recall quotes only the one that matches."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from okf_memory.agent_framework.session_workspace import SessionWorkspace
from okf_memory.format.concept import Concept
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import one_line, short_hash
from okf_memory.recall.summary import CAPTURE_FOLDER
from okf_memory.scopes.capture import CAPTURE_TYPE, turn_text
from okf_memory.search.prompt_hits import strong_hits, subject_words
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, open_write

_AUTHOR = Author("agent/capture")
_TITLE_WIDTH = 100
_MOST_TURNS = 3
_LATEST_STATEMENTS = 2
_CANDIDATES = 100
_LEAST_SUBJECT_WORDS = 2  # "Go on" has fewer, and means something else each time


def keep_turn(workspace: SessionWorkspace, prompt: str, answer: str) -> str:
    """Write a turn, whose secrets are redacted already, and return its id."""
    ending = uuid4().hex[:12]
    if len(subject_words(prompt)) >= _LEAST_SUBJECT_WORDS:
        ending = short_hash(re.sub(r"[\s.?!]+$", "", one_line(prompt).casefold()))

    def write_turn(turns: Memory) -> str:
        bundle = turns.bundle("user")
        repeated = list(Path(bundle.path).glob(f"{CAPTURE_FOLDER}*/*-{ending}.md"))
        with open_write(turns, bundle, _AUTHOR) as write:
            # Ids sort by time, even within a second.
            turn_id = f"{CAPTURE_FOLDER}{datetime.now(UTC):%Y-%m-%d/%H%M%S%f}-{ending}"
            fields = {
                "type": CAPTURE_TYPE,
                "title": one_line(prompt, _TITLE_WIDTH),
                "generated": write.authorship,
            }
            write.put(f"{turn_id}.md", compose_concept(fields, turn_text(prompt, answer)))
        _set_aside(repeated, Path(bundle.path).with_name("repeated"))
        return turn_id

    return workspace.turns.run(write_turn)


def _set_aside(files: list[Path], folder: Path) -> None:
    """Take earlier turns with the same prompt out of recall, where they would drown all others."""
    for file in files:
        folder.mkdir(mode=0o700, exist_ok=True)
        with suppress(FileNotFoundError):  # another process was first
            os.replace(file, folder / f"{file.parent.name}-{file.name}")


def turns_for(
    turns: Memory, prompt: str, is_known: Callable[[Bundle, Concept], bool]
) -> list[ScopedConcept]:
    """The turns to recall, latest first.

    A question matches other questions best, but facts and their corrections are in statements.
    """

    def is_known_or_question(bundle: Bundle, turn: Concept) -> bool:
        return turn.title.endswith(("?", "\uff1f", "\u061f")) or is_known(bundle, turn)

    best = strong_hits(turns, prompt, "user", is_known, candidates=_CANDIDATES)
    statements = strong_hits(
        turns, prompt, "user", is_known_or_question, most=_CANDIDATES, candidates=_CANDIDATES
    )
    latest = _latest_first(statements)[:_LATEST_STATEMENTS]
    chosen = latest + [hit for hit in best if hit not in latest]
    return _latest_first(chosen[:_MOST_TURNS])


def _latest_first(hits: list[ScopedConcept]) -> list[ScopedConcept]:
    return sorted(hits, key=lambda hit: hit[1].id, reverse=True)


def is_turn_of(prompts: list[str], bundle: Bundle, turn: Concept) -> bool:
    """Whether a captured turn began with one of `prompts`."""
    body = bundle.body(turn.id)
    for prompt in prompts:
        if one_line(prompt, _TITLE_WIDTH) == turn.title:
            opening, _, _ = turn_text(prompt, "").rpartition("**Agent:**")
            if opening in body:
                return True
    return False
