"""Telling a value that somebody keeps secret from a placeholder, a word or a piece of code."""

import re

Span = tuple[int, int, str]  # a secret's start and end in a text, and its kind

_SHORTEST_PASSWORD = 6
_SHORTEST_KEY = 8
JUDGED_CHARACTERS = 200
_SHORTEST_GENERATED = 10
_SHORTEST_LONG_KEY = 20
UUID = r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"
_FILLER = (
    r"(?i)example|placeholder|redacted|dummy|change_?-?(?:me|this|it)|(?:^|[_-])(?:your|fake)"
    r"|x{4}|(.)\1{7}|\*{3}|\.{3}|…"
    r"|(?-i:^(?:[a-z]+[-_])*(?:dev|test|local)(?:[-_][a-z]+)*[-_]?\d{0,4}$)"  # shop_dev_2024
)
_REFERENCE = (
    r"^(?:[a-z+]+://|arn:|vault:|env:|\.{0,2}/[\w.-]+/|~/|[A-Z]:[\\/]|ENC[(\[]|#[\da-f]+$)"
    r"|^[a-z\d_.-]+(?:/[a-z\d_.-]+)+(?:#\w+)?$"  # a path: prod/db2/password
    r"|^[\w.+-]+@[a-z\d.-]+\.[a-z]{2,}$"  # an e-mail address
    r"|^[\w./-]+\.(?:txt|pem|key|json|ya?ml|env|md|py|[jt]sx?|go|sh|p12|com|org|io)(?:[:#]\w+)?$"
    r"|^[v^~<>=]*\d+(?:\.[\dx]+)+|^\d{4}-\d\d-\d\d"  # a version or a date
    r"|^\d+\+?(?:-\d+)?(?:-[a-z]+)+$|^(?:min|max)?\d+\+?(?:chars?|characters|digits|bytes|bits|days|ms)$"
    r"|\]\(https?://"  # the last word of a link's text
    r"|^[A-Z]{2,10}-\d+$"  # a ticket: OPS-1234
    r"|^0x[\da-fA-F]{40}$"  # an account's address on a blockchain
    r"|^@?[a-z][a-z\d_./-]*(?:@|[=>~]=)[v^~]?\d{1,3}(?:\.[\dx]{1,3}){2}$"  # bcrypt@5.1.1
    r"|\[[\w-]*(?:a-z|A-Z|0-9)[\w-]*\][{+*]"  # a pattern: tok_[a-z0-9]{24}
)
# A generated password can have any punctuation, so the next two do not hold for one.
_SLOT = (
    r"^(?:[<{\[]|[$#][{(]|%\()|\$\{|\{\{"  # <password>, ${PASSWORD}, %(password)s
    r"|^(?i:\$[a-z_]+|%\w+%|%s)$"  # a variable: $password, %PASSWORD%, %s
    r"|^(?:\$|(?!.*_\d{3,}$))[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$"  # or its name: DB_PASSWORD
)
_CODE = (
    r"^--|^[a-zA-Z_.-]+=[^=]|\}\)|\);|\(\)"  # the next setting, or a run of code
    r"|-(?:(?:en|de)(?:coded|crypted)|signed|hashed|salted|based|derived|generated|protected|scoped"
    r"|escaped|normali[sz]ed|formatted|padded|wrapped|compatible|compliant)$"
    r"|^[a-z]{3}[a-z\d_.-]*(?:/[\w.-]+)+$"  # a path with capitals: prod/DbPassword2
    r"|^[^\W\d][\w.:?!>-]*(?:\(|\[|<)(?:$|.*[)\]>,(](?![^.;])|[a-z_.]+$)"  # a call or a type
    r"|^[a-zA-Z_.]{3,}\([^)]*$"  # or the start of one
    r"|^[a-z_]{3,}(?:\.[a-zA-Z_]\w*){3,}$"  # a module's path
    # An attribute, such as user2.name. Two words and a number are more often a password.
    r"|^(?![A-Z].*\d|(?!.*(?:pass|secret|token|key|value))[a-z]{5,}\.[a-z]{4,}\d$)"
    r"[$@&*]?[a-zA-Z_]+\d?(?:(?:[?!]?\.|->|::)[a-zA-Z_]+\d?)+!?$"
)
# Words with digits that are about secrets, and are none.
_TECHNICAL_WORD = (
    r"(?i)(?<![a-z\d])(?:(?:sha|md|aes|rsa|[hre]s|base|utf|u?int|bytes?|oauth|pbkdf|pkcs|rfc|iso"
    r"|ed|x|v|ipv|tls|fido|bcrypt|n?(?:var)?char)[-_]?\d+"
    r"|argon2i?d?|k8s|i18n|e2e|2fa|s3|ec2|auth0|1password|neo4j)(?![a-z\d])"
)
# What development passwords are made of: postgres, admin123, my-secret-pw, P@ssw0rd.
_STOCK_VALUE = (
    r"(?i)(?>p[a@]ss(?:w[o0]rd|wd)?|pwd?|secret|token|key|api|access|auth|client|jwt|new|old|my"
    r"|the|some|db|app|user|guest|admin|root|test(?:ing)?|dev(?:elopment)?|local(?:host)?|demo"
    r"|sample|mock|default|postgres(?:ql)?|sql|redis|mongo|minio|rabbit(?:mq)?|foo|bar|abc(?:def|d)?"
    r"|xyz|qwerty|super|hashed|plain|raw|current|confirm"
    r"|(?<!\d)0?1(?:23?4?5?6?7?8?9?0?)?(?!\d)|(?<!\d)(?:\d\d?|456|789)(?!\d)|[-_.!])++"
)
# A word that shows a phrase to be about a password: not-a-real-password, kept-in-the-vault.
_TELLING_WORD = (
    r"(?i)(?<![a-z])(?:pass|secret|token|key|test|dev|local|vault"
    r"|(?:a|the|in|not|no|to|of|by|is|at|or|see|from|with|must|only|after|per|and|for)(?![a-z]))"
)
# An ending that names a fact about the secret, and not the secret.
_DESCRIBING_SUFFIX = (
    r"(?i)[_-](?:id|name|file|path|dir|ur[il]|hash|digest|sha\d*|md5|checksum|fingerprint|ref|arn"
    r"|type|version|prefix|pattern|regexp?|format|header|field|class|alg|algorithm|endpoint|policy"
    r"|addr(?:ess)?|contract|at|expir[a-z]+|char(?:set)?|alphabet|pub(?:lic)?|method|scheme|user"
    r"|issuer|audience|provider|project|region|model|encoding|template|ttl)s?(?![a-z])"
)
_SPACED_PASSWORD = r"(?=.*[a-z]\d)[\w!]+(?: [\w!]+){1,4}"
_PASSPHRASE = r"[a-z]{3,}(?:[-_ .][a-z]{3,}){3,}"
_LETTER_GROUPS = r"[a-z]{4,6}(?:[- ][a-z]{4,6}){2,}"  # as in an app password


def is_placeholder(value: str) -> bool:
    """Whether the value only stands in for a secret, or is one that every example uses."""
    value = value[:JUDGED_CHARACTERS]
    if re.search(_FILLER, value):
        return True
    if re.search(_SLOT, value):
        return not looks_generated(value)
    return not value.isdigit() and bool(re.fullmatch(_STOCK_VALUE, value))


def describes_secret(suffix: str) -> bool:
    """Whether the ending of a name, such as _FILE or Id, makes it a fact about the secret."""
    return bool(re.search(_DESCRIBING_SUFFIX, re.sub("(?=[A-Z][a-z])", "_", suffix)))


def looks_generated(value: str) -> bool:
    """Whether letters, digits and cases alternate in it as they do in no name or expression."""
    value = value[:JUDGED_CHARACTERS]
    if len(value) < _SHORTEST_GENERATED or " " in value:
        return False
    changes = re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])", value)
    has_many_symbols = len(set(re.findall(r"\W", value))) > 6
    if len(changes) < 3 and not (changes and has_many_symbols):
        return False
    in_words = 0
    for letters in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z][a-z]{2}|[A-Z]{4,}(?![a-z])", value):
        if re.search("(?i)[aeiouy]", letters) and not re.search("(?i)[^aeiouy]{4}", letters):
            in_words += len(letters)
    return in_words < len(value) * 0.4


def is_secret_password(value: str) -> bool:
    """Whether a value that is called a password is one: more than plain words, and no code."""
    if len(value) < _SHORTEST_PASSWORD or _is_plain_word(value) or _is_no_literal(value):
        return False
    if value.isdigit():
        return value not in "01234567890" and len(set(value)) > 2
    if re.fullmatch(_LETTER_GROUPS, value) and _lacks_vowels(re.sub("[- ]", "", value)):
        return True
    if re.fullmatch(_PASSPHRASE, value):
        return not re.search(_TELLING_WORD, value)
    rest = re.sub(_TECHNICAL_WORD, "", value)
    if " " in rest:
        return bool(re.fullmatch(_SPACED_PASSWORD, rest)) and not re.search(_TELLING_WORD, rest)
    if not re.search("[a-zA-Z]", rest):
        return False
    has_symbol = re.search(r"[a-zA-Z][!@#$%^&*+]+[a-zA-Z]|.[A-Z][a-z]+[!@#$%]$", rest)
    if has_symbol or re.search("[0-9]", rest):
        return True
    return _has_random_letters(rest) or looks_generated(rest)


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


def is_secret_key_or_phrase(value: str) -> bool:
    """The same for a variable such as JWT_SECRET, which people also fill with a few words."""
    if re.fullmatch(_PASSPHRASE, re.sub(r"\d+$", "one", value[:JUDGED_CHARACTERS])):
        return not _is_no_literal(value) and not re.search(_TELLING_WORD, value)
    return is_secret_key(value)


def is_long_key(value: str) -> bool:
    """The same under a name that says little. Only a long, generated value will do, and no id."""
    if len(value) < _SHORTEST_LONG_KEY or not re.fullmatch(r"[\w+/=.-]+", value):
        return False
    is_id = re.fullmatch(rf"{UUID}|[A-F\d]{{40}}|pk_\w+", value)  # or a key's public side
    return not is_id and looks_generated(value) and is_secret_key(value)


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
    value = value[:JUDGED_CHARACTERS]
    if is_placeholder(value) or re.search(_REFERENCE, value):
        return True
    return bool(re.search(_CODE, value)) and not looks_generated(value)


def _has_random_letters(value: str) -> bool:
    """Whether it cannot be pronounced, or changes case more often than getUserById does."""
    if _lacks_vowels(value):
        return True
    if not re.fullmatch(r"[A-Za-z\d+/=_-]{10,}", value):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}", value)))
    return len(re.findall("[a-z][A-Z]", value)) > 2 and in_words < len(value) / 2
