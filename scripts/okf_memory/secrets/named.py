"""Secrets that only their name gives away: in settings, code, commands, sentences and tables.

Each pattern is tried at a name alone, and looks a bounded way from it. So any text takes time in
proportion to its length.
"""

import re
from collections.abc import Iterator

from okf_memory.secrets.listed_values import listed_values
from okf_memory.secrets.stated_values import Judge, is_random, later_values, other_cells, value_at
from okf_memory.secrets.values import (
    Span,
    describes_secret,
    is_long_key,
    is_secret_key,
    is_secret_key_or_phrase,
    is_secret_password,
    looks_generated,
)

_PASSWORD = "a password"
_KEY = "a secret key or token"
# How each name starts.
_PASSWORD_STEMS = ("pass", "pw")
_KEY_STEMS = ("secret", "token", "key", "auth", "credential", "_pat")
_NAME = (
    r"(?i:pass(?:word|wd|phrase|code)?s?|pwd?|secrets?|tokens?|keys?|auth|credentials?|_pat)"
    r"(?:(?i:[_.-]?(?:prod(?:uction)?|stag(?:e|ing)|live|dev|test|qa|uat|ci|old|new|admin|root|db"
    r"|primary|secondary|base|value|\d))?(?![_-]?[^\W_])"
    # Any other ending: PASSWORD_READONLY, passwordReadonly.
    r"|(?P<suffix>(?>[_-][^\W_]{1,20}+|[A-Z][a-z]{1,20}+){1,4}+))"
)
# "key", "token" and "pass" have other meanings, so what stands before them counts.
_BEFORE_OPEN_KEY = (
    r"(?i)(?:public(?:key)?|pub|publishable|site|host|[gp][pg][gp]|user\.signing|cache|partition"
    r"|primary|sort|foreign|row|object|s3|kms|routing|dedup[a-z]*|idempotency|lock|websocket"
    r"|page|next|continuation|cursor)[ _.-]?$"
)
_BEFORE_SECRET_KEY = (
    r"(?i)(?:api|secret|access|private|auth|account|signing|encryption|master|license|app|admin"
    r"|client|service|subscription|shared)[ _.-]?$"
)
_BEFORE_ANY_KEY = r"(?:[a-zA-Z][ _.-]?|[?&])$"  # "Mapbox key", mapsKey, ?key=
_BEFORE_COOKIE_KEYS = r"(?i)cookie-?session"  # its option is just "keys"
_IN_ARN = r"arn:aws[\w:/*.${}<>-]*$"  # which says where a secret is kept
_BEFORE_PASS = r"(?i)(?:^|[^a-z]|db|require|pg|ssh|store|key|admin|user|root|smtp)$"
_MARKS = r"""[\\"'`*_\])]{0,4}+"""  # what closes a name: "password", **password**
_GAP = r"[ \t]{0,40}+"
_ASSIGNMENT = (
    rf"{_MARKS}{_GAP}(?:"
    r"(?::? ?[&\w\[\]]{3,12} )?(?:[:?]?=>?)(?!=)|[:：](?!:)"  # = or :, perhaps after a type
    r"|(?<=[A-Z])=(?==\S{12})"  # a variable whose value starts with =
    r"|>(?:<!\[CDATA\[)?"  # <password>
    r"""|,?\s{0,40}+["']?(?:value|description)["']? ?[:=]"""  # name: PASSWORD, value: ...
    r"""|[(,](?= ?["'])"""  # setPassword("..."), define("PASSWORD", "...")
    rf")(?:\*\*)?{_GAP}(?:(?:[|>]-?)?\r?\n(?:[ \t]{{1,40}}+|\s{{0,4}}```\w{{0,9}}\s{{1,9}}+))?"
)
# What is used if a variable is not set: ?? "X", or "X", ${PASSWORD:-X}
_FALLBACK = (
    rf"""{_MARKS}(?: ?[:=] ?[\w.?()\[\]"']{{1,80}}+)?"""
    r"""(?:\s{0,20}+(?:\?\?|\|\|)=?|(?<=[)\]]) or)\s{0,20}+(?=["'`])|:-"""
)
# What leads to a list or a mapping, and not to a single value.
_BEFORE_COLLECTION = rf"""["']? ?(?::=?|=>?){_GAP}(?=[\[{{\r\n]|[^\s,]{{1,200}}+,)"""
_WORD = r"[\w'’`*@./()-]{1,40}+"
_SPACE = r"(?:[ \xa0]{1,9}+|\r?\n[ >]{0,9}+)"
_WHOSE = r"(?:for|of|to|on|in|at|we|you|I|they|he|she|that|which|used)\b"
_WHICH = rf"{_MARKS}(?:{_SPACE}(?:{_WHOSE}|\([\w ]{{1,30}}\))(?:{_SPACE}{_WORD}){{0,9}}?)?"
_VERB = (
    rf"(?:(?>{_SPACE}(?:is|was|are|be|been|has|will|should|must|now|still|currently|just|always"
    rf"|(?:set|reset|changed|rotated|updated|defaults) (?:to|as)|to|as|remains|becomes|it's)\b)"
    r"{1,4}+:?"
    rf"|[;,.]{_SPACE}(?:[Tt]he new one|[Ii]t) is(?: now)?"
    rf"|:|{_SPACE}(?:[-–—→=]|->)|['’]s)"
)
# "password is", "password for the staging database was changed to", "password (staging):"
_STATEMENT = f"{_WHICH}{_VERB}{_SPACE}"
_NEXT_CELL = rf"{_MARKS}(?: \([\w ]{{1,30}}\))?{_GAP}\|{_GAP}"
_NEXT_WORD = rf"{_MARKS},? {{1,9}}+\(?"  # --password X, PASSWORD 'X', "with password X"
_NEW_LINE = rf"(?>{_GAP}\r?\n[ \t>]{{0,20}}+)"
_FENCE = rf"{_NEW_LINE}{{1,2}}+(?:```|~~~)\w{{0,12}}+{_NEW_LINE}"
# A value alone in a block or a paragraph, below a heading or a sentence.
_NEXT_BLOCK = (
    rf"(?:{_MARKS}:?{_NEW_LINE}{{2}}|{_WHICH}(?:{_VERB}\**{_NEW_LINE}{{2}}|{_VERB}?\**{_FENCE}))"
    rf"(?=\S{{6,200}}+{_GAP}(?![^\r\n]))"
)
# "Get the password for the database at" may lead to a host. "... for staging is:" would not.
_ONLY_MENTIONED = rf"(?s){_MARKS}{_SPACE}{_WHOSE}(?!.*\b(?:is|was|are)[\s:*]*+(?:[`~]|$))"
# "password was changed from X to Y"
_CHANGED_FROM = rf"{_MARKS}(?: [\w-]{{1,20}}+){{0,5}}? from (?=\S{{1,200}}+\s(?:to|->|→)\s)"
_CLOSE_LINKS = (_FALLBACK, _ASSIGNMENT, _STATEMENT, _NEXT_CELL, _CHANGED_FROM, _NEXT_BLOCK)
_LINKS = (*_CLOSE_LINKS, _NEXT_WORD)
# Compiling takes longer than a short search, so these wait for a cheap sign just after the name.
_SIGN_OF_LINK = {
    _FALLBACK: r"\?\?|\|\||[)\]] or|:-",
    _NEXT_BLOCK: r"\n[\s>]*+(?:```|~~~|\S{6,200}+[ \t]*+(?![^\r\n]))",
}
_LOOK_AHEAD = 400
# "X is the password", "use X as the admin password"
_VALUE_BEFORE = (
    r"""(?<![^\s"'`*])([^\s"'`*]{6,80}+)["'`*]{0,3} (?:is|as) (?:the|its|our|my) """
    r"(?:[\w-]+ ){0,3}$"
)
_END_OF_NOUN = rf"(?! [a-z])| (?:{_WHOSE}|and|when)"  # not "the password reset commit"
_LOOK_BACK = 120
# "The commit that leaked the password was a3f9c21"
_COMMIT_HASH = r"(?=\d*[a-f])[\da-f]{7,12}|[\da-f]{40}"
_ABOUT_COMMIT = r"(?i)\b(?:commit|revision|merge|change|fix)[^.\n]*$"
# "credentials: admin / X", "log in as admin with X"
_LOGIN_STEMS = ("credentials", "creds", "login", "log in", "sign in", "/password", "/ password")
_LOGIN = (
    r"(?i:credentials|creds|log ?in|sign in|/ ?password)(?: [\w-]{1,20}+){0,4}?\**:?\** "
    r"[`*]{0,2}[\w.@-]{2,40}+[`*]{0,2}(?: / |[/:](?!/)| with )"
)
_PASSWORD_CELL = r"(?i)[ *`]*(?:[\w-]+ )?(?:password|passphrase|secret|token|api key)[ *`]*"
_TABLE = r"(?m)^(.*+)\n[ |:]*+--[ |:-]*+\r?\n((?>[^\n|]*+\|.*+\n?)++)"


def named_secrets(text: str, lowered: str) -> Iterator[Span]:
    """The secrets in `text` that follow or precede a name."""
    has_name = False
    for stem in _PASSWORD_STEMS + _KEY_STEMS:
        done = 0
        for start in _places_of(stem, lowered):
            if start < done or not (name := re.compile(_NAME).match(text, start)):
                continue
            has_name = True
            spans = list(_secrets_near(text, name, stem))
            yield from spans
            # A name inside a secret is part of it. One that lies before a further value is not.
            if spans and not re.search(r"\s\S+\s", text[name.end() : spans[0][0]]):
                done = spans[0][1]
    for stem in _LOGIN_STEMS:
        for start in _places_of(stem, lowered):
            if login := re.compile(_LOGIN).match(text, start):
                yield from value_at(text, login.end(), _is_login_password, _PASSWORD)
    if has_name and "|" in text and "--" in text:
        yield from _secrets_in_columns(text)


def _places_of(stem: str, lowered: str) -> Iterator[int]:
    place = lowered.find(stem)
    while place >= 0:
        yield place
        place = lowered.find(stem, place + 1)


def _judge_for(name: re.Match[str], stem: str, lead: str) -> Judge | None:
    """How to tell whether a value under this name is a secret. None if the name is of no secret."""
    if "arn:aws" in lead and re.search(_IN_ARN, lead):
        return None
    before = lead[-15:]
    suffix = name["suffix"] or ""
    word = name[0].removesuffix(suffix)
    if suffix and describes_secret(suffix):
        return None
    if word in ("pass", "pw", "PASS", "PW") and not re.search(_BEFORE_PASS, before):
        return None
    if stem in ("key", "token") and re.search(_BEFORE_OPEN_KEY, before):
        return None
    if stem == "key" and not re.search(_BEFORE_SECRET_KEY, before):
        if word == "keys" and re.search(_BEFORE_COOKIE_KEYS, lead):
            return is_long_key
        if re.search("[A-Z]_$", before) and word != "KEYS":
            return _is_key_in_variable
        if not re.search(_BEFORE_ANY_KEY, before):
            return None
        if word.lower() == "keys":
            return _is_generated_key
        return is_long_key
    if stem == "auth" and (suffix or not before.endswith("_")):
        return is_long_key
    if word.lower() in ("secrets", "tokens", "keys"):
        return _is_generated_key
    if suffix:
        return _is_key_in_variable
    if stem in _PASSWORD_STEMS:
        return is_secret_password
    if word == "SECRET":
        return is_secret_key_or_phrase
    return is_secret_key


def _secrets_near(text: str, name: re.Match[str], stem: str) -> Iterator[Span]:
    """The secrets that a name stands for, if the text gives any."""
    before = text[max(name.start() - _LOOK_BACK, 0) : name.start()]
    judge = _judge_for(name, stem, before)
    if judge is None:
        return
    kind = _KEY
    if stem in _PASSWORD_STEMS:
        kind = _PASSWORD
    if opening := re.compile(_BEFORE_COLLECTION).match(text, name.end()):
        yield from listed_values(text, opening.end(), name[0], judge, kind)
    # By itself, "pass" is a verb unless something is assigned to it.
    is_verb = name[0].lower() == "pass" and not (before[-1:].isalpha() or before.endswith("_"))
    links: tuple[str, ...] = _LINKS
    if is_verb:
        links = (_ASSIGNMENT,)
    elif name["suffix"] or judge is is_long_key:
        links = _CLOSE_LINKS
    for link in links:
        sign = _SIGN_OF_LINK.get(link)
        if sign and not re.search(sign, text[name.end() : name.end() + _LOOK_AHEAD]):
            continue
        joint = re.compile(link).match(text, name.end())
        if joint is None:
            continue
        spans = [
            (start, end, kind)
            for start, end, _ in value_at(text, joint.end(), judge, kind)
            if link is _ASSIGNMENT or not _is_commit(text[start:end], before + joint[0])
        ]
        if link is _CHANGED_FROM:  # a password also moves from one place or algorithm to another
            spans = [span for span in spans if _is_key_in_variable(text[span[0] : span[1]])]
        if link is _NEXT_BLOCK and re.match(_ONLY_MENTIONED, joint[0]):
            spans = [span for span in spans if is_random(text[span[0] : span[1]])]
        yield from spans
        if link is _NEXT_CELL:
            yield from other_cells(text, name.end(), judge, kind)
        elif link is not _NEXT_WORD:
            yield from later_values(text, joint.end(), judge, kind)
        if spans:
            return
    if links is not _LINKS or not (" is " in before or " as " in before):
        return
    if re.compile(_END_OF_NOUN).match(text, name.end()):
        stated = re.search(_VALUE_BEFORE, before)
        if stated and is_secret_key(stated[1]):
            offset = name.start() - len(before)
            yield offset + stated.start(1), offset + stated.end(1), kind


def _is_commit(value: str, sentence: str) -> bool:
    """Whether the value that ends a sentence is a commit's hash. Git's short form needs no word."""
    if not re.fullmatch(_COMMIT_HASH, value) or re.search(r"\b(?:to|as|now)\W+$", sentence):
        return False
    is_short_and_past = len(value) == 7 and re.search(r"\bwas\W+$", sentence)
    return bool(is_short_and_past or re.search(_ABOUT_COMMIT, sentence))


def _is_key_in_variable(value: str) -> bool:
    """Under a name such as SHARD_KEY, words in lower case are an identifier: tenant42user7."""
    return is_secret_key(value) and (not value.islower() or looks_generated(value))


def _is_generated_key(value: str) -> bool:
    """A parser has tokens too, and a deployment lists its secrets by name."""
    return is_long_key(value) and is_random(value)


def _is_login_password(value: str) -> bool:
    return "/" not in value and is_secret_key(value)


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
