"""A Markdown file as the passages that the rules read."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from okf_memory.format.text import one_line
from okf_memory.secrets.redaction import redact

if TYPE_CHECKING:
    from markdown_it.token import Token

PassageKind = Literal["paragraph", "item", "heading", "cell", "shell"]

CODE_SPAN = r"`[^`]*`"
# The languages of code blocks whose lines are commands. A block that names none counts too.
_SHELLS = ("", "bash", "sh", "shell", "zsh", "console", "powershell")
# The gap after a sentence, but not after "e.g." or "i.e.". Chinese and Japanese leave no space.
_SENTENCE_END = r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+|(?<=[。！？])"
_SNIPPET_CHARACTERS = 100


class Passage(NamedTuple):
    """A paragraph, list item, heading or table cell; or one line of a shell code block."""

    kind: PassageKind
    line: int
    source: str  # as written
    text: str  # without markup, but for the backticks around code
    code: list[str]  # the code spans, or the whole of a shell line
    links: list[str]  # the targets of links and images
    column: str = ""  # a table cell's header
    prose: str = ""  # without code and links
    context: str = ""  # the heading above it, and the paragraph that introduces its list or block

    def line_of(self, fragment: str) -> int:
        """The line on which `fragment` first stands, or else the passage's first."""
        offset = max(self.source.find(fragment), 0)
        return self.line + self.source.count("\n", 0, offset)

    def sentences(self) -> list[str]:
        return [sentence for sentence in re.split(_SENTENCE_END, self.text) if sentence]

    def sentence_with(self, fragment: str) -> str:
        """The first sentence that holds `fragment`, or else the whole text."""
        for sentence in self.sentences():
            if fragment in sentence:
                return sentence
        return self.text


def read_passages(text: str) -> list[Passage]:
    """The passages of a Markdown text, in order."""
    from markdown_it import MarkdownIt  # slow to load, and only the lint needs it

    tokens = MarkdownIt().enable("table").parse(text)
    passages: list[Passage] = []
    # Of the table being read:
    headers: list[str] = []
    body_cell_count = 0
    for position, token in enumerate(tokens):
        if token.type == "fence" and token.info.strip() in _SHELLS:
            passages += _shell_passages(token)
        elif token.type == "table_open":
            headers = []
            body_cell_count = 0
        elif token.type == "inline":
            # An inline token is the content of the block that the token before it opened.
            opener = tokens[position - 1]
            passage = _inline_passage(token, _kind_of(opener, tokens[position - 2]))
            if opener.type == "th_open":
                headers.append(passage.text)
            elif opener.type == "td_open":
                passage = passage._replace(column=headers[body_cell_count % len(headers)])
                body_cell_count += 1
            passages.append(passage)
    return list(_with_contexts(passages))


def snippet_of(text: str) -> str:
    """The start of `text`, to quote in a finding."""
    return one_line(redact(text), _SNIPPET_CHARACTERS)


def _with_contexts(passages: list[Passage]) -> Iterator[Passage]:
    heading = ""
    introduction = ""
    for passage in passages:
        if passage.kind == "heading":
            heading = passage.text
        if passage.kind in ("heading", "paragraph"):
            introduction = ""
        yield passage._replace(context=f"{heading}\n{introduction}")
        if passage.kind == "paragraph" and passage.text.endswith((":", "：")):
            introduction = passage.sentences()[-1]


def _kind_of(opener: "Token", token_before: "Token") -> PassageKind:
    """The kind of passage that `opener` starts. A list item's first paragraph is the item."""
    if opener.type == "heading_open":
        return "heading"
    if opener.type in ("td_open", "th_open"):
        return "cell"
    if token_before.type == "list_item_open":
        return "item"
    return "paragraph"


def _shell_passages(fence: "Token") -> Iterator[Passage]:
    for line, command in enumerate(fence.content.split("\n"), _first_line_of(fence) + 1):
        if command.strip():
            yield Passage("shell", line, source=command, text=command, code=[command], links=[])


def _inline_passage(inline: "Token", kind: PassageKind) -> Passage:
    text = ""
    code = []
    links = []
    prose = ""
    is_in_link = False
    for child in inline.children or []:
        if child.type == "text" and not is_in_link:
            prose += child.content
        else:
            prose += " "
        if child.type in ("link_open", "link_close"):
            is_in_link = child.type == "link_open"
        if child.type == "code_inline":
            code.append(child.content)
            text += f"`{child.content}`"
        elif child.type == "link_open":
            links.append(str(child.attrs["href"]))
        elif child.type == "image":
            links.append(str(child.attrs["src"]))
        elif child.type in ("softbreak", "hardbreak"):
            text += " "
        elif child.type != "html_inline":
            text += child.content
    return Passage(kind, _first_line_of(inline), inline.content, text, code, links, prose=prose)


def _first_line_of(token: "Token") -> int:
    if not token.map:
        return 1
    start, _end = token.map  # counted from 0
    return start + 1
