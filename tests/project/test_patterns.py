"""Our regular expressions mean the same in every Python that we support."""

import ast
import re
import warnings
from re import _parser

from support import ROOT


def texts_in(file):
    """Each string in a source file, with an x for what an f-string fills in."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.JoinedStr):
            yield "".join(p.value if isinstance(p, ast.Constant) else "x" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def has_risky_repeat(part):
    """Whether a parsed pattern has a possessive repeat of more than a character, not atomic."""
    if not isinstance(part, _parser.SubPattern | list | tuple):
        return False
    if isinstance(part, tuple) and part[0] is _parser.POSSESSIVE_REPEAT:
        kinds = [str(kind) for kind, _ in part[1][2]]
        if kinds not in (["LITERAL"], ["NOT_LITERAL"], ["IN"], ["ANY"], ["ATOMIC_GROUP"]):
            return True
    return any(map(has_risky_repeat, part))


def is_risky(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            return has_risky_repeat(_parser.parse(text))
    except re.error:
        return False


def test_a_group_that_repeats_possessively_is_atomic():
    """Before 3.11.5, as on Debian 12, `(?:ab|c)*+` may keep part of a failed last round."""
    assert is_risky("x((?:ab|c)*+)") and not is_risky("x((?>ab|c)*+)")
    risky = []
    for file in (ROOT / "scripts").rglob("*.py"):
        risky += [(file.name, text) for text in texts_in(file) if "+" in text and is_risky(text)]
    assert risky == []
