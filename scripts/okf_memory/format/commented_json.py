"""Reading JSON that may have comments and trailing commas, as editors allow in settings."""

import json
import re
from typing import Any

from okf_memory.format.text import BOM

_STRING = r'"(?:[^"\\]|\\.)*"'
# Both match strings first, as group 1, so that nothing in a string passes for a comment or comma.
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")


def parse(text: str, comments: bool = False) -> Any:
    """Raises json.JSONDecodeError. `comments` also allows trailing commas, as editors do."""
    if comments:
        text = strict_copy(text)
    return json.loads(text.removeprefix(BOM))


def strict_copy(text: str) -> str:
    """Strict JSON with everything at the same position."""
    return _blank_out(_TRAILING_COMMA, blank_comments(text))


def blank_comments(text: str) -> str:
    return _blank_out(_COMMENT, text)


def _blank_out(pattern: re.Pattern[str], text: str) -> str:
    def keep_string_or_blank(match: re.Match[str]) -> str:
        return match[1] or re.sub(r"[^\n]", " ", match[0])

    return pattern.sub(keep_string_or_blank, text)
