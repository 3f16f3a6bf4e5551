"""Choosing the captured turns to recall for a prompt.

A question matches its own repetitions best, but facts and their corrections are in statements.
"""

import re
from collections.abc import Callable
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from okf_memory.agent_framework.turns import prompt_of
from okf_memory.format.concept import Concept
from okf_memory.scopes.capture import turn_text
from okf_memory.search.prompt_hits import strong_hits, subject_words
from okf_memory.search.ranking import Ranker
from okf_memory.search.tokens import word_terms
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.memory import Memory

_MOST_TURNS = 5
_CANDIDATES = 1000
_MOST_CHARACTERS_READ = 100_000  # of whole prompts, for speed. Older turns go by their titles.
_NEAR = 4  # the most steps from one subject word to another, in a pair
_SENTENCE = r"[^.!?\n\u3002\uff1f\u061f]+[.!?\uff1f\u061f]?"
_QUESTION = (
    r"(?i)[?\uff1f\u061f]$"
    # People often leave out the question mark. With a full stop, "When we moved, ..." is none.
    r"|^\W*(?:what|which|who|where|when|why|how|do you|does|did|is|are|can|could|should|would)\b"
    r"(?!.*[.!]$)"
    r"|^\W*(?:please )?(?:list|tell me|show me|remind me)\b"
)

Word = tuple[str, ...]  # its terms
Pair = frozenset[Word]


class _Match(NamedTuple):
    bundle: Bundle
    turn: Concept
    body: str
    closeness: int  # how many of the present prompt's terms it has


def turns_for(
    turns: Memory, prompt: str, is_known: Callable[[Bundle, Concept], bool]
) -> list[ScopedConcept]:
    """The turns to recall, the most needed first."""
    matches = _matches_for(turns, prompt, is_known)
    unrepeated = _without_repeats(matches, prompt)
    statements = [match for match in unrepeated if _states_something(prompt_of(match.body))]
    in_rotation = zip_longest(
        statements,
        _closest_first(statements),
        _closest_first(matches)[:1],  # for a fact that is in an answer
        unrepeated[:1],  # for a correction that is put as a question
    )
    chosen: dict[str, ScopedConcept] = {}  # by its text, so that an exact repeat takes no place
    for match in chain(*in_rotation, _closest_first(unrepeated), _closest_first(matches)):
        if match and len(chosen) < _MOST_TURNS:
            chosen.setdefault(match.body, (match.bundle, match.turn))
    return list(chosen.values())


def _matches_for(
    turns: Memory, prompt: str, is_known: Callable[[Bundle, Concept], bool]
) -> list[_Match]:
    """The turns on the subject of `prompt`, newest first."""
    words = _words_in(prompt)
    terms = set(chain(*words))
    pairs = _near_pairs(words)
    strong = {turn.id for _, turn in strong_hits(turns, prompt, "user", is_known)}
    ranking = Ranker(turns.bundles("user")).rank(" ".join(subject_words(prompt)), forgiving=False)
    hits = list(islice(ranking.candidates(), _CANDIDATES))
    hits.sort(key=lambda hit: hit.concept.id, reverse=True)

    matches = []
    characters_read = 0
    for hit in hits:
        bundle, turn = hit.bundle, hit.concept
        closeness = len(ranking.terms_matched(hit))
        its_words = _words_in(turn.title)
        # A subject that comes up often is too common to be strong.
        is_match = turn.id in strong or len(terms.intersection(chain(*its_words))) > len(terms) / 2
        if not is_match and closeness > 1:
            if characters_read < _MOST_CHARACTERS_READ:
                its_prompt = prompt_of(bundle.body(turn.id))
                characters_read += len(its_prompt)
                its_words = _words_in(its_prompt)
            # Any long text has two of the words somewhere, so they must be near in both prompts.
            is_match = not pairs.isdisjoint(_near_pairs(its_words))
        if is_match and not is_known(bundle, turn):
            matches.append(_Match(bundle, turn, bundle.body(turn.id), closeness))
    return matches


def _without_repeats(matches: list[_Match], prompt: str) -> list[_Match]:
    """The matches whose prompt is neither the present one nor that of a newer match."""
    seen = {_wording_of(turn_text(prompt, ""))}
    unrepeated = []
    for match in matches:
        wording = _wording_of(match.body)
        if wording not in seen:
            seen.add(wording)
            unrepeated.append(match)
    return unrepeated


def _wording_of(body: str) -> str:
    """A turn's prompt, without its capitals and its closing punctuation."""
    return prompt_of(body).casefold().rstrip(" \n.!?")


def _states_something(prompt: str) -> bool:
    sentences = re.findall(_SENTENCE, prompt)
    return any(subject_words(each) for each in sentences if not re.search(_QUESTION, each))


def _closest_first(matches: list[_Match]) -> list[_Match]:
    """The sort is stable, so of two that are as close, the newer stays ahead."""
    return sorted(matches, key=lambda match: match.closeness, reverse=True)


def _words_in(text: str) -> list[Word]:
    return [word_terms(word) for word in subject_words(text)]


def _near_pairs(words: list[Word]) -> set[Pair]:
    pairs = set()
    for place, word in enumerate(words):
        for other in words[place + 1 : place + 1 + _NEAR]:
            if other != word:
                pairs.add(frozenset((word, other)))
    return pairs
