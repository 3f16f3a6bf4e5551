"""A concept's body as HTML that can run nothing and load nothing."""

import re
from collections.abc import Callable, Collection, Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import Link
from okf_memory.format.links import find_links
from okf_memory.format.text import apply_edits
from okf_memory.viewer.plain_text import parse_plain_text

# Gives the address of the concept or folder that a link leads to, if it leads to one.
Resolver = Callable[[Link], str | None]

# "[[decisions/ledger]]" or "[^1]"
_WIKILINK_OR_FOOTNOTE = re.compile(r"\[\[[^\[\]\n]+\]\]|\[\^[^\[\]\s]+\]")
# "[^1]:" at the start of a line
_FOOTNOTE_DEFINITION = r"(?m)^(?P<mark>\[\^[^\[\]\s]+\]):"
# "[ ] " or "[x] " at the start of a list's item
_TASK_BOX = re.compile(r"\[(?P<tick>[ xX])\](?:\s+|$)")
_WEB_OR_MAIL_ADDRESS = r"(?i)https?://|mailto:"


class _LinkContext(NamedTuple):
    """What is needed to tell where a body's links lead."""

    own_address: str
    resolve: Resolver
    dead_hrefs: set[str]  # without percent-encoding


class BodyRenderer:
    """Renders Markdown. HTML is shown as text, an image as a link, and only web links lead out."""

    def __init__(self) -> None:
        self._markdown = MarkdownIt("commonmark", {"html": False}, renderer_cls=_InertRenderer)
        self._markdown.enable(["table", "strikethrough"])
        self._markdown.inline.ruler.at("text", parse_plain_text)
        self._markdown.inline.ruler.before("link", "bracketed", _parse_wikilink_or_footnote)
        self._markdown.core.ruler.before("inline", "task_boxes", _take_task_boxes)

    def render(
        self, body: str, address: str, resolve: Resolver, dead_hrefs: Collection[str] = ()
    ) -> str:
        """The HTML for the body of the concept at `address`. Links to `dead_hrefs` are marked."""
        env = {"link_context": _LinkContext(address, resolve, set(map(unquote, dead_hrefs)))}
        return str(self._markdown.render(_footnotes_as_list_items(body), env))


def _footnotes_as_list_items(body: str) -> str:
    """The body with each "[^1]: text" turned into "+ [^1] text".

    CommonMark has no footnotes, and would take one for a link's definition.
    """
    if "]:" not in body:
        return body
    definitions = re.finditer(_FOOTNOTE_DEFINITION, without_code_blocks(body))
    edits = [(match.start(), match.end(), f"+ {match['mark']}") for match in definitions]
    return apply_edits(body, edits)


def _parse_wikilink_or_footnote(state: StateInline, silent: bool) -> bool:
    """An inline rule for markdown-it. Returns whether it made a token at the present position."""
    # A silent call measures a link's text, where brackets are only brackets.
    if silent or state.linkLevel:
        return False
    match = _WIKILINK_OR_FOOTNOTE.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if state.src.startswith("(", match.end()):
        return False  # the text of an ordinary link, as in "[^1](notes.md)"
    text = match.group()
    token_type = "wikilink" if text.startswith("[[") else "footnote_mark"
    token = state.push(token_type, tag="", nesting=0)
    token.content = text
    state.pos = match.end()
    return True


def _take_task_boxes(state: StateCore) -> None:
    """A core rule for markdown-it. Moves a leading "[x]" from an item's text to the item."""
    tokens = state.tokens
    for position, item in enumerate(tokens):
        if item.type != "list_item_open" or tokens[position + 1].type != "paragraph_open":
            continue
        text = tokens[position + 2]
        if box := _TASK_BOX.match(text.content):
            item.meta["is_done"] = box["tick"] != " "
            text.content = text.content[box.end() :]


class _InertRenderer(RendererHTML):
    """Our HTML for some tokens. markdown-it calls the method that is named after a token's type."""

    def link_open(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        href = str(tokens[idx].attrs["href"])
        return _opening_anchor(_markdown_link(href), env["link_context"])

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        source = str(token.attrs["src"])
        label = f"[image: {escape(token.content or source)}]"
        if token.level:  # it may be inside a link, and links do not nest
            return label
        anchor = _opening_anchor(_markdown_link(source), env["link_context"])
        return f"{anchor}{label}</a>"

    def wikilink(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        """[[id]], [[id|label]], [[relation:id]], [[id#heading]] or [[#heading]]."""
        text = tokens[idx].content
        target, _, label = text.removeprefix("[[").removesuffix("]]").partition("|")
        _, hash_sign, heading = target.partition("#")
        if spans := find_links(text):
            link = spans[0].link
        elif target.startswith("#"):
            link = _markdown_link("")
        else:
            return escape(text)
        anchor = _opening_anchor(link, env["link_context"], quote(heading))
        html = f"{anchor}{escape(label or link.href + hash_sign + heading)}</a>"
        if link.relation:
            return f"<code>{escape(link.relation)}</code> {html}"
        return html

    def footnote_mark(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        name = tokens[idx].content.removeprefix("[^").removesuffix("]")
        return f"<sup>[{escape(name)}]</sup>"

    def list_item_open(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        meta = tokens[idx].meta
        if "is_done" not in meta:
            return self.renderToken(tokens, idx, options, env)
        if meta["is_done"]:
            return '<li class="task"><input type="checkbox" disabled checked aria-label="Done">'
        return '<li class="task"><input type="checkbox" disabled aria-label="Done">'

    def th_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return _opening_cell(tokens[idx])

    def td_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return _opening_cell(tokens[idx])


def _markdown_link(href: str) -> Link:
    return Link(href=href, kind="markdown", relation="", line=0)


def _opening_anchor(link: Link, context: _LinkContext, heading: str = "") -> str:
    """The <a> tag for a link: to the web, to a place in this page, or else to nowhere."""
    if re.match(_WEB_OR_MAIL_ADDRESS, link.href):
        return f'<a href="{escape(link.href)}" target="_blank" rel="noopener noreferrer">'
    path, _, fragment = link.href.partition("#")
    address = context.resolve(link) if path else context.own_address
    if not address and unquote(link.href.strip()) in context.dead_hrefs:
        return f'<a class="dead" title="Dead link: {escape(link.href)}">'
    if not address:
        return f'<a class="elsewhere" title="Not in this page: {escape(link.href)}">'
    deep_link = quote(address, safe="/:@")
    if heading or fragment:
        deep_link += f"#{heading or fragment}"
    return f'<a href="#/{escape(deep_link)}">'


def _opening_cell(token: Token) -> str:
    """The tag for a table's cell. Its alignment is a class, as the page allows no inline style."""
    style = str(token.attrs.get("style", ""))
    if alignment := style.removeprefix("text-align:"):
        return f'<{token.tag} class="{alignment}">'
    return f"<{token.tag}>"
