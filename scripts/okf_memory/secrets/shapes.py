"""Secrets that are known by their own format, or by that of the URL or command around them."""

import re
from collections.abc import Iterator

from okf_memory.secrets.values import (
    Span,
    is_long_key,
    is_placeholder,
    is_secret_key,
    is_secret_password,
)

_PRIVATE_KEY = "a private key"
# Each row has the kind of secret, some texts of which every match has one (a cheap first look),
# and a pattern. If the pattern has groups, the last is the secret. Otherwise the whole match is.
_SHAPES = [
    (
        _PRIVATE_KEY,
        ("PRIVATE KEY",),
        # The BEGIN line, any headers, and the key, whose lines may be quoted or joined by "\n".
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----"
        r"(?>[\s>]|\\[rn]|[\w-]{1,30}: [^\n]{0,200}\n){0,200}+"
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
    ("a webhook's secret", ("whsec_",), r"\bwhsec_[A-Za-z0-9+/]{24,}"),
    ("a Vault token", ("hvs.", "hvb."), r"\bhv[sb]\.[\w-]{24,}"),
    ("a DigitalOcean token", ("_v1_",), r"\bdo[opr]_v1_[a-f0-9]{64}"),
    ("an age key", ("AGE-SECRET",), r"\bAGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("a Discord webhook", ("/api/webhooks/",), r"/api/webhooks/\d{17,20}/([\w-]{40,})"),
    ("a Telegram token", (":AA",), r"(?<!\d)\d{8,10}:AA[\w-]{32,}"),
    ("a JSON web token", (".eyJ",), r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}"),
]
# A user may be an e-mail address, but git@host:path is no login.
_URL_USER = r"(?!git@|hg@)[^\s/:@]{0,200}+(?:@[\w.-]{1,200}+(?!:\d+[,;]))?"
# user:password@host, but not a port, a password equal to the user, or an image digest.
_URL_LOGIN = (
    rf"://({_URL_USER}):(?!\d+[/?]|\1@)"
    r'([^\s/"`]{3,200}|[\w+]{2,80}/[\w+/=]{2,80})@(?!sha256:)[\w\[]'
)
_LOCAL_HOST = r"(?:localhost|127\.0\.0\.1)(?![\w.-])"
_ARGUMENT = r"""\\?["']?([^\s"'`\\]{5,199}[^\s"'`\\.,;])"""
_OTHER_ARGUMENTS = r"[^\n|;&]{0,200}? "
_LATER_ARGUMENTS = r"(?:[^\n|;&]|\\\r?\n|&(?=\w)){0,200}? "  # perhaps on a continued line
_CURL_USER = rf"""curl(?= ){_LATER_ARGUMENTS}(?:-[a-zA-Z]{{0,8}}u ?|--user[ =])["']?"""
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
    (("curl ",), rf"{_CURL_USER}[\w.@-]{{1,80}}:{_ARGUMENT}"),
    (
        (" -a ", " --auth"),  # HTTPie and xh
        rf"(?:http|xh)s?(?= ){_LATER_ARGUMENTS}(?:-a |--auth[ =])"
        rf"""["']?[\w.@-]{{1,80}}:{_ARGUMENT}""",
    ),
    (
        ("secret set ",),
        rf"secret set \w{{0,40}}(?i:password)(?= ){_LATER_ARGUMENTS}(?:-b|--body)[ =]{_ARGUMENT}",
    ),
    (
        ("identified ",),  # in SQL, and not in "rows are identified by order_id2"
        r"(?:IDENTIFIED|(?i:(?:create|alter) user \S{1,80} identified|identified(?=[\w ]{4,50}')))"
        rf"(?i: with \w{{1,40}})? (?i:by) {_ARGUMENT}",
    ),
    (
        ("-stdin", "--with-token"),
        rf"""(?:echo|printf)(?: -n| ["']?%s["']?)? {_ARGUMENT}["']? ?\|"""
        rf"{_OTHER_ARGUMENTS}--(?:password-stdin|with-token)",
    ),
    ((":5432:", ":*:"), r"(?m)^[\w.*-]{1,200}:(?:5432|\*):[\w*-]{1,63}:[\w*-]{1,63}:(\S{6,200})"),
    (
        ("auth=(", "auth = (", "basicauth("),
        rf"""(?i)auth(?: ?= ?)?\(["'][^"']{{1,80}}["'], ?(?=["']){_ARGUMENT}""",
    ),
    (("&sig=",), r"&sig=([\w%]{16,200})"),
    (("@tcp(",), r":([^\s:]{6,200})@tcp\("),
    (("jdbc:oracle",), r"jdbc:oracle:\w{1,9}:\w{1,80}/([^\s@]{6,200})@"),
]
# Places where a long, generated value is a token. Sentry's key in a URL is meant to be public.
_SESSION_COOKIE = r"(?i:sess|sid|auth)[\w.-]{0,20}=([\w%.+/-]{20,}+)"
_LONG_WORD = r"""["'`]?([\w.+/=-]{20,}+)"""
_TOKEN_PLACES = [
    (("@",), r"://([\w-]{20,200}+):?(?:x-oauth-basic)?@(?![\w.-]{0,80}sentry)"),
    (("cookie",), rf"(?i)cookie\b[^\n]{{0,200}}?{_SESSION_COOKIE}"),
    (("curl ",), rf"curl(?= ){_LATER_ARGUMENTS}-[a-zA-Z]{{0,8}}b [^\n]{{0,200}}?{_SESSION_COOKIE}"),
    (("curl ",), rf"""{_CURL_USER}([\w-]{{20,200}}+):[xX]?(?![^\s"'`])"""),
    (("authorization",), rf"""(?:uthorization|UTHORIZATION)["'\]]{{0,2}} ?[:=] ?{_LONG_WORD}"""),
    (
        ("secret set ", "--secret-string"),  # gh, az and aws
        r"(?:secret set(?= )(?! \w{1,80}_ID )"
        rf"{_LATER_ARGUMENTS}(?:-b|--body|--value)|--secret-string)"
        rf"[ =]{_LONG_WORD}",
    ),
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
            if _is_secret_login(match):
                yield (*match.span(2), "a password in a URL")
    for telltales, pattern in _TOKEN_PLACES:
        for match in _matches(pattern, text, telltales, lowered):
            if is_long_key(match[1].replace("%", "")):
                yield (*match.span(1), "a token")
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


def _is_secret_login(login: re.Match[str]) -> bool:
    """Whether a URL's password is more than a development value, such as shop_pw for shop."""
    user, password = login.groups()
    if is_placeholder(password) or is_placeholder(password.removeprefix(user)):
        return False
    if "/" in password:
        return is_secret_key(password)
    if re.compile(_LOCAL_HOST).match(login.string, login.end() - 1):
        return is_secret_password(password)
    return True


def _matches(
    pattern: str, text: str, telltales: tuple[str, ...], looked_at: str
) -> Iterator[re.Match[str]]:
    for telltale in telltales:
        if telltale in looked_at:
            return re.finditer(pattern, text)
    return iter(())
