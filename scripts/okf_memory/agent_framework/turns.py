"""Captured turns. Each is a concept of its own, so that recall quotes only the one that matches."""

from collections.abc import Callable
from datetime import UTC, datetime
from itertools import chain, islice, zip_longest
from uuid import uuid4

from okf_memory.agent_framework.session_workspace import SessionWorkspace
from okf_memory.format.concept import Concept
from okf_memory.format.splice import compose_concept
from okf_memory.format.text import one_line
from okf_memory.recall.summary import CAPTURE_FOLDER
from okf_memory.scopes.capture import CAPTURE_TYPE, turn_text
from okf_memory.search.prompt_hits import strong_hits, subject_words
from okf_memory.search.ranking import Ranker
from okf_memory.search.tokens import word_terms
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, open_write

_AUTHOR = Author("agent/capture")
_TITLE_WIDTH = 100
_MOST_TURNS = 5
_CANDIDATES = 1000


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


def turns_for(
    turns: Memory, prompt: str, is_known: Callable[[Bundle, Concept], bool]
) -> list[ScopedConcept]:
    """The turns to recall, latest first: the newest matches, those that add most, and the best.

    A prompt matches its own repetitions best, but a fact or a correction has words that it lacks.
    """
    asked = _terms_of(prompt)
    best = strong_hits(turns, prompt, "user", is_known)
    matches = list(best)
    # A subject that comes up often is too common to be strong.
    ranking = Ranker(turns.bundles("user")).rank(" ".join(subject_words(prompt)), forgiving=False)
    for hit in islice(ranking.candidates(), _CANDIDATES):
        shared = asked & _terms_of(hit.concept.title)
        if len(shared) > max(1, len(asked) / 2) and not is_known(hit.bundle, hit.concept):
            matches.append((hit.bundle, hit.concept))
    newest = _latest_first(matches)
    adding_a_word = [hit for hit in newest if _terms_of(hit[1].title) - asked]
    adding_more = [hit for hit in newest if len(_terms_of(hit[1].title) - asked) > 1]
    chosen: dict[str, ScopedConcept] = {}  # by its text, so that an exact repeat takes no place
    for bundle, turn in filter(None, chain(*zip_longest(newest, adding_more, adding_a_word, best))):
        if len(chosen) < _MOST_TURNS:
            chosen.setdefault(bundle.body(turn.id), (bundle, turn))
    return _latest_first(list(chosen.values()))


def _terms_of(text: str) -> set[str]:
    return {term for word in subject_words(text) for term in word_terms(word)}


def _latest_first(hits: list[ScopedConcept]) -> list[ScopedConcept]:
    return sorted(hits, key=lambda hit: hit[1].id, reverse=True)


def is_turn_of(prompts: list[str], bundle: Bundle, turn: Concept) -> bool:
    """Whether a captured turn began with one of `prompts`."""
    for prompt in prompts:
        if one_line(prompt, _TITLE_WIDTH) == turn.title:
            opening, _, _ = turn_text(prompt, "").rpartition("**Agent:**")
            if opening in bundle.body(turn.id):
                return True
    return False
