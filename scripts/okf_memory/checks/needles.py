"""Ruling a text out by the plain words that any match must have, without a search."""

import re
import warnings
from functools import cache
from typing import Any

from okf_memory.checks.code_patterns import words_of
from okf_memory.format.checks import Check

# Each item lists words of which a match has at least one.
_Needles = list[list[str]]


def may_match(check: Check, text: str) -> bool:
    """False only if the check's pattern cannot match in `text`."""
    for choices in _needles_of(check):
        if not any(map(text.__contains__, choices)):
            return False
    return True


@cache
def _needles_of(check: Check) -> _Needles:
    if check.kind == "forbid_code":
        return [[word] for word in words_of(check.pattern)]
    try:
        with warnings.catch_warnings(action="ignore"):
            # `re` offers no public way to the parts of a pattern.
            parsed = re._parser.parse(check.pattern)  # type: ignore[attr-defined]
        if parsed.state.flags & re.IGNORECASE:
            return []
        return _needles_in(parsed)
    except (re.error, RecursionError, OverflowError):
        return []  # the search itself will say what is wrong


def _needles_in(parts: Any) -> _Needles:
    """The needles of a parsed pattern, the most telling first."""
    needles = []
    words = [""]
    for operation, argument in parts:
        if operation.name == "LITERAL":
            words[-1] += chr(argument)
            continue
        words.append("")
        if operation.name == "SUBPATTERN":
            _, added_flags, _, group = argument
            if not added_flags:
                needles += _needles_in(group)
        elif operation.name == "BRANCH":
            _, branches = argument
            of_branches = [_needles_in(branch) for branch in branches]
            if all(of_branches):
                needles.append([word for best, *_ in of_branches for word in best])
    needles += [[word] for word in words if word]
    return sorted(needles, key=lambda choices: min(map(len, choices)), reverse=True)
