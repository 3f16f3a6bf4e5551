"""Findings on how a concept is written: too long, or telling what happened instead of what is."""

import re
from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.audit.concept_text import ConceptText
from okf_memory.findings import Finding
from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.text import line_number, one_line

_OVERSIZED_CHARACTERS = 16_000
_CHARACTERS_PER_TOKEN = 4
_QUOTED_CHARACTERS = 100

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
# "2026-06-16", "June 16th", "June 2026" or "16 June".
_DATE = rf"(?:\d{{4}}-\d\d-\d\d|{_MONTH} \d{{1,4}}(?:st|nd|rd|th)?\b|\d\d? {_MONTH})"
_WHEN = rf"(?:(?:on|in) {_DATE}|yesterday|last (?:week|month|sprint)|earlier today)"
_CHANGE_VERB = (
    r"\b(?:renamed|moved|migrated|switched|replaced|removed|deleted|dropped|added|changed|updated"
    r"|upgraded|bumped|refactored|rewrote|rewritten|fixed|reverted|merged|split|converted)\b"
)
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
    # Most bodies name no time, and this search is far quicker than the next.
    if not re.search(f"{_WHEN}|{_DATE}", body, re.IGNORECASE):
        return
    event = re.search(_EVENT, without_code(body), re.IGNORECASE)
    if not event:
        return
    start = event.start()
    if event.group().startswith("\n"):
        start += 1
    quote = one_line(body[start : event.end()], _QUOTED_CHARACTERS)
    line = text.first_line + line_number(body, start) - 1
    fix = "say what is true now, and keep the event for the log"
    yield Finding(rules.HISTORY, f'tells history: "{quote}"', text.concept.path, line, fix)
