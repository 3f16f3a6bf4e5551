"""Telling a change that bears on what a concept says from one that does not.

A *trace* has digests of the passages that the concept is about, and counts of its words in the
code. A baseline keeps a trace, so the old code is not needed.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from okf_memory.codebase.plain_tokens import statements_of
from okf_memory.format.text import decode_any, short_hash
from okf_memory.freshness.concept_words import Word, words_of
from okf_memory.freshness.passages import Passages

_STORED_ITEM = r" (?P<term>\w{5})(?P<digest>\w{6})?:(?P<count>\d{1,9})"
_LARGEST_FILE_BYTES = 400_000
# A number that more statements have may well be another one.
_RARE = 3
_MOST_WORDS_NAMED = 3


class Trace(NamedTuple):
    text_digest: str
    # By the id of a term and the digest of an anchor, how many passages have that digest. With no
    # digest, how many statements have the term.
    counts: dict[tuple[str, str], int]


def passages_of(path: str, code: bytes, words: dict[str, Word]) -> Passages | None:
    """The passages of `code`, which is all or part of a file. None if it is binary or huge."""
    text = decode_any(code)
    if len(code) > _LARGEST_FILE_BYTES or "\0" in text:
        return None
    return Passages(statements_of(path, text), words)


def trace_of(
    code: Passages, words: dict[str, Word], *, is_named: bool, is_definition: bool
) -> Trace:
    """`is_named` says that a ref names the file itself, and not a folder or glob that has it."""
    counts = {}
    for term, digest in code.anchors(is_named=is_named, is_definition=is_definition):
        counts[_id_of(term), digest] = code.digests[digest]
    for term, word in words.items():
        count = code.counts[term]
        may_go = count > 0 and (word.weight > 1 or (term[0].isdigit() and count <= _RARE))
        may_come = count == 0 and word.weight > 1
        if is_named and (may_go or may_come):
            counts[_id_of(term), ""] = count
    return Trace(code.text_digest, counts)


def _id_of(term: str) -> str:
    return short_hash(term)[:5]


def write_trace(trace: Trace) -> str:
    items = [f"{id_}{digest}:{count}" for (id_, digest), count in sorted(trace.counts.items())]
    return " ".join([trace.text_digest, *items])


def read_trace(text: str) -> Trace | None:
    start = re.match(r"\w{8}", text)
    if start is None:
        return None
    items = re.findall(_STORED_ITEM, text)
    return Trace(start[0], {(id_, digest): int(count) for id_, digest, count in items})


def bearing_of(subject: str, words: dict[str, Word], traces: list[Trace], new: Passages) -> str:
    """How the change from `traces` to `new` bears on the concept, or "" if it does not.

    There are several traces if branches have confirmed different versions.
    """
    if any(trace.text_digest == new.text_digest for trace in traces):
        return ""
    terms = {_id_of(term): term for term in words}
    fates: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
    for trace in traces:
        for (id_, is_anchor), fate in _fates(trace, terms, new).items():
            fates[id_, is_anchor].add(fate)
    # What one of the branches saw is no change.
    changes = [(id_, min(found)) for (id_, _), found in fates.items() if "" not in found]
    for verb in ("lost", "changed at", "gained"):
        found = [terms[id_] for id_, fate in changes if fate == verb and id_ in terms]
        found.sort(key=lambda term: -words[term].weight)
        if quoted := list(dict.fromkeys(_quote(term, words[term]) for term in found)):
            return f"{subject} {verb} {', '.join(quoted[:_MOST_WORDS_NAMED])}"
    if changes:
        return f"{subject} changed"
    return ""


def lost_words(bearing: str) -> list[str]:
    """The concept's words that, by a sentence from `bearing_of`, the code has lost."""
    _, _, listing = bearing.partition(" lost ")
    return words_of(" ".join(re.findall(r"`([^`]+)`", listing)))


def _quote(term: str, word: Word) -> str:
    """The concept's word, after the number that stands for it in the code, as in 5 (`five`)."""
    if term[0].isdigit() and term not in word.written.replace(",", ""):
        return f"{term} (`{word.written}`)"
    return f"`{word.written}`"


def _fates(trace: Trace, terms: dict[str, str], new: Passages) -> dict[tuple[str, bool], str]:
    """What became of each term's anchors (True) and uses (False): a verb, or "" for nothing."""
    fates: dict[tuple[str, bool], str] = {}
    for (id_, digest), old_count in trace.counts.items():
        fates.setdefault((id_, bool(digest)), "")
        if digest and new.digests[digest] < old_count:
            fates[id_, True] = "changed at"
        if digest or id_ not in terms:
            continue
        term = terms[id_]
        count = new.counts[term]
        if count < old_count and (count == 0 or term[0].isdigit()):
            fates[id_, False] = "lost"
        elif count > old_count == 0:
            fates[id_, False] = "gained"
    return fates
