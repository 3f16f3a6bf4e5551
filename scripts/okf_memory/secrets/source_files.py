"""Blanking what is likely to be a secret in code, configuration or a transcript.

Nobody is refused for these, so less proof will do: under a secret's name, a plain word goes too.
"""

import re

from okf_memory.format.text import apply_edits
from okf_memory.secrets.redaction import REDACTED, redact
from okf_memory.secrets.values import is_placeholder

_NAME = r"(?:password|passwd|passphrase|[_.-]pass|pwd|secret|token|(?:api|secret|access)[_.-]?key)"
# In each pattern, the last group is the value.
_QUOTED_SETTING = rf"""(?i){_NAME}["']? {{0,40}}:?[:=]>? ?(["'])((?:(?!\1).){{4,200}}+)\1"""
_VARIABLE = rf"""{_NAME.upper()}=([^\s"'`$(]{{4,}}+)(?!\()"""
_SETTING_TO_END_OF_LINE = rf"""(?i){_NAME} {{0,40}}[:=] {{0,9}}+([^\s"'$|>#{{][^\r\n]{{3,}})"""
_HAS_DIGIT = r"(?=[\w+/-]{0,40}\d)"
_HAS_BOTH_CASES = r"(?=[\w+/]{0,40}[a-z])(?=[\w+/]{0,40}[A-Z])"
# A line of a key in PEM's layout, and a long random value in a .env file, whatever its name.
_KEY_LINE = rf"""(?m)^[ \t"']*+({_HAS_DIGIT}{_HAS_BOTH_CASES}[A-Za-z\d+/]{{32,}}+=*+)(?![\w(.-])"""
_LONG_VARIABLE = rf"""(?m)^(?:export )?[A-Z\d_]++=["']?({_HAS_DIGIT}[a-zA-Z\d]{{24}}[\w+/=-]*+)"""
_SETTINGS_FILE = r"(?i)\.(?:env|ya?ml|ini|cfg|conf|cnf|properties|toml)\b|(?:^|/)credentials$|rc$"


def redact_code(text: str, path: str = "") -> str:
    """The text of the file at `path` without its likely secrets. Its lines keep their numbers.

    Pass the whole file: a part of a private key, or a line cut short, may not be recognised.
    """
    patterns = [_QUOTED_SETTING, _VARIABLE, _KEY_LINE, _LONG_VARIABLE]
    if re.search(_SETTINGS_FILE, path):
        patterns.insert(0, _SETTING_TO_END_OF_LINE)
    text = redact(text)
    for pattern in patterns:
        edits = []
        for match in re.finditer(pattern, text):
            group = match.lastindex or 0
            if not is_placeholder(match[group]) and match[group] not in ("true", "false", "null"):
                edits.append((*match.span(group), REDACTED))
        text = apply_edits(text, edits)
    return text
