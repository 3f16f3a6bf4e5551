"""Code as a list of tokens that comments, layout and a formatter's run do not change.

Baselines store hashes of these tokens, so a change to the result needs a new hash scheme.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from okf_memory.codebase.formatter_noise import Part, parts_of, plain_number, string_parts
from okf_memory.codebase.languages import Parsed

if TYPE_CHECKING:
    from ast_grep_py import SgNode

TokenKind = Literal["name", "literal", "other"]

_STRINGS = re.compile(r"(\w+_)?string(_literal|_expression)?|char(acter)?_literal")
_NUMBERS = re.compile(r"(\w+_)?(number|integer|int|float|real|floating_point|hex)(_literal)?")
_CONSTANTS = {"true", "false", "null", "nil", "none", "nullptr", "undefined"}
_WORD = re.compile(r"[@$]*[^\W\d][\w$]*[?!]?")
# gofmt and rustfmt put these in order.
_SORTED_IMPORTS = {"import_spec", "use_declaration"}
_CLOSERS = {")", "]", "}", ">", "</", "/>"}


class Token(NamedTuple):
    kind: TokenKind
    text: str  # a string has no quotes, and a number has one spelling


def node_tokens(parsed: Parsed, node: "SgNode") -> list[Token]:
    """The tokens of one node of `parsed`. Some brackets are ours: they show how code is grouped."""
    reader = _Reader(node)
    # A stack, since code can be nested more deeply than Python's calls.
    waiting: list[SgNode | Part] = [node]
    while waiting:
        item = waiting.pop()
        if isinstance(item, Part):
            reader.read_part(item)
            continue
        kind = item.kind()
        if "comment" in kind or kind == "line_continuation":
            reader.skip(item.text())
        elif _is_string(kind) and item.is_named():  # unlike the type `string`
            waiting += reversed(string_parts(item, parsed.language.name))
        elif kind in _SORTED_IMPORTS:
            reader.read_import(item.text())
        elif item.is_leaf():
            reader.read_leaf(item, kind)
        else:
            waiting += reversed(parts_of(item, kind, parsed.language.name))
    reader.finish()
    return reader.tokens


@cache
def _is_string(kind: str) -> bool:
    return bool(_STRINGS.fullmatch(kind)) and kind != "concatenated_string"


class _Reader:
    """Goes through a node's text, piece by piece.

    It keeps its own place, since grammars leave some text out of the tree.
    """

    def __init__(self, node: "SgNode") -> None:
        self.tokens: list[Token] = []
        self._text = node.text()
        self._position = 0
        self._follows_string = False
        self._imported: list[Token] = []

    def read_leaf(self, node: "SgNode", kind: str) -> None:
        text = node.text()
        self.skip(text)
        if text == ";" or not text.strip():
            return
        if not node.is_named() and text not in _CONSTANTS:
            self._add("other", text)
        elif _NUMBERS.fullmatch(kind):
            self._add("literal", plain_number(text))
        elif _WORD.fullmatch(text) and text.lower() not in _CONSTANTS:
            self._add("name", text)
        else:
            self._add("literal", text.strip())

    def read_part(self, part: Part) -> None:
        self.skip(part.source)
        if part.role == "string":
            self._add_string(part.text)
        elif part.role == "words":
            for word in part.text.split():
                self._add("literal", word)
        elif part.role != "noise":
            self._add(part.role, part.text)

    def read_import(self, text: str) -> None:
        """Imports in a row become their words, in order of spelling."""
        self.skip(text)
        code = re.sub(r"//.*", "", text)
        self._imported += [Token("name", word) for word in re.findall(r"[\w*]+", code)]

    def _add_imported(self) -> None:
        self.tokens += sorted(self._imported)
        self._imported = []

    def skip(self, text: str) -> None:
        """Go past the next `text`."""
        start = self._text.find(text, self._position)
        if start > self._position:
            self._read_gap(start)
        self._position += len(text)

    def finish(self) -> None:
        self._read_gap(len(self._text))
        self._add_imported()

    def _read_gap(self, end: int) -> None:
        gap = self._text[self._position : end]
        if text := gap.strip(" \t\n\r\f\\;"):
            self._add("literal", text)
        self._position = end

    def _add_string(self, text: str) -> None:
        """Strings side by side are one string, and a formatter may join them."""
        if self._follows_string:
            text = self.tokens.pop().text + text
        self._add("literal", text)
        self._follows_string = True

    def _add(self, kind: TokenKind, text: str) -> None:
        self._follows_string = False
        if self._imported:
            self._add_imported()
        if kind == "other" and text in _CLOSERS and self.tokens:
            last = self.tokens[-1]
            if last.kind == "other" and last.text == ",":
                self.tokens.pop()
        self.tokens.append(Token(kind, text))
