"""Concepts that may disagree: they make the same claim but for a number or a "not"."""

import re
import string
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, filterfalse, permutations, starmap
from typing import NamedTuple
from zlib import crc32

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.audit.stance import SIGN_OF_STANCE, STANCE_WORDS, Stance
from okf_memory.findings import Finding
from okf_memory.format.concept import Concept
from okf_memory.format.text import STOP_WORDS, one_line
from okf_memory.search.tokens import STEMMER_VERSION
from okf_memory.store.memo import Memo

# A shorter sentence shares its subject with others by chance.
_FEWEST_SUBJECT_TERMS = 4
# A sentence that recurs more often comes from a template.
_MOST_CLAIMS_ON_A_SUBJECT = 3
_SHORTEST_CLAIM = 2 * _FEWEST_SUBJECT_TERMS  # in characters
_QUOTED_CHARACTERS = 120

# A Markdown link, a wiki link or a web address.
_LINK = r"\]\(|\]\]|://"
_TYPOGRAPHIC_MARKS = "‘’“”–—…→\xa0"
_MARKS_TO_SPACES = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
# Without these, "expires after 15" and "expired after 60" are spelled alike.
_DIGITS_AND_LETTERS_OF_ENDINGS = b"0123456789sediyng"
_MEMO_KEY = f"agreeing sentences {STEMMER_VERSION}"

# For each claim of a concept: a checksum of its words' outlines, and one of its exact wording.
ClaimKeys = tuple[list[int], list[int]]


class _Claim(NamedTuple):
    text: ConceptText
    sentence: str


def claim_keys(text: ConceptText) -> ClaimKeys:
    """Stemming every sentence would take most of an audit's time, so this takes outlines."""
    lines = text.sentence_lines
    ignored = _ignored_outlines()
    outline_keys = []
    wording_keys = []
    for sentence, outline in zip(lines.split("\n"), _outline(lines).split(b"\n"), strict=True):
        if _is_claim(sentence):
            outline_keys.append(sum(map(crc32, set(outline.split()) - ignored)))
            wording_keys.append(crc32(sentence.encode(errors="replace")))
    return outline_keys, wording_keys


def sentence_contradictions(keys: dict[ConceptText, ClaimKeys], memo: Memo) -> Iterator[Finding]:
    """Findings on sentences of two concepts with the same words, but for a number or a "not"."""
    # Whether some sentences agree depends on their wordings alone, so that is remembered.
    marks = _marks_of_varied_outlines(keys.values())
    agreeing = set(memo.get(_MEMO_KEY) or []).intersection(marks.values())
    in_doubt = {outline for outline, mark in marks.items() if mark not in agreeing}
    for outline, claims in _claims_with(in_doubt, keys):
        stances = _stances_at_odds({claim.sentence for claim in claims})
        if not stances:
            agreeing.add(marks[outline])
        claims_by_subject: dict[frozenset[str], list[_Claim]] = {}
        for claim in claims:
            if claim.sentence in stances:
                claims_by_subject.setdefault(stances[claim.sentence].subject, []).append(claim)
        for rivals in claims_by_subject.values():
            if len(rivals) <= _MOST_CLAIMS_ON_A_SUBJECT:
                yield from _findings_among(rivals, stances)
    memo.put(_MEMO_KEY, list(agreeing))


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


def _marks_of_varied_outlines(keys: Iterable[ClaimKeys]) -> dict[int, int]:
    """For each outline that is worded in several ways, a checksum of those."""
    first_wordings: dict[int, int] = {}
    wordings: dict[int, set[int]] = {}
    for outline_keys, wording_keys in keys:
        for outline, wording in zip(outline_keys, wording_keys, strict=True):
            if first_wordings.setdefault(outline, wording) != wording:
                wordings.setdefault(outline, {first_wordings[outline]}).add(wording)
    return {outline: hash((outline, *sorted(each))) for outline, each in wordings.items()}


def _claims_with(
    outlines: set[int], keys: dict[ConceptText, ClaimKeys]
) -> Iterable[tuple[int, list[_Claim]]]:
    """Each of `outlines` with its claims, in the order in which they recur."""
    first_claims: dict[int, _Claim] = {}
    groups: dict[int, list[_Claim]] = {}
    for text, (outline_keys, _) in keys.items():
        if outlines.isdisjoint(outline_keys):
            continue
        sentences = filter(_is_claim, text.sentence_lines.split("\n"))
        for outline, sentence in zip(outline_keys, sentences, strict=True):
            if outline in first_claims:
                groups.setdefault(outline, [first_claims[outline]]).append(_Claim(text, sentence))
            elif outline in outlines:
                first_claims[outline] = _Claim(text, sentence)
    return groups.items()


def _stances_at_odds(wordings: set[str]) -> dict[str, Stance]:
    """The stances of the sentences on each subject on which two of them differ."""
    if not re.search(SIGN_OF_STANCE, " ".join(wordings).lower()):
        return {}
    # A citation differs from another in its numbers, and claims nothing.
    sentences = list(filterfalse(re.compile(_LINK).search, wordings))
    if len(sentences) < 2:
        return {}
    by_subject: dict[frozenset[str], dict[str, Stance]] = {}
    for sentence in sentences:
        stance = Stance(sentence)
        by_subject.setdefault(stance.subject, {})[sentence] = stance
    at_odds = {}
    for subject, stances in by_subject.items():
        if len(subject) < _FEWEST_SUBJECT_TERMS or len(stances) > _MOST_CLAIMS_ON_A_SUBJECT:
            continue
        if any(starmap(Stance.differs_from, permutations(stances.values(), 2))):
            at_odds.update(stances)
    return at_odds


def _is_claim(sentence: str) -> bool:
    return len(sentence) >= _SHORTEST_CLAIM and "](" not in sentence and not sentence.isspace()


@cache
def _ignored_outlines() -> frozenset[bytes]:
    return frozenset(_outline(" ".join([*STOP_WORDS, *STANCE_WORDS])).split())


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
