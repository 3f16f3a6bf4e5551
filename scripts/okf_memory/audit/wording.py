"""Findings on how a concept is written: history told as state, and size."""

import re
from collections.abc import Iterator

from okf_memory.audit.findings import Finding
from okf_memory.format.code_blocks import without_code
from okf_memory.format.concept import Concept
from okf_memory.format.text import line_number, one_line

_OVERSIZED_CHARACTERS = 16_000
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DATE = rf"(?:\d{{4}}-\d\d-\d\d|{_MONTH} \d{{1,4}}(?:st|nd|rd|th)?\b|\d\d? {_MONTH})"
_CHANGED = (
    r"(?:renamed|moved|migrated|switched|replaced|removed|deleted|dropped|added|changed|updated"
    r"|upgraded|bumped|refactored|rewrote|rewritten|fixed|reverted|merged|split|converted)"
)
_WHEN = rf"(?:(?:on|in) {_DATE}|yesterday|last (?:week|month|sprint)|earlier today)"
_WITHIN_SENTENCE = r"(?:[^.\n|]|\.(?=\S)){0,120}?"
_EVENT = (
    rf"(?i)(?<!be )(?<!is )(?<!are )\b{_CHANGED}\b{_WITHIN_SENTENCE}\b{_WHEN}"
    rf"|\b{_WHEN}{_WITHIN_SENTENCE}(?<!be )(?<!is )(?<!are )\b{_CHANGED}\b"
    rf"|(?:^|\n)[-* ]*(?:update[d:]* \(?{_DATE}\)?\**:"
    rf"|{_DATE}\**\s?[:—–-] {_WITHIN_SENTENCE}\b{_CHANGED}\b)"
)
# Kinds of concept whose job is to tell what happened, or to mirror a longer document.
_RECORDS = r"(?i)log\b|history|incident|post-?mortem|memory|inbox|session|report|release|deprecat"
_MIRRORS = r"(?i)reference|spec"


def is_record(concept: Concept) -> bool:
    return bool(re.search(_RECORDS, concept.type))


def wording_findings(concept: Concept, body: str, first_line: int) -> Iterator[Finding]:
    if len(body) > _OVERSIZED_CHARACTERS and not re.search(_MIRRORS, concept.type):
        message = f"is about {len(body) // 4:,} tokens, all paid for by each read"
        yield Finding("oversized", concept.path, 0, message, "split it into one concept a fact")
    if is_record(concept) or not re.search(_WHEN + "|" + _DATE, body, re.IGNORECASE):
        return
    if event := re.search(_EVENT, without_code(body)):
        start = event.start() + event[0].startswith("\n")
        told = one_line(body[start : event.end()], 100)
        line = first_line + line_number(body, start) - 1
        fix = "say what is true now, and keep the event for the log"
        yield Finding("history", concept.path, line, f'tells history: "{told}"', fix)
