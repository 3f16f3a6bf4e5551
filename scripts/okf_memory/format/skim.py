"""Telling from a glance at a file that it is no rule, at a twentieth of the cost of parsing it."""

import re

from okf_memory.format.concept import CONSTRAINTS_FOLDER
from okf_memory.format.frontmatter_block import split_frontmatter
from okf_memory.format.parse import SALVAGE_LENGTH, decode_file, is_not_text
from okf_memory.format.slips import may_spell_rule

# With a line like this, the frontmatter gives a field even if it is broken.
_PLAIN_KEY = r"(?m)^[a-z]+: "
_ESCAPE = r'\\[^"]'
# An actor such as `human:ana`, but not words such as "human feedback".
_PERSON = r"human(?![ -]?[a-z])"
# A ref that YAML and our mending of slips both leave as it is.
_BARE_REF = r"[A-Za-z_.][\w./*#-]*+"
_QUOTED_REF = r"[\w./*#!?@-]++"
_REF = rf"""(?:{_BARE_REF}|"{_QUOTED_REF}"|'{_QUOTED_REF}')"""
# `code_refs` with a list of those, on one line or one to a line, and then the next key or the end.
_PLAIN_REFS = re.compile(
    rf"code_refs:(?P<list> \[ ?{_REF}(?>, ?{_REF})*+ ?\]"
    rf"|(?P<dash>\r?\n *- ){_REF}(?>(?P=dash){_REF})*+)"
    r"(?=\r?\n[a-z][a-z_-]*:\s|\s*\Z)"
)


def skim_refs(path: str, data: bytes) -> list[str] | None:
    """The refs of a file that a hook needs only for the files that they name. Otherwise None.

    Parsing it would give no concept, or a context concept that names no person and no other ref.
    """
    if path.startswith(CONSTRAINTS_FOLDER) or not path.endswith(".md"):
        return None
    text, problem = decode_file(data)
    if problem or "<<<<<<<" in text:
        return None
    head, _ = split_frontmatter(text)
    if head is None:
        head = text[:SALVAGE_LENGTH]  # Stray frontmatter may be anywhere in this.
        is_certainly_text = False
    else:
        is_certainly_text = bool(re.search(_PLAIN_KEY, head[:SALVAGE_LENGTH]))
    if not is_certainly_text and is_not_text(text[:SALVAGE_LENGTH], None):
        return None
    # An escape in quotes can spell anything.
    if '"' in head and re.search(_ESCAPE, head):
        return None
    refs = []
    if is_certainly_text and (match := _PLAIN_REFS.search(head)):
        refs = [ref.strip("\"'") for ref in re.findall(_REF, match["list"])]
        head = head[: match.start()] + head[match.end() :]
    if re.search(_PERSON, head.lower()) or may_spell_rule(head):
        return None
    return refs
