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
_MONTH = r"(?i:\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})"
DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[/.]\d\d?[/.]\d{4}"
    rf"|(?:\d\d? )?{_MONTH} (?:\d\d?,? )?\d{{4}}"
)
_THIS_IS = r"this (?:decision|adr|record|document|proposal) (?:has been|is|was)"
# What may stand before the status itself: marks, an emoji such as `:x:`, a tag, a date, "now".
_LEAD_IN = (
    rf"(?i)(?::\w+:|<[^<>]*>|{DATE}|(?:now|later|then|since|fully|status|{_THIS_IS})\b|[\W_])*"
)
# A line goes on from the one above if it starts with a small letter, or follows "by".
_WRAPPED_LINE = r"(?<=[^\s.])[ \t]?\n(?=[a-zà-ÿа-я])|(?<= by)\s+|(?<= by:)\s+(?:[-*] )?(?=\[|ADR)"
_STEP = r"\n|(?:→|->|=>)(?=[\s*]*[^\W\d]{5})"  # as in "Proposed → Accepted"
_CLAUSE_END = r"[,;:(（、，—–]|\.\s|。| - "
_LINK = r"\[[^\[\]]*\]\([^()]*\)"
_UNTICKED_LINE = r"(?m)^.{0,4}\[ \].*"
_TICK = r"\[[xX]\]"
_CHOICE_SEPARATOR = r"[|/]"
_BOLD = r"\*\*(.+?)\*\*"
# "Superseded by: none", "Superseded by:" or "Deprecated: no".
_EMPTY_FIELD = (
    rf"(?i)[^\W_]+(?:[ _-](?:{words.BY})[\s*_]*[:：|]|[ _-](?:{words.BY})\b|[*_]*[:：])"
    rf"[\s*_`\"'(\[]*(?:{words.NOTHING}|[|·•][\w *]+:|$)"
)
# "Rejected alternatives" and "Replaced ADR-3" say what this record did to something else.
_HAS_OBJECT = (
    r"(?i)(?:super[sc]ede?d|replaced|rejected|deprecated|obsoleted|retired|reverted) +"
    r"(?:\[|(?:adrs?|the|an?|our|all|alternatives?|options?|ideas?|approach\w*|decisions?)\b)"
)
# The group is what follows "superseded by". Before the "by" may stand "in full" or "for the app".
_SUCCESSOR = (
    r"(?i)(?:[\W_]+(?:on|in|for|am|le|el|em|\w+ly)(?:[\W_]+[^\W_]+){0,4}?)??"
    rf"[\W_]*?(?:(?<![^\W_])(?:{words.BY})\b|→|->)[\W_]*(.*)"
)
# "ADR-7", "RFC 7", or a number that counts nothing. A link to a file is read as one of these.
_OTHER_RECORD = r"(?i:adr|rfc|decision|record)\W{0,3}\d|[A-Z]-\d|^\d+\b(?! (?!on\b)[a-z])"
_LINK_TO_RECORD = r"(?i)\[\[[^\[\]]*\]\]|\[[^\[\]]*\]\((?!https?:)[^()]*\)|\[adr\W{0,3}\d[^\[\]]*\]"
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
        if status:
            status = _after(status, statement, text)
        else:
            status = _first_status(statement)
    return status or unclear(text)


def unclear(text: str, meaning: Meaning = "stable") -> Status:
    """The status for words that leave a doubt. A proposal stays one, and all else is in force."""
    doubt = f"the status '{one_line(text, _QUOTED_WIDTH)}' is not clear, so the decision counts as"
    if meaning == "draft":
        return Status("draft", doubt=f"{doubt} proposed")
    return Status(doubt=f"{doubt} in force")


def names_successor(statement: str) -> bool:
    """Whether `statement` starts as "Superseded by ADR-7" does."""
    opening = _without_lead_in(re.sub(_LINK_TO_RECORD, "ADR-0", statement))
    opening = re.sub(DATE, "", opening)
    superseded = re.match(words.SUPERSEDED, opening, re.IGNORECASE)
    if not superseded or _is_about_something_else(statement):
        return False
    if re.search(r"(?i)adr\W{0,3}\d|\d", superseded[0]):
        return True  # Chinese and Japanese name the successor first
    successor = re.match(_SUCCESSOR, opening[superseded.end() :])
    return bool(successor and re.search(_OTHER_RECORD, _first_clause(successor[1])))


def says_superseded(statement: str) -> bool:
    """Whether `statement` starts as "Superseded by" does, and goes on to name anything at all."""
    if names_successor(statement):
        return True
    is_worded_so = _has(r"^super[sc]ede?d[ _-]by\b", _without_lead_in(statement))
    return is_worded_so and not _is_about_something_else(statement)


def is_rejection(statement: str) -> bool:
    return _has(f"^(?:{words.REJECTED})", _without_lead_in(statement))


def _first_status(statement: str) -> Status | None:
    meaning = meaning_of(statement)
    if _is_about_something_else(statement):
        return None
    if meaning == "deprecated":
        return _retirement(statement)
    if meaning:
        return Status(meaning)
    if _has(words.IN_PART, _first_clause(statement)):
        return Status()
    return None


def _after(status: Status, statement: str, text: str) -> Status:
    """The status once a further statement of `text` has been read."""
    meaning = meaning_of(statement)
    if _is_about_something_else(statement):
        return status
    if meaning == "stable" and _is_event(statement, status):
        return _after_acceptance(status, statement, text)
    if meaning == "deprecated" and _ends(status, statement, text):
        return _retirement(statement)
    if status.retired_by:
        if not is_rejection(status.retired_by) and _may_spare_some(statement):
            return unclear(text)
    elif meaning == "deprecated" and not _has(words.IN_PART, _first_clause(statement)):
        return unclear(text, status.meaning)
    return status


def _ends(status: Status, retirement: str, text: str) -> bool:
    """Whether these later words are plainly about the record itself."""
    if is_rejection(retirement) and status.meaning == "stable":
        # What an accepted record rejects is most often an option.
        return _is_event(retirement, status) and _has(DATE, retirement)
    if _has(r"^\w+\W+in favou?r of", _without_lead_in(retirement)):
        return True
    if names_successor(retirement):
        return True
    # A bare "Deprecated" with more below it may head a list.
    is_last = text.rstrip().endswith(retirement)
    return _is_event(retirement, status) and (is_last or _has(DATE, retirement))


def _is_about_something_else(statement: str) -> bool:
    """Whether it only looks like a retirement: an empty field, a list's label, or a verb."""
    if meaning_of(statement) != "deprecated":
        return False
    opening = _without_lead_in(statement)
    return bool(re.match(_EMPTY_FIELD, opening) or re.match(_HAS_OBJECT, opening))


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def _first_clause(statement: str) -> str:
    return re.split(_CLAUSE_END, _without_lead_in(statement), maxsplit=1)[0]


def _without_lead_in(statement: str) -> str:
    return re.sub(_LEAD_IN, "", statement, count=1).strip()


def _statements_in(text: str) -> list[str]:
    """The lines or steps of a status, oldest first if all that give one have a date."""
    text = re.sub(_UNTICKED_LINE, "", text)
    text = re.sub(_TICK, "", text)
    text = re.sub(_WRAPPED_LINE, " ", text)
    statements = [_chosen_in(part.strip()) for part in re.split(_STEP, text) if part.strip()]
    steps = []
    for statement in _oldest_first(statements):
        steps += _steps_in(statement)
    return steps


def _oldest_first(statements: list[str]) -> list[str]:
    dated = {}
    for statement in filter(meaning_of, statements):
        date = re.search(r"\d{4}-\d\d-\d\d", statement)
        if not date:
            return statements
        dated[statement] = date[0]
    remarks = [statement for statement in statements if statement not in dated]
    return sorted(dated, key=lambda statement: dated[statement]) + remarks


def _steps_in(statement: str) -> list[str]:
    """Both steps of "Accepted, now deprecated". Any other statement stays whole."""
    if meaning_of(statement) in ("stable", "draft"):
        clauses = re.split(_CLAUSE_END, _without_lead_in(statement), maxsplit=1)
        if meaning_of(clauses[-1]) == "deprecated":
            return clauses
    return [statement]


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


def _is_event(statement: str, status: Status) -> bool:
    """Whether it is a status and perhaps a date or, after a proposal, who gave it."""
    opening = _without_lead_in(statement)
    if status.meaning == "draft" and _has(r"^(?:accepted|approved|rejected) by \w[^:]*$", opening):
        return True
    without_date = re.sub(rf"(?:on |as of |in |since )?(?:{DATE}).*", "", opening)
    return len(re.findall(r"[^\W_]+", without_date)) == 1


def _after_acceptance(status: Status, acceptance: str, text: str) -> Status:
    """The status once "Accepted" follows it. With no dates, that may be the older of the two."""
    if not status.retired_by:
        return Status(doubt=status.doubt)
    if re.search(DATE, status.retired_by) and re.search(DATE, acceptance):
        return Status()
    if names_successor(status.retired_by):
        return status
    return unclear(text)


def _retirement(statement: str) -> Status:
    """The status for words that retire a record, unless they spare a part of it."""
    text = re.sub(_LINK, "link", statement)
    if is_rejection(statement) and not _has(rf"{words.EXCEPT}|^\W*\w+\W+(?:{words.IN_PART})", text):
        text = _first_clause(text)  # the rest is the reason
    if _has(words.IN_PART, text):
        return Status()
    first_clause = re.sub(DATE, "0", _first_clause(text))
    if _has(words.MAYBE_IN_PART, first_clause) or _may_spare_some(text):
        return unclear(statement)
    return Status("deprecated", retired_by=statement)


def _may_spare_some(remark: str) -> bool:
    remark = re.sub(f"(?i){_LINK}|{words.KEPT_AS_HISTORY}", "link", remark)
    return _has(f"{words.IN_PART}|{words.MAY_STAND}", remark)
