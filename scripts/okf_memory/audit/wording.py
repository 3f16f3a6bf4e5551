"""Findings on how a concept is written: too long, or telling what happened instead of what is."""

import re
from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.findings import Finding
from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.text import line_start, one_line

_OVERSIZED_CHARACTERS = 16_000
_CHARACTERS_PER_TOKEN = 4
_QUOTED_CHARACTERS = 100

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
# "2026-06-16", "June 16th", "June 2026" or "16 June".
_DATE = rf"(?:\d{{4}}-\d\d-\d\d|{_MONTH} \d{{1,4}}(?:st|nd|rd|th)?\b|\d\d? {_MONTH})"
_RECENTLY = ("yesterday", "last week", "last month", "last sprint", "earlier today")
_WHEN = rf"(?:(?:on|in) {_DATE}|{'|'.join(_RECENTLY)})"
# The end of a month's name, in full or in short.
_MONTH_ENDING = r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ary|rch|ril|une|uly|ust|ber|ept"
# A digit that may be in a date, and the rest of its line, in lower case. Few lines have one.
_DIGIT_OF_DATE = (
    rf"[0-9](?:\d{{3}}-\d\d-| {_MONTH.lower()}"
    rf"|(?<= \d)(?:(?<=(?:{_MONTH_ENDING}) \d)|(?<=(?:{_MONTH_ENDING})\. \d))).*"
)
_CHANGE_VERBS = frozenset(
    """renamed moved migrated switched replaced removed deleted dropped added changed updated
    upgraded bumped refactored rewrote rewritten fixed reverted merged split converted""".split()  # noqa: SIM905
)
_CHANGE_VERB = rf"\b(?:{'|'.join(sorted(_CHANGE_VERBS))})\b"
# "We removed" tells of the past. "Will be removed" and "is removed" do not.
_PAST_CHANGE = rf"(?<!be )(?<!is )(?<!are ){_CHANGE_VERB}"
# A few words within one sentence or table cell. The dot of "a.py" ends no sentence.
_SOME_WORDS = r"(?:[^.\n|]|\.(?=\S)){0,120}?"
_ITEM_START = r"(?:^|\n)[-* ]*"
_EVENT = "|".join(
    [
        rf"{_PAST_CHANGE}{_SOME_WORDS}\b{_WHEN}",  # renamed X to Y on June 16
        rf"\b{_WHEN}{_SOME_WORDS}{_PAST_CHANGE}",  # on June 16 we renamed X
        rf"{_ITEM_START}update[d:]* \(?{_DATE}\)?\**:",  # Update (June 16):
        rf"{_ITEM_START}{_DATE}\**\s?[:—–-] {_SOME_WORDS}{_CHANGE_VERB}",  # - June 16: renamed X
    ]
)
# Types of concept whose job is to tell what happened.
_RECORD_TYPES = (
    r"(?i)log\b|history|incident|post-?mortem|memory|inbox|session|report|release|deprecat"
)
# Types of concept that mirror a longer document, and so may be long.
_MIRROR_TYPES = r"(?i)reference|spec"


def is_record(concept: Concept) -> bool:
    """Whether the concept's type is one that tells what happened, such as Incident."""
    return bool(re.search(_RECORD_TYPES, concept.type))


def wording_findings(text: ConceptText) -> Iterator[Finding]:
    """A finding if the body is oversized, and one on the first dated event that it tells."""
    concept = text.concept
    if len(text.body) > _OVERSIZED_CHARACTERS and not re.search(_MIRROR_TYPES, concept.type):
        tokens = len(text.body) // _CHARACTERS_PER_TOKEN
        message = f"is about {tokens:,} tokens, all paid for by each read"
        fix = "split it into one concept a fact"
        yield Finding(rules.OVERSIZED, message, concept.path, fix=fix)
    if not is_record(concept):
        yield from _history_findings(text)


def _history_findings(text: ConceptText) -> Iterator[Finding]:
    body = text.body
    if not any(map(_may_tell_event, _lines_with_times(text.prose))):
        return
    event = re.search(_EVENT, without_code(body), re.IGNORECASE)
    if not event:
        return
    start = event.start()
    if event.group().startswith("\n"):
        start += 1
    quote = one_line(body[start : event.end()], _QUOTED_CHARACTERS)
    line = text.line_at(start)
    fix = "say what is true now, and keep the event for the log"
    yield Finding(rules.HISTORY, f'tells history: "{quote}"', text.concept.path, line, fix)


def _lines_with_times(prose: str) -> list[str]:
    """The lines that may name a time, in lower case. This is far quicker than `_EVENT`."""
    lower = prose.lower()
    if any(words in lower for words in _RECENTLY):
        return lower.split("\n")
    digits = re.finditer(_DIGIT_OF_DATE, lower)
    return [lower[line_start(lower, digit.start()) : digit.end()] for digit in digits]


def _may_tell_event(line: str) -> bool:
    """Whether a line in lower case has a word for a change."""
    words = re.findall("[a-z]+", line)
    return "update" in words or not _CHANGE_VERBS.isdisjoint(words)
