"""Finding credentials in text, and blanking them. What is found never carries the value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.format.text import line_number

_PRIVATE_KEY = "a private key"
# Each row has the kind of secret, some texts of which every match has one (a cheap first look),
# and a pattern. If the pattern has groups, the last is the secret. Otherwise the whole match is.
_SHAPES = [
    (
        _PRIVATE_KEY,
        ("PRIVATE KEY",),
        # The BEGIN line, any headers, and the key, whose lines may be quoted or joined by "\n".
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\s>]|\\[rn]|[\w-]+: [^\n]*\n){0,200}+"
        r"[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s>]|\\[rn])*(?:-----END [A-Z ]*-----)?",
    ),
    ("an AWS access key", ("AKIA", "ASIA"), r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (
        "an AWS secret key",
        ("secret_access_key", "SECRET_ACCESS_KEY"),
        r"(?i:secret_access_key)[\"' ]{0,3}[=:][\"' ]{0,3}([A-Za-z0-9/+]{40})",
    ),
    (
        "a GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})",
    ),
    ("a GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,}"),
    ("a Slack token", ("xox", "xapp-"), r"\b(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{18,}"),
    ("a Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/T\w+/B\w+/(\w{20,})"),
    ("a Stripe key", ("k_live_",), r"\b[sr]k_live_[A-Za-z0-9]{20,}"),
    ("an API key", ("sk-",), r"(?<![\w-])sk-(?=[\w-]*[A-Z])(?=[\w-]*\d)[\w-]{32,}"),
    ("a Google API key", ("AIza",), r"\bAIza[\w-]{35}"),
    ("an npm token", ("npm_",), r"\bnpm_[A-Za-z0-9]{36}"),
    ("a PyPI token", ("pypi-AgE",), r"\bpypi-AgE[\w-]{50,}"),
    ("a Hugging Face token", ("hf_",), r"\bhf_[A-Za-z0-9]{34}\b"),
    ("a SendGrid key", ("SG.",), r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    ("a JSON web token", (".eyJ",), r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}"),
    (
        "a password in a URL",
        ("://",),
        # ://user:password@host, but not a port, a password equal to the user, or an image digest.
        r"://([^\s/:@]{0,200}):(?!\d+[/?]|\1@)([^\s/@]{3,200})@(?!sha256:)[\w\[]",
    ),
]
# A value that only stands in for a secret.
_PLACEHOLDER = re.compile(
    r"example|placeholder|redacted|(?:^|[_-])your"  # it says so
    r"|x{4}|(.)\1{7}|\*{3}|\.{3}|…"  # filler
    r"|^(?:[<{\[]|\$[{(]|%\()"  # a slot in a template: <password>, ${PASSWORD}, %(password)s
    r"|^(?:\$[a-z_]+|%[a-z_]+%|%s)$"  # a variable: $password, %PASSWORD%, %s
    r"|^(?:(?:my|db|the)[_-]?)?"  # a stock word: changeme, my_password
    r"(?:pass(?:word|wd)?|pwd?|secret|token|key|api[_-]?key|changeme|postgres|guest|user|test)$",
    re.IGNORECASE,
)
_VARIABLE_NAME = r"[A-Z]+(_[A-Z]+)+"  # DB_PASSWORD
# A value with a digit, after a label that marks it as secret: password=hunter22, Bearer abc123.
# Too loose to refuse a write for, but nothing is lost by blanking it in a transcript or a diff.
_LABELLED_VALUE = (
    r"(?i)(?P<label>"
    r"(?:password|passwd|secret|api_?key|_token)\w{0,20}[\"']?(?:=|: ?[\"']| = [\"'])[\"']?"
    r"|\bBearer )"
    r"(?=[^\s\"']{0,200}\d)[^\s\"'(]{6,}"
)
_REDACTED = "[redacted]"


class Secret(NamedTuple):
    """Where a credential is in a text."""

    kind: str  # such as "a GitHub token"
    line: int
    start: int  # `text[start:end]` is the value
    end: int


def find_secrets(text: str) -> Iterator[Secret]:
    """The credentials in `text`, kind by kind. Placeholders are passed over."""
    for kind, telltales, pattern in _SHAPES:
        if not any(telltale in text for telltale in telltales):
            continue
        for match in re.finditer(pattern, text):
            secret_group = match.lastindex or 0
            start, end = match.span(secret_group)
            if kind == _PRIVATE_KEY or not _is_placeholder(text[start:end]):
                yield Secret(kind, line_number(text, match.start()), start, end)


def redact_secrets(text: str) -> str:
    """`text` with "[redacted]" in place of each credential. Overlapping ones go as one."""
    pieces = []
    position = 0
    for secret in sorted(find_secrets(text), key=lambda secret: secret.start):
        if secret.start >= position:
            pieces.append(text[position : secret.start])
            pieces.append(_REDACTED)
        position = max(position, secret.end)
    pieces.append(text[position:])
    return "".join(pieces)


def redact_likely_secrets(text: str) -> str:
    """`text` without its credentials, and without values that only a label marks as secret."""
    return re.sub(_LABELLED_VALUE, rf"\g<label>{_REDACTED}", redact_secrets(text))


def _is_placeholder(value: str) -> bool:
    return bool(re.fullmatch(_VARIABLE_NAME, value) or _PLACEHOLDER.search(value))
