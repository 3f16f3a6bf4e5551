"""Reading what follows a secret's name: where its value ends, and any further values."""

import re
from collections.abc import Callable, Iterator

from okf_memory.secrets.values import (
    JUDGED_CHARACTERS,
    Span,
    is_placeholder,
    is_secret_key,
    looks_generated,
)

Judge = Callable[[str], bool]

_REACH = 160  # characters
_IN_VALUE = r"""[^\s"'`”’\\]"""
_CLOSING_TAG = r"</[\w:.-]{1,40}>|\]\]>"
_NEXT_SETTING = r"[&;](?:[A-Za-z][a-z_]{2}\w{0,30}|[A-Z_]{3,30}|id|db)[ =]"
# These show a connection string, a form or a command line, even where the secret comes first.
_USUAL_SETTING = (
    r"[&;](?i:(?:server|host|port|database|user(?:name| id)?|uid|encrypt|ssl(?:mode)?|scope"
    r"|data source|initial catalog|grant_type|client_id)=|(?:export|echo|then|done) )"
)
# What leads up to a value that is one of several, by the sign that separates them.
_EARLIER_SETTING = {"&": r"[?&](?:amp;)?[\w.-]+=$", ";": r"=[^;\n]*; ?[\w .-]+=$"}
_VALUE = (
    r"""(?:\*\*|<code>|[bru@](?=["']))?(?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{1,200}?)\\?(?P=quote)"""
    r"""|[\\"'`“‘*]{0,3}+"""
    rf"(?P<bare>(?>(?!{_CLOSING_TAG}|{_NEXT_SETTING}){_IN_VALUE}){{1,200}}+))"
)
_TAIL = rf"(?>(?!{_CLOSING_TAG}|{_USUAL_SETTING}){_IN_VALUE}){{0,200}}+"
_REST_OF_VALUE = r"""[^\s"'`\\]*+"""
_CLOSING_MARKS = ".,;:)]}*|。"

_ENVIRONMENT = r"(?:stag(?:e|ing)|(?:pre-?)?prod(?:uction)?|live|qa|uat|ci|servers?|elsewhere)\b"
_BEFORE_LATER_VALUE = (
    # "on staging it is X", "staging: X"
    rf"(?i)\b{_ENVIRONMENT}[*`)]{{0,2}}(?:[:,]| =| uses| has|,? (?:it is|it's|we use|use))?\**\s"
    # "and X on staging", "X (staging)"
    rf"|(?:\b(?:and|but|or)|[,;/])\s(?=\S{{8,200}}+\s\(?(?:(?:on|in|for) (?:the )?)?{_ENVIRONMENT})"
    r"|(?:\b(?:is now|now it is|(?:and|but) now|otherwise)|->|→)\s"
)
_CHANGED_TO = r"""["'`*]{0,3}\s(?:to|->|→)\s"""
_CELL_WITH_ONE_WORD = r"\| *+(?=[^\s|]++ *+(?:\||\r?$))"
_ROW_REACH = 600
_MOST_CELLS = 16
_HASH_OR_NAME = r"[\da-f]{7,12}|[\da-f]{40}|[a-z\d]+(?:[_.:/-][a-z\d]+)+"


def value_at(text: str, start: int, is_secret: Judge, kind: str) -> Iterator[Span]:
    """The value that starts here, without its quotes, if it is a secret."""
    match = re.compile(_VALUE).match(text, start)
    if match is None:
        return
    if match["quoted"]:
        if is_secret(match["quoted"]):
            yield (*match.span("quoted"), kind)
        return
    start = match.start("bare")
    bare = match["bare"]
    whole = bare + _tail_of(text, start, match.end())
    value = _secret_in(bare, is_secret)
    if whole != bare and value:
        value = whole.rstrip(_CLOSING_MARKS)
    elif whole != bare and looks_generated(whole) and not is_placeholder(bare):
        value = _secret_in(whole, is_secret)
    if not value:
        return
    end = start + len(whole)
    if len(whole) < JUDGED_CHARACTERS:
        yield start, start + len(value), kind
    elif rest := re.compile(_REST_OF_VALUE).match(text, end):
        yield start, end + len(rest[0].rstrip(_CLOSING_MARKS)), kind


def _secret_in(bare: str, is_secret: Judge) -> str:
    """An unquoted value without the punctuation after it. Empty if it is no secret."""
    value = bare.rstrip(_CLOSING_MARKS)
    is_call = re.search(r"[(\[].*[)\]][.,;:]*$", bare)
    if (is_call and not looks_generated(value)) or not is_secret(value):
        return ""
    if is_call:
        return bare.rstrip(".,;:")  # its last bracket is its own
    return value


def _tail_of(text: str, start: int, end: int) -> str:
    """What looks like the next setting, but belongs to a value that is in no list of settings."""
    earlier_setting = _EARLIER_SETTING.get(text[end : end + 1])
    if not earlier_setting or re.search(earlier_setting, text[max(start - _REACH, 0) : start]):
        return ""
    tail = re.compile(_TAIL).match(text, end)
    assert tail  # it may be empty
    return tail[0]


def later_values(text: str, start: int, is_secret: Judge, kind: str) -> Iterator[Span]:
    """The secrets after the value at `start`, as in "changethis locally and X on staging"."""
    first = re.compile(_VALUE).match(text, start)
    if first is None:
        return
    places = []
    is_old_value = text.endswith("from ", 0, start)
    if is_old_value and (joint := re.compile(_CHANGED_TO).match(text, first.end())):
        places.append(joint.end())
    # After a plain word, as in "is hashed", the sentence is not about values. A dash opens a list.
    word = (first["bare"] or "").rstrip(_CLOSING_MARKS)
    if word in ("", "-", "empty", "blank", "unset") or is_placeholder(word) or is_secret(word):
        paragraph, _, _ = text[first.start() : first.end() + _REACH].partition("\n\n")
        places += [start + joint.end() for joint in re.finditer(_BEFORE_LATER_VALUE, paragraph)]
    yield from _random_values_at(text, places, is_secret, kind)


def other_cells(text: str, start: int, is_secret: Judge, kind: str) -> Iterator[Span]:
    """The secrets in the rest of a table's row, as where each environment has a column."""
    row, _, _ = text[start : start + _ROW_REACH].partition("\n")
    places = [start + cell.end() for cell in re.finditer(_CELL_WITH_ONE_WORD, row)]
    yield from _random_values_at(text, places[:_MOST_CELLS], is_secret, kind)


def _random_values_at(text: str, places: list[int], is_secret: Judge, kind: str) -> Iterator[Span]:
    for place in places:
        for start, end, _ in value_at(text, place, is_secret, kind):
            if is_random(text[start:end]):
                yield start, end, kind


def is_random(value: str) -> bool:
    """Far from its name, a value must look random, and like no commit, host or image."""
    return is_secret_key(value) and not re.fullmatch(_HASH_OR_NAME, value)
