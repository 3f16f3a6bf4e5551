"""Concepts that may disagree: they make the same claim but for a number or a "not"."""

import re
import string
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.audit.stance import SIGN_OF_STANCE, STANCE_WORDS, Stance
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.text import STOP_WORDS, one_line
from okf_memory.progress import with_progress

# A shorter sentence shares its subject with others by chance.
_FEWEST_SUBJECT_TERMS = 4
# A sentence that recurs more often comes from a template.
_MOST_CLAIMS_ON_A_SUBJECT = 3
_SHORTEST_CLAIM = 2 * _FEWEST_SUBJECT_TERMS  # in characters
_QUOTED_CHARACTERS = 120

# A Markdown link, a wiki link or a web address.
_LINK = r"\]\(|\]\]|://"
_HEADING_OR_TABLE_ROW = r"\n[#|].*"
_TYPOGRAPHIC_MARKS = "‘’“”–—…→\xa0"
_MARKS_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
# Without these, "expires after 15" and "expired after 60" are spelled alike.
_DIGITS_AND_LETTERS_OF_ENDINGS = b"0123456789sediyng"


class _Claim(NamedTuple):
    text: ConceptText
    sentence: str


def sentence_contradictions(texts: list[ConceptText]) -> Iterator[Finding]:
    """Findings on sentences of two concepts with the same words, but for a number or a "not"."""
    for claims in _roughly_alike_claims(texts):
        stances = {sentence: Stance(sentence) for sentence in {claim.sentence for claim in claims}}
        claims_by_subject: dict[frozenset[str], list[_Claim]] = {}
        for claim in claims:
            claims_by_subject.setdefault(stances[claim.sentence].subject, []).append(claim)
        for subject, rivals in claims_by_subject.items():
            if len(subject) >= _FEWEST_SUBJECT_TERMS and len(rivals) <= _MOST_CLAIMS_ON_A_SUBJECT:
                yield from _findings_among(rivals, stances)


def description_contradiction(one: ConceptText, other: ConceptText) -> Finding | None:
    """A finding if the two descriptions have much the same subject, and differ on it."""
    if not one.stance.differs_from(other.stance) or not _share_subject(one.stance, other.stance):
        return None
    if _titles_differ_in_numbers(one.concept, other.concept):
        return None
    return _contradiction_finding(
        _Claim(one, one.concept.description), _Claim(other, other.concept.description)
    )


def _findings_among(claims: list[_Claim], stances: dict[str, Stance]) -> Iterator[Finding]:
    for one, other in combinations(claims, 2):
        if one.text is other.text:
            continue
        if not stances[one.sentence].differs_from(stances[other.sentence]):
            continue
        if not _titles_differ_in_numbers(one.text.concept, other.text.concept):
            yield _contradiction_finding(one, other)


def _roughly_alike_claims(texts: list[ConceptText]) -> Iterator[list[_Claim]]:
    """Groups of claims that may have one subject, and are not all the same sentence.

    Stemming every sentence would take most of an audit's time, so this compares outlines of words.
    """
    ignored = frozenset(_outline(" ".join([*STOP_WORDS, *STANCE_WORDS])).split())
    # Keyed by a hash, so that not every sentence's words stay in memory.
    first_claims: dict[int, tuple[ConceptText, str]] = {}
    groups: dict[int, list[tuple[ConceptText, str]]] = {}
    for text in with_progress(texts, "comparing"):
        lines = _one_sentence_a_line(text)
        outlines = _outline(lines).split(b"\n")
        for sentence, outline in zip(lines.split("\n"), outlines, strict=True):
            if len(sentence) < _SHORTEST_CLAIM or "](" in sentence or sentence.isspace():
                continue
            key = hash(frozenset(outline.split()) - ignored)
            if key not in first_claims:
                first_claims[key] = (text, sentence)
            else:
                groups.setdefault(key, [first_claims[key]]).append((text, sentence))
    for group in groups.values():
        wordings = {sentence for _, sentence in group}
        if len(wordings) == 1 or not re.search(SIGN_OF_STANCE, " ".join(wordings).lower()):
            continue
        # A citation differs from another in its numbers, and claims nothing.
        citations = set(filter(re.compile(_LINK).search, wordings))
        if len(wordings) - len(citations) > 1:
            yield [_Claim(text, sentence) for text, sentence in group if sentence not in citations]


def _one_sentence_a_line(text: ConceptText) -> str:
    """The sentences of the description and the body, but not of code, headings or tables."""
    lines = re.sub(_HEADING_OR_TABLE_ROW, "", f"\n{text.concept.description}\n{text.prose}")
    for mark in ".!?":
        lines = lines.replace(f"{mark} ", f"{mark}\n")
    return lines


def _outline(text: str) -> bytes:
    """`text` without case, punctuation, digits, or the letters that English endings change."""
    for mark in _TYPOGRAPHIC_MARKS:
        text = text.replace(mark, " ")
    encoded = text.lower().encode(errors="replace")
    return encoded.translate(_MARKS_TO_SPACES, _DIGITS_AND_LETTERS_OF_ENDINGS)


def _share_subject(one: Stance, other: Stance) -> bool:
    """Whether at least half of the terms of two sentences are in both."""
    in_both = len(one.subject & other.subject)
    in_either = len(one.subject | other.subject)
    return in_either > 0 and 2 * in_both >= in_either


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
    line = 0  # stands for the description
    if one.sentence not in one.text.concept.description:
        line = one.text.line_at(one.text.prose.find(one.sentence))
    other_path = other.text.concept.path
    return Finding(
        rules.CONTRADICTION,
        f'says "{one_quote}", but {other_path} says "{other_quote}"',
        one.text.concept.path,
        line,
        fix="if they disagree, check the code and keep the true one",
        subject=other_path,
    )
