"""Cutting code into *passages*, and choosing those that a concept is about.

A passage is a statement, a statement with the short block under it, or all of the code. The chosen
ones are the concept's *anchors*. docs/freshness.md gives the rules, and docs/evaluation.md the sets
on which the thresholds were chosen.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from okf_memory.codebase.plain_tokens import Statement
from okf_memory.format.text import short_hash
from okf_memory.freshness.concept_words import Word, terms_of

# Sizes, in tokens.
_SETTING = 8
_BLOCK = 20
_STATEMENT = 60
_TINY_DEFINITION = 50
_SHORT_DEFINITION = 120
# Scores. A plain word of the description that only one statement has scores 2, and a name 4.
_TELLING = 3.5
_TELLING_IN_SETTING = 2.0
# A name that more statements have is not being defined by each block that it opens.
_FEW_STATEMENTS = 3
_MOST_ANCHORS = 24
# A concept that names one item of a shorter list may well be about all of it.
_LONG_LIST = 4
_CONTROL_WORDS = {
    *("if", "else", "elif", "elsif", "unless", "while", "until", "break", "continue", "await"),
    *("return", "raise", "throw", "catch", "except", "rescue", "finally"),
}


class Anchor(NamedTuple):
    term: str  # the weightiest in the passage, or "" for all of the code
    digest: str


class _Line(NamedTuple):
    """A statement, less what can change while the code does the same."""

    code: list[str]  # with no message or type hint, and one name for all local variables
    logic: list[str]  # only its values, operators and control flow
    terms: set[str]


class Passages:
    """A file or definition, as a concept's words see it. A passage is a range of statements."""

    def __init__(self, statements: list[Statement], words: dict[str, Word]) -> None:
        self._statements = statements
        self._words = words
        self._lines = list(_lines_of(statements, words))
        self._all = range(len(statements))
        # The number of statements that have each term.
        self.counts = Counter(term for line in self._lines for term in line.terms)

    @cached_property
    def text_digest(self) -> str:
        """A digest that only comments and layout leave the same."""
        texts = (token.text for statement in self._statements for token in statement.tokens)
        return short_hash("".join(texts))[:8]

    @cached_property
    def digests(self) -> Counter[str]:
        """How many passages have each digest that an anchor may have."""
        passages = {self._all}
        for number in self._all:
            passages.update([range(number, number + 1), self._block_at(number)])
        return Counter([*map(self._code_digest, passages), *map(self._logic_digest, passages)])

    def is_about_one_item(self) -> bool:
        """Whether the code is a list of settings, and the concept names one and no number."""
        if len(self._lines) < _LONG_LIST or any(term[0].isdigit() for term in self._words):
            return False
        keys = {tuple(line.code[: len(line.code) - len(line.logic)]) for line in self._lines}
        shared = set.intersection(*(line.terms for line in self._lines))
        named_items = [line for line in self._lines if line.terms - shared]
        return len(keys) == 1 and len(named_items) == 1

    def anchors(self, *, is_named: bool, is_definition: bool) -> list[Anchor]:
        """The passages to watch. A file that a ref does not name needs more to show for them."""
        anchors: list[Anchor] = []
        if is_definition:
            anchors += self._definition_anchors("", self._all)
        if is_named and not self.counts:  # with no word in common, there is no telling
            anchors.append(Anchor("", self._code_digest(self._all)))
        scored: list[tuple[float, Anchor]] = []
        for number in self._all:
            if self._lines[number].terms:
                scored += self._anchors_at(number, is_named)
        scored.sort(key=lambda pair: -pair[0])
        anchors += [anchor for score, anchor in scored if score >= 1]
        if is_named and scored and not anchors:
            anchors = [anchor for score, anchor in scored if score == scored[0][0]]
        return list(dict.fromkeys(anchors))[:_MOST_ANCHORS]

    def _anchors_at(self, number: int, is_named: bool) -> Iterator[tuple[float, Anchor]]:
        """The anchors that start at a statement, each with its share of the score that it needs."""
        line = self._lines[number]
        statement = range(number, number + 1)
        block = self._block_at(number)
        term = max(sorted(line.terms), key=self._weight)
        needed = _TELLING
        if is_named and line.logic and len(line.code) <= _SETTING:
            needed = _TELLING_IN_SETTING
        if 0 < len(line.code) <= _STATEMENT:
            yield self._score(statement) / needed, Anchor(term, self._code_digest(statement))
        if block == statement:
            return
        if self._size(block) <= _BLOCK:
            yield self._score(block) / _TELLING, Anchor(term, self._code_digest(block))
        for name in sorted(line.terms):
            if is_named and self._words[name].is_name and self.counts[name] <= _FEW_STATEMENTS:
                for anchor in self._definition_anchors(name, block):
                    yield max(self._score(block) / _TELLING, 1), anchor

    def _definition_anchors(self, term: str, passage: range) -> Iterator[Anchor]:
        if self._size(passage) <= _TINY_DEFINITION:
            yield Anchor(term, self._code_digest(passage))
        elif self._size(passage) <= _SHORT_DEFINITION:
            yield Anchor(term, self._logic_digest(passage))

    def _block_at(self, start: int) -> range:
        """A statement and those nested under it, or the statement alone if they are many."""
        size = 0
        for number in range(start + 1, len(self._statements)):
            if self._statements[number].nesting <= self._statements[start].nesting:
                return range(start, number)
            size += len(self._lines[number].code) or 1
            if size > _SHORT_DEFINITION:
                return range(start, start + 1)
        return range(start, len(self._statements))

    def _weight(self, term: str) -> float:
        """A term that many statements have says less about each."""
        return self._words[term].weight / math.sqrt(self.counts[term])

    def _score(self, passage: range) -> float:
        terms = {term for number in passage for term in self._lines[number].terms}
        return math.fsum(map(self._weight, terms))

    def _size(self, passage: range) -> int:
        return sum(len(self._lines[number].code) for number in passage)

    def _code_digest(self, passage: range) -> str:
        texts = [text for number in passage for text in self._lines[number].code]
        return short_hash(" ".join(texts))[:6]

    def _logic_digest(self, passage: range) -> str:
        texts = [text for number in passage for text in self._lines[number].logic]
        return short_hash(" ".join(["logic:", *texts]))[:6]


def _lines_of(statements: list[Statement], words: dict[str, Word]) -> Iterator[_Line]:
    local_names = set()
    for statement in statements:
        local_names.add(statement.local)
        line = _Line([], [], set())
        for text, role in statement.tokens:
            line.terms.update(term for term in terms_of(text) if term in words)
            if role == "value" or (role == "name" and text in _CONTROL_WORDS):
                line.code.append(text)
                line.logic.append(text)
            elif role == "name" and text in local_names:
                line.code.append("$")
            elif role == "name":
                line.code.append(text)
        yield line
