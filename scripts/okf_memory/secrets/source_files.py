"""Blanking what is likely to be a secret in code, configuration or a transcript.

Nobody is refused for these, so less proof will do: under a secret's name, a plain word goes too,
and so does a generated value under any name.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from okf_memory.format.text import apply_edits
from okf_memory.secrets.finding import find_secrets, in_lower_case
from okf_memory.secrets.redaction import REDACTED, values_of
from okf_memory.secrets.values import (
    UUID,
    is_placeholder,
    is_secret_key,
    is_secret_password,
    looks_generated,
)

# Stands for each hidden character until the end, so that the others keep their places.
_HIDDEN = "\ufdd0"
_BLOCK = 5_000  # characters; a quotation is judged within its block and the two beside it

# In lower case, and with any ending that does not make it a fact about the secret.
_NAME = (
    r"(?:password|passwd|passphrase|pwd|secret(?:[_.-]?key)?|token|credentials?"
    r"|[_.-](?:pass|pw|pat)(?![a-z])|api[_.-]?key|access[_.-]?key|private[_.-]?key)"
    r"(?>[_-](?!file|path|name|url|type|len|min|max|ttl|expir)[^\W_]{1,20}+){0,4}+"
)
# In each pattern, the last group is the value. These follow a name.
_AFTER_NAME = (
    r"""["']? {0,40}+:?[:=]>? ?(["'])((?>(?!\1).){4,200}+)\1""",
    r"""(?<![a-z])=([^\s"'`$(]{4,999}+)(?!\()""",  # a variable in capitals
    r"""["']?,?\s{1,80}+["']?value["']? ?[:=] ?["']?([^\s"'][^\r\n"']*+)""",
    r">([^<\r\n]{4,200}+)</",
)
_AFTER_NAME_IN_SETTINGS = (
    # But not the message in ${PASSWORD:?message}.
    r"""(?!:\?[A-Za-z ]{0,80}\}) {0,40}+[:=] {0,9}+([^\s"'$|>#][^\r\n]{3,}+)""",
    r": [|>][+-]?\r?\n {1,80}+([^\r\n]++)",
)
_URL_LOGIN = r"://(?!git@)[^\s/:]{0,200}+:([^\s/@]{1,200}+)@"
_HAS_DIGIT = r"(?=[\w+/-]{0,40}\d)"
_HAS_BOTH_CASES = r"(?=[\w+/]{0,40}[a-z])(?=[\w+/]{0,40}[A-Z])"
# A line of a key in PEM's layout, and a long random value of a variable, whatever its name.
_KEY_LINE = rf"""(?m)^[ \t"']*+({_HAS_DIGIT}{_HAS_BOTH_CASES}[A-Za-z\d+/]{{32,}}+=*+)(?![\w(.-])"""
_LONG_VARIABLE = rf"""(?m)^(?:export )?[A-Z\d_]++=["']?({_HAS_DIGIT}[a-zA-Z\d]{{24}}[\w+/=-]*+)"""
_LONG_WORD = r"(?<![\w+/@-])[\w+/-]{20,}+=*+"  # but not a pinned version: checkout@HASH
_COMMENT = r"(?:^|(?<=\s))(?:#|//|/?\*|;|--|<!--)[^\n]*+"
_WORD = r"""(?<![^\s"'`(#=:])[^\s"'`(#=:][^\s"'`=]{5,200}+(?!=[^=\s])"""  # but no setting's name
_NEAR = 200  # characters
_COMMIT_OR_ID = rf"[\da-f]{{40}}|{UUID}"

_SETTINGS_FILE = r"(?i)\.(?:env|ya?ml|ini|cfg|conf|cnf|properties|toml)\b|(?:^|/)credentials$|rc$"
_ENV_FILE = r"(?i)\.env(?:rc)?\b(?!.*(?:example|sample|template|dist|\.[jt]s$))"
# Such as 8080 or production.
_PLAIN_SETTING = r"""["']?(?:\d{0,5}|[a-z]{1,11}|True|False|TRUE|FALSE)["']?\r?$"""
_ENV_VALUE = rf"(?m)^[# ]{{0,9}}+(?:export )?[\w.]++ ?= ?+(?!{_PLAIN_SETTING})([^\r\n]++)"
_KUBERNETES_SECRET = r"""(?m)^[ -]{0,40}+kind: ["']?Secret\b"""
_DATA_BLOCK = r"(?m)^( {0,40}+)(?:data|stringData):[ \r]*+\n((?>\1 .*+\n?|\r?\n)++)"
_DATA_VALUE = r"(?m)^ ++(?>[\w.-]++:(?: ++|\r?$))?+([^\r\n]++)"


def redact_code(text: str, path: str = "") -> str:
    """The text of the file at `path` without its likely secrets. Its lines keep their numbers.

    Pass the whole file: a part of a private key, or a line cut short, may not be recognised.
    """
    return _with_marks(_masked(text, path))


def quote_code(text: str, path: str, start: int, end: int) -> str:
    """`text[start:end]` without its likely secrets, which the lines around it may give away."""
    first = max(start // _BLOCK - 1, 0) * _BLOCK
    masked = _masked_block(text[first : first + 3 * _BLOCK], path)
    return _with_marks(masked[start - first : end - first])


@lru_cache(maxsize=1)  # one block often has many offences
def _masked_block(block: str, path: str) -> str:
    return _masked(block, path)


def _with_marks(masked: str) -> str:
    return re.sub(f"{_HIDDEN}+", REDACTED, masked)


def _masked(text: str, path: str) -> str:
    """`text` with `_HIDDEN` for each character of a likely secret."""
    secrets = find_secrets(text)
    spans = [(secret.start, secret.end) for secret in secrets]
    merged: list[tuple[int, int]] = []
    for start, end in sorted([*spans, *_likely_spans(text, path)]):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    masked = apply_edits(text, [(start, end, _mask(text[start:end])) for start, end in merged])
    for value in values_of(text, secrets):
        masked = masked.replace(value, _mask(value))
    return masked


def _mask(value: str) -> str:
    return re.sub(r"\S[^\r\n]*", lambda line: _HIDDEN * len(line[0]), value)


def _likely_spans(text: str, path: str) -> Iterator[tuple[int, int]]:
    patterns = [_URL_LOGIN, _KEY_LINE, _LONG_VARIABLE]
    if re.search(_ENV_FILE, path):
        patterns.append(_ENV_VALUE)
    matches = list(_named_values(text, path))
    for pattern in patterns:
        matches += re.finditer(pattern, text)
    for match in matches:
        group = match.lastindex or 0
        if not is_placeholder(match[group]) and match[group].lower() not in (
            "true",
            "false",
            "null",
        ):
            yield match.span(group)
    yield from _unnamed_values(text, path)
    for word in re.finditer(_LONG_WORD, text):
        # People name commits and ids in what they type, and that is worth keeping.
        if looks_generated(word[0]) and (path or not re.fullmatch(_COMMIT_OR_ID, word[0])):
            yield word.span()
    if "Secret" in text and re.search(_KUBERNETES_SECRET, text):
        for block in re.finditer(_DATA_BLOCK, text):
            for value in re.compile(_DATA_VALUE).finditer(text, *block.span(2)):
                yield value.span(1)


def _unnamed_values(text: str, path: str) -> Iterator[tuple[int, int]]:
    """Passwords such as "# old: X": anywhere in a .env file, or in a comment by a secret's name."""
    if re.search(_ENV_FILE, path):
        for word in re.finditer(_WORD, text):
            if is_secret_password(word[0].rstrip(".,;:)")):
                yield word.span()
    elif path:
        for comment in re.finditer(_COMMENT, text):
            around = text[max(comment.start() - _NEAR, 0) : comment.end() + _NEAR]
            if not re.search(_NAME, in_lower_case(around)):
                continue
            for word in re.compile(_WORD).finditer(text, *comment.span()):
                if is_secret_key(word[0].rstrip(".,;:)")):
                    yield word.span()


def _named_values(text: str, path: str) -> Iterator[re.Match[str]]:
    patterns = list(map(re.compile, _AFTER_NAME))
    if re.search(_SETTINGS_FILE, path):
        patterns += map(re.compile, _AFTER_NAME_IN_SETTINGS)
    done = 0
    for name in re.finditer(_NAME, in_lower_case(text)):
        if name.start() < done:
            continue
        for pattern in patterns:
            if match := pattern.match(text, name.end()):
                done = max(done, match.end())
                yield match
