"""Secrets that only their name gives away: in settings, code, commands, sentences and tables.

Each pattern is tried at a name alone, and looks a bounded way from it. So any text takes time in
proportion to its length.
"""

import re
from collections.abc import Callable, Iterator

from okf_memory.secrets.values import (
    JUDGED_CHARACTERS,
    Span,
    is_secret_key,
    is_secret_password,
)

_Judge = Callable[[str], bool]

_PASSWORD = "a password"
_KEY = "a secret key or token"
# How each name starts.
_PASSWORD_STEMS = ("pass", "pw")
_KEY_STEMS = ("secret", "token", "key", "_auth", "credential")
_NAME = (
    r"(?i:pass(?:word|wd|phrase|code)?s?|pwd?|secret|(?<!page_)(?<!page)token|key|_auth|credentials?)"
    r"(?i:[_.-]?(?:prod(?:uction)?|stag(?:e|ing)|live|dev|test|qa|uat|ci|old|new|admin|root|db"
    r"|primary|secondary|base|value|\d))?(?![^\W_])"
)
# "key" and "pass" have other meanings, so what stands before them counts.
_BEFORE_KEY = (
    r"(?:(?i:api|secret|access|private|auth|account|signing|encryption|master|license|app|admin"
    r"|client|service|subscription|shared)[ _.-]?"
    r"|[A-Z](?<!PUBLIC)(?<!CACHE)(?<!GPG)(?<!ABLE)(?<!SITE)_)$"
)
_BEFORE_PASS = r"(?i)(?:^|[^a-z]|db|require|pg|ssh|store|key|admin|user|root|smtp)$"
_MARKS = r"""[\\"'`*_\])]{0,4}+"""  # what closes a name: "password", **password**
_GAP = r"[ \t]{0,40}+"
_ASSIGNMENT = (
    rf"{_MARKS}{_GAP}(?:"
    r"(?::? ?[&\w\[\]]{3,12} )?(?:[:?]?=>?)(?!=)|[:：](?!:)"  # = or :, perhaps after a type
    r"|>(?:<!\[CDATA\[)?"  # <password>
    r"""|,?\s{0,40}+["']?(?:value|description)["']? ?[:=]"""  # name: PASSWORD, value: ...
    r"""|[(,](?= ?["'])"""  # setPassword("..."), define("PASSWORD", "...")
    rf")(?:\*\*)?{_GAP}(?:(?:[|>]-?)?\r?\n(?:[ \t]{{1,40}}+|\s{{0,4}}```\w{{0,9}}\s{{1,9}}+))?"
)
_WORD = r"[\w'’`*@./()-]{1,40}+"
_SPACE = r"(?:[ \xa0]{1,9}+|\r?\n {0,9}+)"
_WHOSE = r"(?:for|of|to|on|in|at|we|you|I|they|he|she|that|which|used)\b"
# "password is", "password for the staging database was changed to", "password (staging):"
_STATEMENT = (
    rf"{_MARKS}(?:{_SPACE}(?:{_WHOSE}|\([\w ]{{1,30}}\))"
    rf"(?:{_SPACE}{_WORD}){{0,9}}?)?"
    rf"(?:(?:{_SPACE}(?:is|was|are|be|been|has|will|should|must|now|still|currently|just|always"
    rf"|(?:set|reset|changed|rotated|updated|defaults) (?:to|as)|to|as|remains|becomes|it's)\b)"
    r"{1,4}+:?"
    rf"|:|{_SPACE}(?:[-–—→=]|->)|['’]s){_SPACE}"
)
_NEXT_CELL = rf"{_MARKS}(?: \([\w ]{{1,30}}\))?{_GAP}\|{_GAP}"
_NEXT_WORD = rf"{_MARKS},? {{1,9}}+\(?"  # --password X, PASSWORD 'X', "with password X"
_NEXT_PARAGRAPH = rf"{_MARKS}:?\r?\n\r?\n(?=\S{{6,200}}+(?![^\r\n]))"  # alone below a heading
_LINKS = (_ASSIGNMENT, _STATEMENT, _NEXT_CELL, _NEXT_WORD, _NEXT_PARAGRAPH)
_VALUE = (
    r"""(?:\*\*|<code>|[bru@](?=["']))?(?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{1,200}?)\\?(?P=quote)"""
    r"""|[\\"'`“‘*]{0,3}+(?P<bare>(?:(?!</|\]\]>|&\w{1,30}=|;\w{1,30}[ =])[^\s"'`”’\\]){1,200}+))"""
)
_REST_OF_VALUE = r"""[^\s"'`\\]*+"""
_CLOSING_MARKS = ".,;:)]}*|。"
# "X is the password", "use X as the admin password"
_VALUE_BEFORE = (
    r"""(?<![^\s"'`*])([^\s"'`*]{6,80}+)["'`*]{0,3} (?:is|as) (?:the|its|our|my) """
    r"(?:[\w-]+ ){0,3}$"
)
_END_OF_NOUN = rf"(?! [a-z])| (?:{_WHOSE}|and|when)"  # not "the password reset commit"
_LOOK_BACK = 120
# "credentials: admin / X", "log in as admin with X"
_LOGIN_STEMS = ("credentials", "creds", "login", "log in", "sign in", "/password", "/ password")
_LOGIN = (
    r"(?i:credentials|creds|log ?in|sign in|/ ?password)(?: [\w-]{1,20}+){0,4}?\**:?\** "
    r"[`*]{0,2}[\w.@-]{2,40}+[`*]{0,2}(?: / |[/:](?!/)| with )"
)
_PASSWORD_CELL = r"(?i)[ *`]*(?:[\w-]+ )?(?:password|passphrase|secret|token|api key)[ *`]*"
_TABLE = r"(?m)^(.*+)\n[ |:]*+--[ |:-]*+\r?\n((?:[^\n|]*+\|.*+\n?)++)"


def named_secrets(text: str, lowered: str) -> Iterator[Span]:
    """The secrets in `text` that follow or precede a name."""
    has_name = False
    for stem in _PASSWORD_STEMS + _KEY_STEMS:
        done = 0
        for start in _places_of(stem, lowered):
            if start >= done and (name := _name_at(text, start, stem)):
                has_name = True
                if span := _secret_near(text, name, stem in _PASSWORD_STEMS):
                    yield span
                    done = span[1]
    for stem in _LOGIN_STEMS:
        for start in _places_of(stem, lowered):
            if login := re.compile(_LOGIN).match(text, start):
                yield from _value_at(text, login.end(), _is_login_password, _PASSWORD)
    if has_name and "|" in text and "--" in text:
        yield from _secrets_in_columns(text)


def _places_of(stem: str, lowered: str) -> Iterator[int]:
    place = lowered.find(stem)
    while place >= 0:
        yield place
        place = lowered.find(stem, place + 1)


def _name_at(text: str, start: int, stem: str) -> re.Match[str] | None:
    name = re.compile(_NAME).match(text, start)
    if name is None:
        return None
    before = text[max(start - 15, 0) : start]
    if stem == "key" and not re.search(_BEFORE_KEY, before):
        return None
    if name[0] in ("pass", "pw", "PASS", "PW") and not re.search(_BEFORE_PASS, before):
        return None
    return name


def _secret_near(text: str, name: re.Match[str], is_password: bool) -> Span | None:
    """The secret that a name stands for, if the text gives it."""
    kind = _KEY
    judge = is_secret_key
    if is_password:
        kind = _PASSWORD
        judge = is_secret_password
    before = text[max(name.start() - _LOOK_BACK, 0) : name.start()]
    # By itself, "pass" is a verb unless something is assigned to it.
    is_verb = name[0].lower() == "pass" and not (before[-1:].isalpha() or before.endswith("_"))
    for link in _LINKS:
        if is_verb and link is not _ASSIGNMENT:
            return None
        if joint := re.compile(link).match(text, name.end()):
            for span in _value_at(text, joint.end(), judge, kind):
                return span
    if (" is " in before or " as " in before) and re.compile(_END_OF_NOUN).match(text, name.end()):
        stated = re.search(_VALUE_BEFORE, before)
        if stated and is_secret_key(stated[1]):
            offset = name.start() - len(before)
            return offset + stated.start(1), offset + stated.end(1), kind
    return None


def _is_login_password(value: str) -> bool:
    return "/" not in value and is_secret_key(value)


def _value_at(text: str, start: int, is_secret: _Judge, kind: str) -> Iterator[Span]:
    """The value that starts here, without its quotes, if it is a secret."""
    match = re.compile(_VALUE).match(text, start)
    if match is None:
        return
    if match["quoted"]:
        if is_secret(match["quoted"]):
            yield (*match.span("quoted"), kind)
        return
    start, end = match.span("bare")
    value = match["bare"].rstrip(_CLOSING_MARKS)
    is_call = re.search(r"[(\[].*[)\]][.,;:]*$", match["bare"])
    if is_call or not is_secret(value):
        return
    if end - start < JUDGED_CHARACTERS:
        yield start, start + len(value), kind
    elif rest := re.compile(_REST_OF_VALUE).match(text, end):
        yield start, end + len(rest[0].rstrip(_CLOSING_MARKS)), kind


def _secrets_in_columns(text: str) -> Iterator[Span]:
    """The secrets in Markdown tables, below a heading such as Password."""
    for table in re.finditer(_TABLE, text):
        judges = {}
        for column, heading in enumerate(table[1].split("|")):
            if re.fullmatch(_PASSWORD_CELL, heading[:80]):
                judges[column] = is_secret_password if "pass" in heading.lower() else is_secret_key
        if not judges:
            continue
        start = table.start(2)
        for row in table[2].split("\n"):
            for column, cell in enumerate(row.split("|")):
                value = cell.strip(" \r*`")
                if column in judges and judges[column](value):
                    value_start = start + cell.index(value)
                    yield value_start, value_start + len(value), _PASSWORD
                start += len(cell) + 1
