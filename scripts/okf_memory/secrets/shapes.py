"""Secrets that are known by their own format, or by that of the URL or command around them."""

import re
from collections.abc import Iterator

from okf_memory.secrets.values import Span, is_placeholder, is_secret_key, is_secret_password

_PRIVATE_KEY = "a private key"
# Each row has the kind of secret, some texts of which every match has one (a cheap first look),
# and a pattern. If the pattern has groups, the last is the secret. Otherwise the whole match is.
_SHAPES = [
    (
        _PRIVATE_KEY,
        ("PRIVATE KEY",),
        # The BEGIN line, any headers, and the key, whose lines may be quoted or joined by "\n".
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----"
        r"(?:[\s>]|\\[rn]|[\w-]{1,30}: [^\n]{0,200}\n){0,200}+"
        r"[A-Za-z0-9+/=]{16}(?:[A-Za-z0-9+/=\s>]|\\[rn])*(?:-----END [A-Z ]{0,30}-----)?",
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
    ("an API key", ("sk-",), r"(?<![\w-])sk-(?=[\w-]{0,99}[A-Z])(?=[\w-]{0,99}\d)[\w-]{32,}"),
    ("a Google API key", ("AIza",), r"\bAIza[\w-]{35}"),
    ("an npm token", ("npm_",), r"\bnpm_[A-Za-z0-9]{36}"),
    ("a PyPI token", ("pypi-AgE",), r"\bpypi-AgE[\w-]{50,}"),
    ("a Hugging Face token", ("hf_",), r"\bhf_[A-Za-z0-9]{34}\b"),
    ("a SendGrid key", ("SG.",), r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    ("a JSON web token", (".eyJ",), r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}"),
]
# user:password@host, but not a port, a password equal to the user, or an image digest.
_URL_LOGIN = r'://([^\s/:@]{0,200}):(?!\d+[/?]|\1@)([^\s/"`]{3,200}|[\w+]{2,80}/[\w+/=]{2,80})@(?!sha256:)[\w\[]'
_ARGUMENT = r"""\\?["']?([^\s"'`\\]{6,200})"""
_OTHER_ARGUMENTS = r"[^\n|;&]{0,200}? "
# Places where only a password stands. The first look is at the text in lower case.
_PASSWORD_PLACES = [
    (("mysql", "mariadb"), rf"(?:mysql|mariadb){_OTHER_ARGUMENTS}-p{_ARGUMENT}"),
    (
        ("sshpass ", " login ", "mongo"),
        rf"(?:sshpass|mongo\w{{0,9}}| login)(?= ){_OTHER_ARGUMENTS}-p ?{_ARGUMENT}",
    ),
    (("sqlcmd",), rf"sqlcmd{_OTHER_ARGUMENTS}-P ?{_ARGUMENT}"),
    (("redis-cli",), rf"redis-cli{_OTHER_ARGUMENTS}-a {_ARGUMENT}"),
    (("curl ",), rf""" (?:-u ?|--user[ =])["']?[\w.@-]{{1,80}}:{_ARGUMENT}"""),
    (("identified ",), rf"(?i)identified (?:with \w{{1,40}} )?by {_ARGUMENT}"),
    (
        ("auth=(", "auth = (", "basicauth("),
        rf"""(?i)auth(?: ?= ?)?\(["'][^"']{{1,80}}["'], ?(?=["']){_ARGUMENT}""",
    ),
    (("&sig=",), r"&sig=([\w%]{16,200})"),
    (("@tcp(",), r":([^\s:]{6,200})@tcp\("),
    (("jdbc:oracle",), r"jdbc:oracle:\w{1,9}:\w{1,80}/([^\s@]{6,200})@"),
]
_FOREIGN_NAMES = ("パスワード", "비밀번호", "密码", "ароль", "ontraseña", "Passwort", "ot de passe")
_FOREIGN_STATEMENT = (
    rf"(?:{'|'.join(_FOREIGN_NAMES)})\**(?: ?[:：=は는是]| (?:ist|est?) )[ *`「]{{0,4}}+"
    r"([!#-&(-_a-~]{5,200}[a-zA-Z\d!])"
)
# "Basic" is a plain word too, so by itself it needs base64's padding.
_AUTHORIZATION = r"(?:(?i:bearer|authorization\W{1,5}\w{3,9})|Basic(?= [A-Za-z\d+/]{8,200}+=))"
_HEADER_VALUE = r"""[ \t]{1,9}["'`*]{0,3}([\w~+/-][\w.~+/-]{6,}[\w~+/-]=*)"""


def shaped_secrets(text: str, lowered: str) -> Iterator[Span]:
    """The secrets in `text` that need no name. A pattern is compiled only if it may match."""
    for kind, telltales, pattern in _SHAPES:
        for match in _matches(pattern, text, telltales, text):
            group = match.lastindex or 0
            if kind == _PRIVATE_KEY or not is_placeholder(match[group]):
                yield (*match.span(group), kind)
    if "@" in text:
        for match in _matches(_URL_LOGIN, text, ("://",), text):
            if not is_placeholder(match[2]) and ("/" not in match[2] or is_secret_key(match[2])):
                yield (*match.span(2), "a password in a URL")
    for telltales, pattern in _PASSWORD_PLACES:
        for match in _matches(pattern, text, telltales, lowered):
            if is_secret_password(match[1]):
                yield (*match.span(1), "a password")
    for match in _matches(_FOREIGN_STATEMENT, text, _FOREIGN_NAMES, text):
        if is_secret_password(match[1]):
            yield (*match.span(1), "a password")
    schemes = ("bearer", "basic ", "authorization")
    for match in _matches(_AUTHORIZATION + _HEADER_VALUE, text, schemes, lowered):
        if is_secret_key(match[1]):
            yield (*match.span(1), "an authorization token")


def _matches(
    pattern: str, text: str, telltales: tuple[str, ...], looked_at: str
) -> Iterator[re.Match[str]]:
    for telltale in telltales:
        if telltale in looked_at:
            return re.finditer(pattern, text)
    return iter(())
