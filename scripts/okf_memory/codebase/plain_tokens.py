"""Any text file as statements of words and operators, read without a parser.

Comments, punctuation and layout are left out, so a formatter's run changes nothing. Unlike
code_tokens.py, this gives the same on every machine and for every kind of file. Baselines store
digests of the result, so a change to it makes concepts suspect once their files change.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from okf_memory.codebase.formatter_noise import plain_number
from okf_memory.codebase.plain_syntax import (
    PROSE,
    PYTHON,
    SCRIPTS,
    SETTINGS,
    Syntax,
    ending_of,
    syntax_of,
    without_comments,
    without_quotes_in_patterns,
)

_WORD = r"\d\w*(?:\.\d\w*)*|\w+"
# Arrows are matched only to be dropped.
_OPERATOR = r"[-=]>|[=!<>]=+|&&|\|\||\?\?|[!<>+*/%&^~?-]"
# A formatter may change a string's quotes and escapes, and the brackets of an interpolation.
_MARK_IN_STRING = r"""[^\w\s"'`\\(){}]"""
_REPORTING = re.compile(r"(?i)raise|throw|panic|err|exception|warn|log(?!i)|print|echo|puts|assert")
_FIRST_TOKENS = 8
_HEADERS = {
    *("async", "case", "class", "def", "elif", "else", "except", "finally", "for", "if", "try"),
    *("while", "with"),
}
_DECLARING = {"auto", "const", "for", "foreach", "let", "mut", "val", "var"}
_VALUE_WORDS = {"true", "false", "null", "nil", "none", "not", "and", "or", "yes", "no"}
# A line goes on after one of these, or before one of those.
_OPEN_ENDS = {*"([,=.?:+<|\\", "&&", "||", "??", "=>", "->"}
_CONTINUATION = re.compile(r"\s*(?:[.?:+)\]{|>=]|&&|->|(?:else|as|where|extends)\b)")
# What follows a comma that ends one setting and starts the next: `b: 2` or `"b" = 2`.
_NEXT_SETTING = re.compile(r"""\s*["']?[\w-]+["']?\s*[:=](?![:=])""")
_COLON = re.compile(r"\s*:(?!:)")
# Formatters sort imports, and the names within one.
_IMPORT = re.compile(
    r"import |from [\w.]+ import|(?:pub(?:\(\w+\))? +)?(?:use [\w{]|(?:mod|using) [\w. ]+;)"
)
_SENTENCE_END = r"[.!?]\s|\n[ \t]*\n|\n[ \t>]*(?:[-*+]|\d+[.)])\s"


# A value is a number, a boolean, an operator or part of a string. A message is part of a sentence
# that is raised, logged or printed, and a hint part of a type hint in a Python function.
Role = Literal["name", "value", "message", "hint"]


class PlainToken(NamedTuple):
    text: str
    role: Role


class Statement(NamedTuple):
    nesting: tuple[int, int]  # open brackets, then indentation
    tokens: list[PlainToken]
    local: str = ""  # the local variable that it assigns to


@lru_cache(maxsize=16)
def statements_of(path: str, text: str) -> list[Statement]:
    """The statements in the `text` of the file at `path`. Imported names come first, sorted."""
    ending = ending_of(path)
    text = without_comments(path, text)
    if ending in PROSE.split():
        return _sentences(text)
    if ending in (".css", ".scss", ".less"):
        text = text.lower()
    if ending in SCRIPTS.split():
        text = without_quotes_in_patterns(text)
    return _StatementReader(syntax_of(path), text).read()


def _sentences(prose: str) -> list[Statement]:
    sentences = []
    for sentence in re.split(_SENTENCE_END, f"\n{prose}"):
        words = [word.strip("_") for word in re.findall(_WORD, sentence)]
        sentences.append(Statement((0, 0), [_token(word) for word in words if word]))
    return sentences


def _token(text: str, role: Role = "name") -> PlainToken:
    is_word = text[0].isalpha() or text[0] == "_"
    if role == "name" and (not is_word or text.lower() in _VALUE_WORDS):
        return PlainToken(text, "value")
    return PlainToken(text, role)


def _respell(word: str) -> str:
    """One spelling for 0XFF and 0xff, for 1.50 and 1.5, and for 1_000 and 1000."""
    if not word[0].isdigit():
        return word
    return plain_number(word).removesuffix(".0")


class _StatementReader:
    """Goes through a text once, and ends a statement wherever a formatter would keep an end."""

    def __init__(self, syntax: Syntax, text: str) -> None:
        self._syntax = syntax
        self._text = text
        self._statements: list[Statement] = []
        self._imported: list[PlainToken] = []
        self._tokens: list[PlainToken] = []  # of the statement under way
        self._brackets: list[str] = []  # those that are open
        self._open_blocks: list[Statement] = []  # their headers, in Python
        self._indentation = 0
        self._nesting = (0, 0)
        self._local = ""
        self._is_import = False
        self._is_past_key = False
        self._annotation_depth: int | None = None  # the open brackets where a type hint began
        self._last = ""  # the last piece that is neither a comment nor a line end

    def read(self) -> list[Statement]:
        pieces = (
            rf"(?P<string>{self._syntax.string})|(?P<line>\n\s*)"
            rf"|(?P<token>{_WORD}|{_OPERATOR})|(?P<mark>\S)"
        )
        for match in re.finditer(pieces, self._text, re.DOTALL):
            if match.lastgroup == "line":
                self._read_line_end(match)
                continue
            has_begun = self._syntax is PYTHON and self._last in ("(", "[")
            if not (self._tokens or self._is_import or has_begun):
                self._nesting = (len(self._brackets), self._indentation)
                self._is_import = bool(_IMPORT.match(self._text, match.start()))
            if match.lastgroup == "string":
                self._read_string(match)
            elif match.lastgroup == "mark":
                self._read_mark(match)
            elif match[0] == "->":
                self._start_annotation()
            elif match[0] != "=>":
                if match[0] == "in":
                    self._note_local()
                self._tokens.append(_token(_respell(match[0]), self._role()))
            self._last = match[0]
        self._end_statement()
        imports = [Statement((0, 0), [token]) for token in sorted(set(self._imported))]
        return imports + self._statements

    def _role(self) -> Role:
        if self._annotation_depth is not None:
            return "hint"
        if self._is_past_key:
            return "value"
        return "name"

    def _read_line_end(self, match: re.Match[str]) -> None:
        self._indentation = len(match[0].rpartition("\n")[2])
        if self._syntax is PYTHON:
            goes_on = bool(self._brackets) or self._last == "\\"
        elif self._syntax is SETTINGS:
            goes_on = self._last in ("\\", ",", "[") or self._is_in("[")
        else:
            goes_on = self._last in _OPEN_ENDS or self._is_in("([") or self._is_in_import_list()
            goes_on = goes_on or bool(_CONTINUATION.match(self._text, match.end()))
        if not goes_on:
            self._end_statement()

    def _is_in(self, openers: str) -> bool:
        return bool(self._brackets) and self._brackets[-1] in openers

    def _is_in_import_list(self) -> bool:
        return self._is_import and len(self._brackets) > self._nesting[0]

    def _read_string(self, match: re.Match[str]) -> None:
        is_alone = not self._tokens and not self._brackets
        if (self._syntax is PYTHON and is_alone) or self._annotation_depth is not None:
            return  # a docstring or a type hint
        content = match[0].lstrip("rRuUbBfF#")
        role: Role = "value"
        ends_header = self._syntax is PYTHON and not self._brackets
        if _COLON.match(self._text, match.end()) and not ends_header:
            role = "name"
        elif " " in content and self._is_in_report():
            role = "message"
        marks = _OPERATOR
        # Prettier unquotes keys, and lays out code within a string. ruff joins strings.
        if self._syntax is PYTHON or not re.search(r"""[\s{]|^["']\$\w*["']$""", content):
            marks = _MARK_IN_STRING
        for text in re.findall(f"{_WORD}|{marks}", content):
            if text not in ("->", "=>"):
                self._tokens.append(_token(text, role))

    def _read_mark(self, match: re.Match[str]) -> None:
        mark = match[0]
        if self._annotation_depth == len(self._brackets) and mark in ",=):":
            self._annotation_depth = None
        elif mark == ":" and len(self._brackets) == 1:
            self._start_annotation()
        elif mark == ":" and self._is_after_variable_in_function():
            self._annotation_depth = 0
        if mark == "=":
            self._note_local()
        # Prettier may start a union with a bar.
        if mark == "|" and self._syntax.endings != SCRIPTS:
            self._tokens.append(_token(mark, self._role()))
        is_block = mark in "{}" and self._syntax is not PYTHON and not self._is_import
        is_before_setting = mark == "," and _NEXT_SETTING.match(self._text, match.end())
        if self._is_in_signature():
            is_before_setting = False
        if is_block or is_before_setting or mark == ";":
            self._end_statement()
        elif mark == ":" and self._is_after_python_header(match):
            self._end_statement()
            self._indentation += 1  # in case the block is on the same line
        if mark in "([{":
            self._brackets.append(mark)
        elif mark in ")]}" and self._brackets:
            self._brackets.pop()
        elif mark in ":=" and self._syntax is SETTINGS:
            self._is_past_key = True

    def _note_local(self) -> None:
        """Take the statement so far for a local variable, if it is like `const name` in a block."""
        words = [token.text for token in self._tokens[:_FIRST_TOKENS] if token.role != "hint"]
        names = [word for word in words if word not in _DECLARING]
        is_nested = any(self._nesting) and self._syntax is not SETTINGS
        if is_nested and len(names) == 1 and names[0][0].islower():
            self._local = names[0]

    def _is_after_python_header(self, colon: re.Match[str]) -> bool:
        if self._syntax is not PYTHON or self._brackets or not self._tokens:
            return False
        return self._tokens[0].text in _HEADERS and not self._text.startswith("=", colon.end())

    def _is_after_variable_in_function(self) -> bool:
        """A hint on the field of a class is another matter: it may be enforced."""
        names = [token.text for token in self._tokens[:3] if token.text != "self"]
        if self._brackets or len(names) != 1 or names[0] in _HEADERS:
            return False
        around = [block for block in self._open_blocks if block.nesting < self._nesting]
        return any(block.tokens[0].text in ("def", "async") for block in around)

    def _is_in_report(self) -> bool:
        """Whether the statement raises, logs or prints."""
        return any(_REPORTING.search(token.text) for token in self._tokens[:_FIRST_TOKENS])

    def _is_in_signature(self) -> bool:
        return self._syntax is PYTHON and any(token.text == "def" for token in self._tokens[:2])

    def _start_annotation(self) -> None:
        """Python's type hints do nothing, and are often respelt."""
        if self._is_in_signature() and self._annotation_depth is None:
            self._annotation_depth = len(self._brackets)

    def _end_python_blocks(self) -> None:
        """Indentation means something here, so each block that closes gets an `end`."""
        while self._open_blocks and self._open_blocks[-1].nesting >= self._nesting:
            self._statements.append(Statement(self._open_blocks.pop().nesting, [_token("end")]))
        if self._tokens[0].text in _HEADERS:
            self._open_blocks.append(Statement(self._nesting, self._tokens))

    def _end_statement(self) -> None:
        if self._is_import:
            self._imported += self._tokens
        elif self._tokens:
            if self._syntax is PYTHON and self._nesting[0] == 0:
                self._end_python_blocks()
            self._statements.append(Statement(self._nesting, self._tokens, self._local))
        self._tokens = []
        self._local = ""
        self._is_import = False
        self._is_past_key = False
        self._annotation_depth = None
