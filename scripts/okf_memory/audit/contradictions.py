"""Concepts that may disagree: they make the same claim but for a number or a "not"."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.findings import Finding
from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import Concept
from okf_memory.format.text import one_line
from okf_memory.search.tokens import terms_of

# A shorter sentence shares its subject with others by chance.
_FEWEST_SUBJECT_TERMS = 4
# A sentence that recurs more often comes from a template.
_MOST_CLAIMS_ON_A_SUBJECT = 3
_QUOTED_CHARACTERS = 120

_DENIAL = re.compile(r"(?i)\b(?:not|never|no|cannot|without|avoid)\b|n't\b")
_ALWAYS = r"(?i)\balways\b"
# A Markdown link, a wiki link or a web address.
_LINK = re.compile(r"\]\(|\]\]|://")
# The 15 of "15 minutes", but not the digits of "v2", "#12" or "utf-8".
_NUMBER = re.compile(r"(?<![\w.#-])\d+(?:[.,]\d+)*")
# The "3. " that opens an item of a numbered list.
_ITEM_NUMBER = r"^\W*\d+[.)] "
_SPACE_AFTER_SENTENCE = r"(?<=[.!?])\s+"


class _Claim(NamedTuple):
    concept: Concept
    line: int  # 0 in the description
    sentence: str


def sentence_contradictions(texts: list[ConceptText]) -> Iterator[Finding]:
    """Findings on sentences of two concepts with the same words, but for a number or a "not"."""
    # Keyed by the subject's hash, so that not every sentence's terms stay in memory.
    claims_by_subject: dict[int, list[_Claim]] = {}
    for text in texts:
        for claim in _claims_in(text):
            subject = _subject_of(claim.sentence)
            if len(subject) >= _FEWEST_SUBJECT_TERMS:
                claims_by_subject.setdefault(hash(subject), []).append(claim)
    for claims in claims_by_subject.values():
        if len(claims) > _MOST_CLAIMS_ON_A_SUBJECT:
            continue
        for one, other in combinations(claims, 2):
            if one.concept is other.concept or not _differ_in_stance(one.sentence, other.sentence):
                continue
            if not _titles_differ_in_numbers(one.concept, other.concept):
                yield _contradiction_finding(one, other)


def description_contradiction(one: Concept, other: Concept) -> Finding | None:
    """A finding if the two descriptions have much the same subject, and differ on it."""
    if not _differ_in_stance(one.description, other.description):
        return None
    if not _share_subject(one.description, other.description) or _titles_differ_in_numbers(
        one, other
    ):
        return None
    return _contradiction_finding(
        _Claim(one, line=0, sentence=one.description),
        _Claim(other, line=0, sentence=other.description),
    )


def _claims_in(text: ConceptText) -> Iterator[_Claim]:
    """The sentences of the description and the body, but not of code, headings or tables."""
    lines = [(0, text.concept.description)]
    lines += enumerate(without_code_blocks(text.body).split("\n"), text.first_line)
    for number, line in lines:
        if not line or line.startswith(("#", "|")):
            continue
        for sentence in re.split(_SPACE_AFTER_SENTENCE, line):
            # A citation differs from another in its numbers, and claims nothing.
            if not _LINK.search(sentence):
                yield _Claim(text.concept, number, sentence)


def _subject_of(sentence: str) -> frozenset[str]:
    """The terms of a sentence, without its numbers and words such as "always" and "never"."""
    bare = re.sub(_ALWAYS, "", sentence)
    bare = _DENIAL.sub(" ", bare)
    bare = _NUMBER.sub(" ", bare)
    return frozenset(terms_of(bare))


def _share_subject(one: str, other: str) -> bool:
    """Whether at least half of the terms of two sentences are in both."""
    one_subject = _subject_of(one)
    other_subject = _subject_of(other)
    in_both = len(one_subject & other_subject)
    in_either = len(one_subject | other_subject)
    return in_either > 0 and 2 * in_both >= in_either


def _differ_in_stance(one: str, other: str) -> bool:
    """Whether just one of two sentences is a denial, or they give different numbers."""
    return _is_denial(one) != _is_denial(other) or _numbers_in(one) != _numbers_in(other)


def _is_denial(sentence: str) -> bool:
    return _DENIAL.search(sentence) is not None


def _numbers_in(sentence: str) -> list[str]:
    return _NUMBER.findall(re.sub(_ITEM_NUMBER, "", sentence))


def _titles_differ_in_numbers(one: Concept, other: Concept) -> bool:
    """Whether the titles have different numbers, as "API v1" and "API v2" do. Those may differ."""
    one_numbers = re.findall(r"\d+", one.title)
    other_numbers = re.findall(r"\d+", other.title)
    if not one_numbers or not other_numbers:
        return False
    return one_numbers != other_numbers


def _contradiction_finding(one: _Claim, other: _Claim) -> Finding:
    one_quote = one_line(one.sentence, _QUOTED_CHARACTERS)
    other_quote = one_line(other.sentence, _QUOTED_CHARACTERS)
    return Finding(
        rules.CONTRADICTION,
        f'says "{one_quote}", but {other.concept.path} says "{other_quote}"',
        one.concept.path,
        one.line,
        fix="if they disagree, check the code and keep the true one",
        subject=other.concept.path,
    )
