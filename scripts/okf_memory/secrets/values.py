"""Telling a value that somebody keeps secret from a placeholder, a word or a piece of code."""

import re

Span = tuple[int, int, str]  # a secret's start and end in a text, and its kind

_SHORTEST_PASSWORD = 6
_SHORTEST_KEY = 8
JUDGED_CHARACTERS = 200
_PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|dummy|change_?-?(?:me|this|it)|(?:^|[_-])(?:your|fake)"
    r"|x{4}|(.)\1{7}|\*{3}|\.{3}|…"  # filler
    r"|^(?:[<{\[]|[$#][{(]|%\()|\$\{|\{\{"  # a slot: <password>, ${PASSWORD}, %(password)s
    r"|^(?:\$[a-z_]+|%\w+%|%s)$"  # a variable: $password, %PASSWORD%, %s
    r"|(?-i:^\$?[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$)"  # or its name: DB_PASSWORD
    r"|(?-i:^(?:[a-z]+[-_])*(?:dev|test|local)(?:[-_][a-z]+)*[-_]?\d{0,4}$)"  # shop_dev_2024
)
_REFERENCE = (
    r"^(?:[a-z+]+://|arn:|vault:|env:|\.{0,2}/[\w.-]+/|~/|[A-Z]:[\\/]|--|ENC[(\[]|#[\da-f]+$)"
    r"|^[a-z\d_.-]+(?:/[a-z\d_.-]+)+(?:#\w+)?$"  # a path: prod/db2/password
    r"|^[\w.+-]+@[a-z\d.-]+\.[a-z]{2,}$"  # an e-mail address
    r"|^[\w./-]+\.(?:txt|pem|key|json|ya?ml|env|md|py|[jt]sx?|go|sh|p12|com|org|io)(?:[:#]\w+)?$"
    r"|^[v^~<>=]*\d+(?:\.[\dx]+)+|^\d{4}-\d\d-\d\d"  # a version or a date
    r"|^\d+\+?(?:-\d+)?(?:-[a-z]+)+$|^\d+\+?(?:chars?|characters|digits|bytes|bits|days|ms)$"
    r"|^[a-zA-Z_.-]+=[^=]|\}\)|\);|\(\)"  # the next setting, or a run of code
    r"|^[A-Z]{2,10}-\d+$"  # a ticket: OPS-1234
    r"|^[^\W\d][\w.:?!>-]*(?:\(|\[|<)(?:$|.*[)\]>,(](?![^.;])|[a-z_.]+$)"  # a call or a type
    r"|^[a-zA-Z_.]{3,}\([^)]*$"  # or the start of one
    r"|^(?![A-Z].*\d)[$@&*]?[a-zA-Z_]+\d?(?:(?:[?!]?\.|->|::)[a-zA-Z_]+\d?)+!?$"  # user2.name
)
# Words with digits that are about secrets, and are none.
_TECHNICAL_WORD = (
    r"(?i)(?<![a-z\d])(?:(?:sha|md|aes|rsa|[hre]s|base|utf|u?int|bytes?|oauth|pbkdf|pkcs|rfc|iso"
    r"|ed|x|v|ipv|tls|fido|bcrypt)[-_]?\d+|argon2i?d?|k8s|i18n|e2e|2fa|s3|ec2|auth0|1password|neo4j)"
    r"(?![a-z\d])"
)
# What development passwords are made of: postgres, admin123, my-secret-pw, P@ssw0rd.
_STOCK_VALUE = (
    r"(?i)(?:p[a@]ss(?:w[o0]rd|wd)?|pwd?|secret|token|key|api|access|auth|client|jwt|new|old|my"
    r"|the|some|db|app|user|guest|admin|root|test(?:ing)?|dev(?:elopment)?|local(?:host)?|demo"
    r"|sample|mock|default|postgres(?:ql)?|sql|redis|mongo|minio|rabbit(?:mq)?|foo|bar|abc(?:def|d)?"
    r"|xyz|qwerty|hashed|plain|raw|current|confirm"
    r"|(?<!\d)0?1(?:23?4?5?6?7?8?9?0?)?(?!\d)|(?<!\d)(?:\d\d?|456|789)(?!\d)|[-_.!])++"
)
# A word that shows a phrase to be about a password: not-a-real-password, kept-in-the-vault.
_TELLING_WORD = (
    r"(?i)(?<![a-z])(?:pass|secret|token|key|test|dev|local|vault"
    r"|(?:a|the|in|not|no|to|of|by|is|at|or|see|from|with|must)(?![a-z]))"
)
_SPACED_PASSWORD = r"(?=.*[a-z]\d)[\w!]+(?: [\w!]+){1,4}"
_PASSPHRASE = r"[a-z]{3,}(?:[-_ .][a-z]{3,}){3,}"


def is_placeholder(value: str) -> bool:
    """Whether the value only stands in for a secret, or is one that every example uses."""
    value = value[:JUDGED_CHARACTERS]
    if re.search(_PLACEHOLDER, value):
        return True
    return not value.isdigit() and bool(re.fullmatch(_STOCK_VALUE, value))


def is_secret_password(value: str) -> bool:
    """Whether a value that is called a password is one: more than plain words, and no code."""
    if len(value) < _SHORTEST_PASSWORD or _is_plain_word(value) or _is_no_literal(value):
        return False
    if value.isdigit():
        return value not in "01234567890" and len(set(value)) > 2
    if re.fullmatch(_PASSPHRASE, value):
        return not re.search(_TELLING_WORD, value)
    rest = re.sub(_TECHNICAL_WORD, "", value)
    if " " in rest:
        return bool(re.fullmatch(_SPACED_PASSWORD, rest)) and not re.search(_TELLING_WORD, rest)
    if not re.search("[a-zA-Z]", rest):
        return False
    has_symbol = re.search(r"[a-zA-Z][!@#$%^&*+]+[a-zA-Z]|.[A-Z][a-z]+[!@#$%]$", rest)
    return bool(has_symbol or re.search("[0-9]", rest)) or _has_random_letters(rest)


def is_secret_key(value: str) -> bool:
    """The same for a token, key or secret. Much else has those names, so it must look random."""
    if len(value) < _SHORTEST_KEY or _is_plain_word(value) or _is_no_literal(value):
        return False
    rest = re.sub(_TECHNICAL_WORD, "", value[:JUDGED_CHARACTERS])
    if " " in rest:
        return False
    if len(re.findall(r"[a-zA-Z](?=\d)|\d(?=[a-zA-Z])", rest)) > 2:
        return True
    if re.fullmatch(r"(?=.*\d{3})(?=.*[a-zA-Z])[a-zA-Z\d]{20,}", rest):
        return True
    is_name = re.fullmatch(r"[a-zA-Z_-]+\d?[a-zA-Z_-]*", rest)  # such as RefreshTokenV2
    if not is_name and all(re.search(kind, rest) for kind in ("[a-z]", "[A-Z]", r"\d")):
        return True
    return _has_random_letters(rest)


def _is_plain_word(value: str) -> bool:
    """Most candidates are, and this finds it out before any pattern has to be compiled."""
    is_one_word = value.isalpha() and (value[1:].islower() or value.isupper())
    return is_one_word and not _lacks_vowels(value)


def _lacks_vowels(value: str) -> bool:
    vowels = sum(map(value.lower().count, "aeiouy"))
    return len(value) >= 12 and value.isascii() and value.isalpha() and vowels < len(value) / 6


def _is_no_literal(value: str) -> bool:
    if not value.isascii() and not re.fullmatch(r"[!-~¡-ÿ€]+", value):
        return True  # a script without spaces would make a value of a whole sentence
    return is_placeholder(value) or bool(re.search(_REFERENCE, value[:JUDGED_CHARACTERS]))


def _has_random_letters(value: str) -> bool:
    """Whether it cannot be pronounced, or changes case more often than getUserById does."""
    if _lacks_vowels(value):
        return True
    if not re.fullmatch(r"[A-Za-z\d+/=_-]{10,}", value):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}", value)))
    return len(re.findall("[a-z][A-Z]", value)) > 2 and in_words < len(value) / 2
