"""A Markdown file as the passages that the rules read."""

import re
from typing import NamedTuple

_SHELLS = ("", "bash", "sh", "shell", "zsh", "console", "powershell")
_SENTENCE_END = r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+|(?<=[。！？])"


class Passage(NamedTuple):
    """A paragraph, list item, heading or table cell; or one line of a shell code block."""

    kind: str  # "paragraph", "item", "heading", "cell" or "shell"
    line: int
    source: str
    text: str  # without markup, but for the backticks around code
    code: list[str]
    links: list[str]
    column: str = ""  # a table cell's header

    def line_of(self, fragment: str) -> int:
        return self.line + self.source.count("\n", 0, max(self.source.find(fragment), 0))

    def sentences(self) -> list[str]:
        return [sentence for sentence in re.split(_SENTENCE_END, self.text) if sentence]

    def sentence_with(self, fragment: str) -> str:
        return next((each for each in self.sentences() if fragment in each), self.text)


def read_passages(text: str) -> list[Passage]:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().enable("table").parse(text)
    passages: list[Passage] = []
    headers: list[str] = []
    cells = 0
    for position, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 1
        if token.type == "fence" and token.info.strip() in _SHELLS:
            for number, command in enumerate(token.content.split("\n"), line + 1):
                if command.strip():
                    passages.append(Passage("shell", number, command, command, [command], []))
        elif token.type == "table_open":
            headers, cells = [], 0
        elif token.type == "inline":
            kind = {"heading_open": "heading", "td_open": "cell", "th_open": "cell"}.get(
                tokens[position - 1].type, "paragraph"
            )
            if kind == "paragraph" and tokens[position - 2].type == "list_item_open":
                kind = "item"
            words, code, links = "", [], []
            for child in token.children or []:
                if child.type == "code_inline":
                    code.append(child.content)
                    words += f"`{child.content}`"
                elif child.type in ("link_open", "image"):
                    links.append(str(child.attrGet("href") or child.attrGet("src") or ""))
                elif child.type != "html_inline":
                    words += " " if child.type.endswith("break") else child.content
            column = ""
            if tokens[position - 1].type == "th_open":
                headers.append(words)
            elif kind == "cell":
                column, cells = headers[cells % len(headers)], cells + 1
            passages.append(Passage(kind, line, token.content, words, code, links, column))
    return passages
