"""Choosing the hunks that bear on a concept, and fitting them into a number of characters."""

import re
from collections import Counter
from itertools import chain, takewhile
from typing import NamedTuple

from okf_memory import dependencies
from okf_memory.freshness.code_diffs import FileDiff
from okf_memory.freshness.concept_words import terms_of, words_of
from okf_memory.freshness.hunks import Hunk, Row
from okf_memory.search.bm25 import idf

# A hunk with less than this share of the best score is left out, however much room there is.
_LEAST_SHARE = 0.35
_LEAST_SHARE_FOR_A_FILE = 0.1  # the same, for the best hunk of a file
_WEIGHT_OF_OTHER_FILES = 0.5
_WEIGHT_OF_LAYOUT = 0.05
_HEADING_WIDTH = 60
# The files in which indentation says what a line belongs to.
_NESTED_BY_INDENT = r"(?i)(\.(py[iwx]?|ya?ml|coffee|elm|fs|gd|hs|mk|nim|pug|sass)|makefile)(#|$)"
_LEFT_OUT = "[changed lines left out: {}]\n"


class _Candidate(NamedTuple):
    file: int  # its place among the diffs
    place: int  # among the file's hunks
    hunk: Hunk


def evidence(diffs: list[FileDiff], texts: list[str], most: int) -> str:
    """The hunks that bear most on the `texts`, as a diff of at most `most` characters.

    A word counts once for each text that has it.
    """
    queries = [_terms_in(text) for text in texts]
    notes = ""
    candidates = []
    for file, diff in enumerate(diffs):
        note = f"{diff.new_key}: binary or too large to compare\n"
        if diff.hunks is None and len(notes + note) <= most // 2:
            notes += note
        candidates += [_Candidate(file, *each) for each in enumerate(diff.hunks or [])]
    total = _changed_lines(candidates)
    room = most - len(notes) - len(_LEFT_OUT.format(total))

    ranked = _best_first(candidates, diffs, queries)
    chosen: list[_Candidate] = []
    for candidate in ranked:
        if len(_written([*chosen, candidate], diffs)) > room:
            break
        chosen.append(candidate)
    if ranked and not chosen:
        chosen = _trimmed(ranked[0], diffs, queries, room)
    shown = _written(chosen, diffs)
    left_out = total - _changed_lines(chosen)
    if chosen and left_out:
        shown += _LEFT_OUT.format(left_out)
    return shown + notes


def _best_first(
    candidates: list[_Candidate], diffs: list[FileDiff], queries: list[list[str]]
) -> list[_Candidate]:
    """The hunks that are worth showing. The best one of each file leads."""
    scores = _scores([_terms_of_hunk(each.hunk) for each in candidates], queries)
    for position, (file, _, hunk) in enumerate(candidates):
        if not diffs[file].is_cause:
            scores[position] *= _WEIGHT_OF_OTHER_FILES
        if _is_layout(hunk, diffs[file].new_key):
            scores[position] *= _WEIGHT_OF_LAYOUT
    best_score = max(scores, default=0)
    leading: dict[int, _Candidate] = {}
    others = []
    for score, candidate in sorted(zip(scores, candidates, strict=True), key=lambda each: -each[0]):
        diff = diffs[candidate.file]
        may_lead = diff.is_cause or score > _LEAST_SHARE_FOR_A_FILE * best_score
        if may_lead and candidate.file not in leading:
            leading[candidate.file] = candidate
        elif score >= _LEAST_SHARE * best_score or (diff.is_cause and "#" in diff.old_key):
            others.append(candidate)
    return [*leading.values(), *others]


def _scores(documents: list[list[str]], queries: list[list[str]]) -> list[float]:
    """Each document's scores for the queries, added up."""
    having = Counter(chain.from_iterable(map(set, documents)))
    queries = [[term for term in query if term in having] for query in queries]
    if len(documents) > 1 and dependencies.provide_optional(dependencies.LOG_RANKING):
        from okf_memory.search.text_scores import bm25_scores  # it loads numpy

        by_query = [bm25_scores(documents, query) for query in queries]
        return [sum(scores) for scores in zip(*by_query, strict=True)]
    # Without numpy, a term that a document has counts by its rarity alone.
    weights = _weights_in(queries)
    rarity = {term: weight * idf(len(documents), having[term]) for term, weight in weights.items()}
    return [sum(rarity.get(term, 0) for term in sorted(set(document))) for document in documents]


def _weights_in(queries: list[list[str]]) -> Counter[str]:
    """How many of the queries have each term."""
    return Counter(chain.from_iterable(map(set, queries)))


def _terms_in(text: str) -> list[str]:
    return [term for word in words_of(text) for term in terms_of(word)]


def _terms_of_hunk(hunk: Hunk) -> list[str]:
    """The terms in and above a change. Those of changed lines count more, and changed ones most."""
    above = [row.line.text for row in takewhile(lambda row: row.sign == " ", hunk.rows)]
    context = _terms_in(" ".join([hunk.heading, *above]))
    removed = _terms_in(_text_of(hunk, "-"))
    added = _terms_in(_text_of(hunk, "+"))
    changed = sorted(set(removed) ^ set(added))
    return sorted(set(context)) + 2 * (removed + added + changed)


def _text_of(hunk: Hunk, sign: str) -> str:
    return "\n".join(row.line.text for row in hunk.rows if row.sign == sign)


def _is_layout(hunk: Hunk, key: str) -> bool:
    """Whether a hunk of the file or definition `key` changes only what a formatter does."""
    if _squeezed(hunk, "-") != _squeezed(hunk, "+"):
        return False
    if not re.search(_NESTED_BY_INDENT, key):
        return True
    # Its later lines may only go on with the first, and are then indented at will.
    old, new = (_text_of(hunk, sign).lstrip("\n") for sign in "-+")
    return old.removesuffix(old.lstrip()) == new.removesuffix(new.lstrip())


def _squeezed(hunk: Hunk, sign: str) -> str:
    """One side of a hunk, without what a formatter changes."""
    return re.sub(r"""[\s'",;()]""", "", _text_of(hunk, sign))


def _trimmed(
    candidate: _Candidate, diffs: list[FileDiff], queries: list[list[str]], room: int
) -> list[_Candidate]:
    """The hunk less its context and its least telling lines, as `room` needs. None if all go."""
    wanted = _weights_in(queries)

    def worth(row: Row) -> tuple[bool, int]:
        return row.sign != " ", sum(wanted[term] for term in set(_terms_in(row.line.text)))

    rows = list(candidate.hunk.rows)
    candidate = candidate._replace(hunk=candidate.hunk._replace(rows=rows))
    while rows and len(_written([candidate], diffs)) > room:
        rows.remove(min(rows, key=worth))
    if not rows:
        return []
    return [candidate]


def _changed_lines(candidates: list[_Candidate]) -> int:
    changed: set[tuple[int, str, int]] = set()
    for file, _, hunk in candidates:
        changed.update((file, row.sign, row.line.number) for row in hunk.rows if row.sign != " ")
    return len(changed)


def _written(chosen: list[_Candidate], diffs: list[FileDiff]) -> str:
    """The hunks as a diff: the files in the order given, and each one's hunks from its top."""
    lines = []
    for file in dict.fromkeys(each.file for each in chosen):
        lines += [f"--- {diffs[file].old_key}", f"+++ {diffs[file].new_key}"]
        for _, _, hunk in sorted(each for each in chosen if each.file == file):
            heading = hunk.heading[:_HEADING_WIDTH]
            lines.append(f"@@ -{hunk.old_start} +{hunk.new_start} @@ {heading}".rstrip())
            lines += [row.sign + row.line.text for row in hunk.rows]
    return "".join(f"{line}\n" for line in lines)
