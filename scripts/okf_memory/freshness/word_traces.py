"""Telling a change that bears on what a concept says from one that does not.

A *trace* sums up how some code uses the concept's terms: for each, how often it occurs, and digests
of the names and of the values around it. A baseline keeps a trace, so the old code is not needed.
docs/freshness.md gives the rules, and docs/evaluation.md how well they do.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from okf_memory.codebase.plain_tokens import Statement, Token, statements_of
from okf_memory.format.text import decode_any, short_hash
from okf_memory.freshness.concept_words import Word, terms_of, whole_term

# Stored traces start with this. One that another scheme made is not used.
_SCHEME = "1"
_STORED_USE = r"(?P<id>\w{5})(?P<names>\w{4})(?P<values>\w{4})(?P<count>\d{1,9})"
_LARGEST_FILE_BYTES = 400_000
# A term's surroundings are this many tokens on each side, within its statement.
_REACH = 4
# In a definition or a block of up to this many tokens, any other value bears on the concept.
_SHORT_CODE = 300
# A change bears on a concept if it touches this share of the weight of its terms.
_TELLING_SHARE = 0.4
# A file that a folder or glob matches may have little to do with the concept, and so needs this
# weight too: that of a name which is in the description, and once in the file.
_TELLING_WEIGHT = 4
_RARE = 3
_MOST_WORDS_NAMED = 3
# Stand-ins for terms: all of the code, the same in any layout, and the block that a name opens.
_ALL = "*"
_TEXT = "="
_BLOCK = "{"


class Use(NamedTuple):
    count_: int
    names: str
    values: str


Trace = dict[str, Use]  # by the digest of a term
_UNUSED = Use(0, "", "")


def trace_of(path: str, code: bytes, words: dict[str, Word]) -> Trace | None:
    """The trace of `code`, which is all or part of a file. None if it is binary or huge."""
    text = decode_any(code)
    if len(code) > _LARGEST_FILE_BYTES or "\0" in text:
        return None
    statements = statements_of(path, text)
    places: defaultdict[str, list[list[Token]]] = defaultdict(list)
    everything: list[Token] = []
    for number, (_, tokens) in enumerate(statements):
        everything += tokens
        for position, token in enumerate(tokens):
            for term in terms_of(token.text):
                if term not in words:
                    continue
                places[term].append(tokens[max(position - _REACH, 0) : position + _REACH + 1])
                is_whole_name = words[term].is_name and term == whole_term(token.text)
                if is_whole_name and (block := _block_opened_by(statements, number)):
                    places[_BLOCK + term].append(block)
    trace = {_id_of(term): _use_in(stretches) for term, stretches in places.items()}
    trace[_id_of(_ALL)] = _use_in([everything])._replace(count_=len(everything))
    digest = short_hash("".join(token.text for token in everything))
    trace[_id_of(_TEXT)] = Use(1, digest[:4], digest[4:8])
    return trace


def _block_opened_by(statements: list[Statement], number: int) -> list[Token]:
    """The tokens nested under a statement, as a function's body is. None if they are many."""
    block: list[Token] = []
    for later in range(number + 1, len(statements)):
        if statements[later].nesting <= statements[number].nesting:
            break
        block += statements[later].tokens
        if len(block) > _SHORT_CODE:
            return []
    return block


def _use_in(stretches: list[list[Token]]) -> Use:
    """The digests of the stretches, in any order, so that moving code about changes nothing."""
    rows = []
    for tokens in stretches:
        names = " ".join(token.text for token in tokens if not token.is_value)
        rows.append((names, " ".join(token.text for token in tokens)))
    rows.sort()
    names_digest = short_hash("\n".join(names for names, _ in rows))
    values_digest = short_hash("\n".join(text for _, text in rows))
    return Use(len(stretches), names_digest[:4], values_digest[:4])


def _id_of(term: str) -> str:
    return short_hash(term)[:5]


def write_trace(trace: Trace) -> str:
    uses = [f"{id_}{use.names}{use.values}{use.count_}" for id_, use in sorted(trace.items())]
    return " ".join([_SCHEME, *uses])


def read_trace(text: str) -> Trace | None:
    if not text.startswith(f"{_SCHEME} "):
        return None
    trace = {}
    for use in re.finditer(_STORED_USE, text):
        trace[use["id"]] = Use(int(use["count"]), use["names"], use["values"])
    return trace


class Change:
    """What became of a concept's terms in one file or definition."""

    def __init__(self, words: dict[str, Word], old_traces: list[Trace], new: Trace) -> None:
        self._words = words
        self._new = new
        # Branches may have confirmed different versions. A use that one of them saw is no change.
        self._old = dict(old_traces[0])
        for id_ in self._old.keys() | new.keys():
            if any(trace.get(id_) == new.get(id_) for trace in old_traces):
                self._old[id_] = new.get(id_, _UNUSED)

    def bearing(self, subject: str, *, is_named: bool, is_definition: bool) -> str:
        """How the change to `subject` bears on the concept, or "" if it does not.

        `is_named` says that a ref names the file itself, and not a folder or glob that has it.
        """
        if not self._differs(_TEXT):
            return ""
        if gone := [term for term in self._words if self._is_stated_and_gone(term, is_named)]:
            return f"{subject} lost {self._quote(gone)}"
        if revalued := [term for term in self._words if self._is_name_with_new_value(term)]:
            return f"a value at {self._quote(revalued)} changed in {subject}"
        is_short = self._uses(_ALL)[0].count_ <= _SHORT_CODE
        if is_definition and is_short and self._has_only_new_values(_ALL):
            return f"a value changed in {subject}"

        weights = self._weights()
        if not weights and is_named:
            return f"{subject} changed"  # with no word in common, there is no telling
        touched = [term for term in weights if self._differs(term)]
        touched.sort(key=lambda term: -weights[term])
        weight = sum(weights[term] for term in touched)
        is_enough = is_named or weight >= _TELLING_WEIGHT
        if is_enough and weight >= _TELLING_SHARE * sum(weights.values()):
            return f"{subject} changed at {self._quote(touched)}"
        return ""

    def _weights(self) -> dict[str, float]:
        """The weight of each term that the code has or had. A common one says less."""
        weights = {}
        for term, word in self._words.items():
            for each in (term, _BLOCK + term):
                if count := max(use.count_ for use in self._uses(each)):
                    weights[each] = word.weight / count
        return weights

    def _uses(self, term: str) -> tuple[Use, Use]:
        id_ = _id_of(term)
        return self._old.get(id_, _UNUSED), self._new.get(id_, _UNUSED)

    def _differs(self, term: str) -> bool:
        old, new = self._uses(term)
        return old != new

    def _has_only_new_values(self, term: str) -> bool:
        old, new = self._uses(term)
        return old.names == new.names and old.values != new.values

    def _is_name_with_new_value(self, term: str) -> bool:
        is_revalued = self._has_only_new_values(term) or self._has_only_new_values(_BLOCK + term)
        return self._words[term].is_name and is_revalued

    def _is_stated_and_gone(self, term: str, is_named: bool) -> bool:
        old, new = self._uses(term)
        if term[0].isdigit() and is_named:
            return new.count_ < old.count_ <= _RARE
        return is_named and self._words[term].is_name and old.count_ > new.count_ == 0

    def _quote(self, terms: list[str]) -> str:
        written = [f"`{self._words[term.removeprefix(_BLOCK)].written}`" for term in terms]
        return ", ".join(list(dict.fromkeys(written))[:_MOST_WORDS_NAMED])
