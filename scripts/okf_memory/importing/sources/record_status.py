"""What the status of a decision record means.

To retire a decision hides it from search, so that takes plain words. A doubt leaves it in force.
"""

import re
from typing import Literal, NamedTuple

from okf_memory.format.text import one_line
from okf_memory.importing.sources import record_words as words

Meaning = Literal["stable", "draft", "deprecated"]

_MEANINGS: dict[Meaning, str] = {
    "deprecated": f"{words.SUPERSEDED}|{words.RETIRED}",
    "draft": words.UNDECIDED,
    "stable": words.IN_FORCE,
}
DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[/.]\d\d?[/.]\d{4}"
# What may stand before the status itself: marks, an emoji such as `:x:`, a tag, a date, "now".
_LEAD_IN = rf"(?i)(?::\w+:|<[^<>]*>|{DATE}|(?:now|later|since|fully|status)\b|[\W_])*"
# A line goes on from the one above if it starts with a small letter, or follows "by".
_WRAPPED_LINE = r"(?<=[^\s.])[ \t]?\n(?=[a-zà-ÿа-я])|(?<= by)\s+"
_STEP = r"\n|(?:→|->|=>)(?=[\s*]*[^\W\d]{5})"  # as in "Proposed → Accepted"
_CLAUSE_END = r"[,;:(（、，—–]|\.\s|。| - "
_LINK = r"\[[^\[\]]*\]\([^()]*\)"
_UNTICKED_LINE = r"(?m)^.{0,4}\[ \].*"
_TICK = r"\[[xX]\]"
_CHOICE_SEPARATOR = r"[|/]"
_BOLD = r"\*\*(.+?)\*\*"
# A link to a file, "ADR-7", or a number straight after "by" or an arrow.
_OTHER_RECORD = r"(?i)\]\((?!https?:)|\[\[|adr\W{0,3}\d|(?:by|→)\W*\d|^\W*\w+\W+(?:\w+ )?\d+\b"
_QUOTED_WIDTH = 60


class Status(NamedTuple):
    meaning: Meaning = "stable"
    retired_by: str = ""  # the words that retire the record, which may name its successor
    doubt: str = ""  # why the record is in force only for want of a clear status


def meaning_of(statement: str) -> Meaning | None:
    """What the first words of `statement` say, if they are a status."""
    opening = _without_lead_in(statement)
    for meaning, pattern in _MEANINGS.items():
        if re.match(pattern, opening, re.IGNORECASE):
            return meaning
    return None


def read_status(text: str) -> Status:
    """The meaning of a status as written, which may be a history of several."""
    statements = _statements_in(text)
    if _is_list_of_choices(statements):
        return unclear(text)
    status = None
    for statement in statements:
        meaning = meaning_of(statement)
        if meaning == "deprecated" and (status is None or _stands_alone(statement)):
            status = _retirement(statement)
        elif supersession := supersession_in(statement):
            status = _retirement(supersession)
        elif status is None and re.search(words.IN_PART, statement, re.IGNORECASE):
            status = Status()
        elif status and status.retired_by and re.search(words.IN_PART, statement, re.IGNORECASE):
            status = unclear(text)
        elif meaning and status is None:
            status = Status(meaning)
        elif meaning == "stable" and status and _stands_alone(statement):
            status = _after_acceptance(status, statement, text)
    return status or unclear(text)


def unclear(text: str) -> Status:
    quoted = one_line(text, _QUOTED_WIDTH)
    return Status(doubt=f"the status '{quoted}' is not clear, so the decision counts as in force")


def supersession_in(statement: str) -> str:
    """The "superseded by ADR-7" that is all of `statement`, or follows "Accepted," in it."""
    opening = _without_lead_in(statement)
    if meaning_of(opening) in ("stable", "draft"):
        opening = _without_lead_in(re.split(_CLAUSE_END, opening, maxsplit=1)[-1])
    if not re.match(words.SUPERSEDED, opening, re.IGNORECASE):
        return ""
    if not re.search(_OTHER_RECORD, re.sub(DATE, "", opening)):
        return ""
    return opening


def _without_lead_in(statement: str) -> str:
    return re.sub(_LEAD_IN, "", statement, count=1).strip()


def _statements_in(text: str) -> list[str]:
    """The lines or steps of a status, oldest first if all that give one have a date."""
    text = re.sub(_UNTICKED_LINE, "", text)
    text = re.sub(_TICK, "", text)
    text = re.sub(_WRAPPED_LINE, " ", text)
    statements = [_chosen_in(part.strip()) for part in re.split(_STEP, text) if part.strip()]
    dated = {}
    for statement in filter(meaning_of, statements):
        date = re.search(r"\d{4}-\d\d-\d\d", statement)
        if not date:
            return statements
        dated[statement] = date[0]
    return sorted(dated, key=lambda statement: dated[statement]) or statements


def _chosen_in(statement: str) -> str:
    """The bold one of "Proposed | **Accepted** | Rejected". Any other statement stays whole."""
    bold: list[str] = re.findall(_BOLD, statement)
    if len(bold) == 1 and _is_list_of_choices([statement]):
        return bold[0]
    return statement


def _is_list_of_choices(statements: list[str]) -> bool:
    """Whether a template's "Proposed | Accepted | Rejected" was left, in a line or as a list."""
    for statement in statements[:1]:
        choices = re.split(_CHOICE_SEPARATOR, re.sub(_LINK, "", statement))
        if len(set(map(meaning_of, choices)) - {None}) > 1:
            return True
    undated = [statement for statement in statements if not re.search(r"\d", statement)]
    return set(map(meaning_of, undated)).issuperset(_MEANINGS)


def _stands_alone(statement: str) -> bool:
    """Whether it is a status and perhaps a date, unlike "Rejected alternatives are below"."""
    without_date = re.sub(rf"(?:on |as of )?(?:{DATE}).*", "", _without_lead_in(statement))
    return len(re.findall(r"[^\W_]+", without_date)) == 1


def _after_acceptance(status: Status, acceptance: str, text: str) -> Status:
    """The status once "Accepted" follows it. With no dates, that may be the older of the two."""
    if not status.retired_by:
        return Status(doubt=status.doubt)
    if re.search(DATE, status.retired_by) and re.search(DATE, acceptance):
        return Status()
    if supersession_in(status.retired_by):
        return status
    return unclear(text)


def _retirement(statement: str) -> Status:
    """The status for words that retire a record, unless they spare a part of it."""
    without_links = re.sub(_LINK, "link", statement)
    if re.search(words.IN_PART, without_links, re.IGNORECASE):
        return Status()
    first_clause = re.split(_CLAUSE_END, _without_lead_in(without_links))[0]
    if re.search(words.MAYBE_IN_PART, first_clause, re.IGNORECASE):
        return unclear(statement)
    return Status("deprecated", retired_by=statement)
