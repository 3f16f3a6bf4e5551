"""A concept's body as HTML that can run nothing and load nothing."""

import re
from collections.abc import Callable, Sequence
from html import escape
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.links import Link, find_links
from okf_memory.format.text import apply_edits

# The address of the concept that a link leads to.
Resolver = Callable[[Link], str | None]

_BRACKETED = re.compile(r"\[\[[^\[\]\n]+\]\]|\[\^[^\[\]\s]+\]")


class BodyRenderer:
    """Markup in the text is shown as text, an image as a link, and only web links lead out."""

    def __init__(self) -> None:
        self._markdown = MarkdownIt("commonmark", {"html": False})
        self._markdown.enable(["table", "strikethrough"])
        self._markdown.inline.ruler.before("link", "bracketed", _bracketed)
        for name, rule in _RULES.items():
            self._markdown.add_render_rule(name, rule)

    def render(self, body: str, address: str, resolve: Resolver) -> str:
        if "]:" in body:
            # CommonMark has no footnotes, and would take one for a link's definition.
            notes = re.finditer(r"(?m)^(\[\^[^\[\]\s]+\]):", without_code_blocks(body))
            body = apply_edits(body, [(*note.span(), f"+ {note[1]}") for note in notes])
        return str(self._markdown.render(body, {"address": address, "resolve": resolve}))


def _bracketed(state: StateInline, silent: bool) -> bool:
    match = _BRACKETED.match(state.src, state.pos, state.posMax)
    # A silent call measures a link's text, where brackets are only brackets.
    if silent or not match or state.linkLevel or state.src.startswith("(", match.end()):
        return False
    state.push("wiki" if match[0].startswith("[[") else "note", "", 0).content = match[0]
    state.pos = match.end()
    return True


def _anchor(link: Link, env: dict[str, Any]) -> str:
    if re.match(r"(?i)https?://|mailto:", link.href):
        return f'<a href="{escape(link.href)}" target="_blank" rel="noopener noreferrer">'
    path, mark, heading = link.href.partition("#")
    if address := env["resolve"](link) if path else env["address"]:
        return f'<a href="#/{escape(quote(address, safe="/:@") + mark + heading)}">'
    return f'<a class="elsewhere" title="Not in this page: {escape(link.href)}">'


def _link_open(_: object, tokens: Sequence[Token], at: int, __: object, env: Any) -> str:
    return _anchor(Link(str(tokens[at].attrs["href"]), "markdown", "", 0), env)


def _image(_: object, tokens: Sequence[Token], at: int, __: object, env: Any) -> str:
    label = f"[image: {escape(tokens[at].content or str(tokens[at].attrs['src']))}]"
    if tokens[at].level:  # it may be inside a link, and links do not nest
        return label
    return f"{_anchor(Link(str(tokens[at].attrs['src']), 'markdown', '', 0), env)}{label}</a>"


def _wiki(_: object, tokens: Sequence[Token], at: int, __: object, env: Any) -> str:
    text = tokens[at].content
    if not (spans := find_links(text)):
        return escape(text)
    link = spans[0].link
    relation = f"<code>{escape(link.relation)}</code> " if link.relation else ""
    return f"{relation}{_anchor(link, env)}{escape(text[2:-2].partition('|')[2] or link.href)}</a>"


def _note(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    return f"<sup>[{escape(tokens[at].content[2:-1])}]</sup>"


def _cell(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    """A class for the alignment, as the page allows no inline style."""
    side = str(tokens[at].attrs.get("style", "")).partition(":")[2]
    return f'<{tokens[at].tag} class="{side}">' if side else f"<{tokens[at].tag}>"


_RULES: dict[str, Callable[..., str]] = {
    "link_open": _link_open,
    "image": _image,
    "wiki": _wiki,
    "note": _note,
    "th_open": _cell,
    "td_open": _cell,
}
