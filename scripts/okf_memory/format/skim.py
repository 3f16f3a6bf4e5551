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


def may_be_rule(path: str, data: bytes) -> bool:
    """False only for a file that a hook can do without.

    Parsing it would give a context concept with no refs that names no person, or no concept.
    """
    if path.startswith(CONSTRAINTS_FOLDER) or not path.endswith(".md"):
        return True
    text, problem = decode_file(data)
    if problem or "<<<<<<<" in text:
        return True
    head, _ = split_frontmatter(text)
    if head is None:
        head = text[:SALVAGE_LENGTH]  # Stray frontmatter may be anywhere in this.
        is_certainly_text = False
    else:
        is_certainly_text = bool(re.search(_PLAIN_KEY, head[:SALVAGE_LENGTH]))
    if not is_certainly_text and is_not_text(text[:SALVAGE_LENGTH], None):
        return True
    # An escape in quotes can spell anything.
    if '"' in head and re.search(_ESCAPE, head):
        return True
    return bool(re.search(_PERSON, head.lower())) or may_spell_rule(head)
