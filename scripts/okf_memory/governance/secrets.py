"""Credentials in text. A finding never carries the value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.format.text import line_number

# Kind, text that every match has (a cheap first look), and the pattern of the secret itself.
_SHAPES = [
    (
        "a private key",
        ("PRIVATE KEY",),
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
        r"://([^\s/:@]{0,200}):(?!\d+[/?]|\1@)([^\s/@]{3,200})@(?!sha256:)[\w\[]",
    ),
]
_PLACEHOLDER = re.compile(
    r"example|placeholder|redacted|(?:^|[_-])your|x{4}|(.)\1{7}|\*{3}|\.{3}|…"
    r"|^(?:[<{\[]|\$[{(]|%\()|^(?:\$[a-z_]+|%[a-z_]+%|%s)$"
    r"|^(?:(?:my|db|the)[_-]?)?(?:pass(?:word|wd)?|pwd?|secret|token|key|api[_-]?key|changeme"
    r"|postgres|guest|user|test)$",
    re.IGNORECASE,
)
# Too loose to refuse a write for, but nothing is lost by blanking it in a transcript or a diff.
_NAMED_VALUE = (
    r"(?i)((?:password|passwd|secret|api_?key|_token)\w{0,20}[\"']?(?:=|: ?[\"']| = [\"'])[\"']?"
    r"|\bBearer )(?=[^\s\"']{0,200}\d)[^\s\"'(]{6,}"
)


class Secret(NamedTuple):
    kind: str
    line: int
    start: int
    end: int


def find_secrets(text: str) -> Iterator[Secret]:
    for kind, signs, pattern in _SHAPES:
        if any(sign in text for sign in signs):
            for match in re.finditer(pattern, text):
                start, end = match.span(match.lastindex or 0)
                value = text[start:end]
                is_variable = re.fullmatch(r"[A-Z]+(_[A-Z]+)+", value)
                if kind == "a private key" or not (is_variable or _PLACEHOLDER.search(value)):
                    yield Secret(kind, line_number(text, match.start()), start, end)


def redact_secrets(text: str) -> str:
    pieces, position = [], 0
    for secret in sorted(find_secrets(text), key=lambda secret: secret.start):
        if secret.start >= position:
            pieces += [text[position : secret.start], "[redacted]"]
        position = max(position, secret.end)
    return "".join(pieces) + text[position:]


def redact_likely_secrets(text: str) -> str:
    """`redacted`, and without values that only their names mark as secret."""
    return re.sub(_NAMED_VALUE, r"\1[redacted]", redact_secrets(text))
