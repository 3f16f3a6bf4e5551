"""A quicker rule for markdown-it, which takes in one step all the text that cannot be markup.

Its own rule stops at every hyphen, colon and bracket, and tries each other rule there.
"""

import re

from markdown_it.rules_inline import StateInline

# Anything but the signs that our rules act on. "!" needs a "[", and "_" within a word is a letter.
_PLAIN = r"[^\n\\`~*_\[\]!<&]++|!(?!\[)|(?<=[^\W_])_++(?=[^\W_])"
_TEXT = re.compile(f"(?>{_PLAIN})++")
# Such as "see [1]", which is no link unless "(" follows it or the body defines it.
_TEXT_WITH_BRACKETS = re.compile(rf"(?>{_PLAIN}|\[(?!\^)(?>{_PLAIN})*+\](?!\())++")


def parse_plain_text(state: StateInline, silent: bool) -> bool:
    """Take the text at the present position, and return whether there was any."""
    pattern = _TEXT_WITH_BRACKETS
    # A silent call measures a link's text, and counts the brackets in it.
    if silent or "references" in state.env:
        pattern = _TEXT
    match = pattern.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True
