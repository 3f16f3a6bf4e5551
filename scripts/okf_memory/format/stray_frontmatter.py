"""Finding frontmatter that is not where it belongs: unfenced, or below a title or a comment."""

import re

from okf_memory.format.concept import Frontmatter
from okf_memory.format.salvage import salvage_fields
from okf_memory.format.slips import is_refs_key, is_tier_key, may_list_refs

_FENCE = r"(?:-{2,}+|[–—]++-*+|\+{3})"
# `key: value` lines, up to a fence. With no fence below them, a blank line ends them.
_FENCED_KEYS = rf"(?s)\s*+{_FENCE}\s*+(?P<keys>[\w#\"'].*?)\n[ \t]*+(?:{_FENCE}|\.{{3}})\s"
_UNFENCED_KEYS = rf"(?s)\s*+(?:{_FENCE}\s*+)?(?P<keys>[\w-]++:.*?)(?:\n--|\n```|\n[ \t\r]*\n|\Z)"
# Blank lines, comments, headings, quotes and conflict markers, which say nothing of what follows.
_ASIDES = re.compile(
    r"(?>[\ufeff\u200b]|[^\S\n]*+\n|[ \t]*+<!--(?s:.*?)-->|(?:[#>]|//|\[//\]|[<=>|]{3}).*+\n)*+"
)
# The start of a code block around the whole file, as when it is pasted from a chat.
_WRAPPER = r"\A\s*+```\w*+[ \t\r]*+\n"
# A line that can be a title, its underline or a remark. One that opens code is none.
_TITLE_LINE = re.compile(r" *+(?!```|~~~).++\n")
# A line such as "Write one like this:", below which frontmatter is only shown.
_LEADS_TO_EXAMPLE = (
    r"(?i)(?=.*:\s*\Z).*\b(?:like|as follows|e\.g|example|sample|template|form|syntax|write)\b"
)
_MOST_TITLE_LINES = 5


def find_stray_fields(text: str) -> Frontmatter:
    """The fields at the top of a file that does not open with a closed block. Empty if none."""
    text = f"{text}\n"
    fields = _fields_at_start(text)
    if "type" in fields or "governance" in fields or _is_rule(fields):
        return fields
    text = re.sub(_WRAPPER, "", text)
    for _ in range(_MOST_TITLE_LINES + 1):
        text = _ASIDES.sub("", text, count=1)
        if text.startswith(("    ", "\t")):
            break  # an indented code block
        fields = _fields_at_start(text)
        if _is_rule(fields):
            return fields
        title = _TITLE_LINE.match(text)
        if title is None or "type" in fields or re.match(_LEADS_TO_EXAMPLE, title[0]):
            break
        text = text[title.end() :]
    return {}


def _fields_at_start(text: str) -> Frontmatter:
    match = re.match(_FENCED_KEYS, text)
    if match is None or "\n```" in match["keys"]:
        match = re.match(_UNFENCED_KEYS, text)
    if match is None:
        return {}
    return salvage_fields(match["keys"])


def _is_rule(fields: Frontmatter) -> bool:
    """Whether the fields are a rule's. One key alone may be prose that has a colon."""
    has_tier = any(is_tier_key(key) and fields[key] for key in fields)
    if has_tier:
        return any(map(may_list_refs, fields))
    return "type" in fields and any(map(is_refs_key, fields))
