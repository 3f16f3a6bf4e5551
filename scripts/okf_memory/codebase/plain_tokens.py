"""Any text file as statements of words and operators, read without a parser.

Comments, punctuation and layout are left out, so a formatter's run changes nothing. Unlike
code_tokens.py, this gives the same on every machine and for every kind of file. Baselines store
digests of the result, so a change to it needs a new scheme in freshness/word_traces.py.
"""

import os
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_SCRIPTS = ".js .jsx .cjs .mjs .ts .tsx .cts .mts .vue .svelte"
_LIKE_C = (
    ".c .cc .cpp .cxx .h .hh .hpp .hxx .m .mm .cs .java .kt .kts .scala .groovy .gradle .swift "
    ".dart .zig .proto .json .jsonc .json5 .mod"
)
_PROSE = ".md .mdx .markdown .rst .adoc"

_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HASH = r"(?<!\S)#[^\n]*"
_MARKUP = r"<!--.*?(?:-->|\Z)"
_NOTHING = r"(?!)"
# An escaped quote opens no string, or a line full of them would be read once for each.
_QUOTED = r"""(?<!\\)(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_TRIPLE_QUOTED = r""""{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}"""
# A slash starts a regular expression only where it cannot divide.
_REGULAR_EXPRESSION = (
    r"(?:[=(,:!&|?]|=>|\breturn)\s*+/(?![/*>])(?:\\.|\[[^]\n]{0,200}+]|[^/\n\\[]){1,500}+/"
)
_RUST_STRING = r"""r(?P<fence>#*)".*?(?:"(?P=fence)|\Z)|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)\'"""


class _Syntax(NamedTuple):
    endings: str
    comment: str
    string: str


_PYTHON = _Syntax(".py .pyi", r"#[^\n]*", f"[rRuUbBfF]{{0,2}}(?:{_TRIPLE_QUOTED}|{_QUOTED})")
_SETTINGS = _Syntax(
    "", f"{_HASH}|(?m:^;[^\\n]*|^---$)", _QUOTED
)  # shell, YAML, TOML and any other file
_SYNTAXES = (
    _PYTHON,
    _Syntax(_SCRIPTS, f"{_SLASHES}|{_MARKUP}", rf"{_QUOTED}|`(?:[^`\\]|\\.)*+`?"),
    _Syntax(_LIKE_C, _SLASHES, f"{_TRIPLE_QUOTED}|{_QUOTED}"),
    _Syntax(".go", _SLASHES, f"{_QUOTED}|`[^`]*`"),
    _Syntax(".rs", _SLASHES, _RUST_STRING),
    _Syntax(".php .tf .hcl", rf"{_SLASHES}|#(?!\[)[^\n]*", _QUOTED),
    _Syntax(".rb .rake", _HASH, _QUOTED),
    _Syntax(".css .scss .less", rf"(?<![:(])(?:{_SLASHES})", _QUOTED),
    _Syntax(".sql .lua .hs", r"--[^\n]*|/\*.*?(?:\*/|\Z)", _QUOTED),
    _Syntax(f".html .xml .svg .csproj {_PROSE}", _MARKUP, _NOTHING),
)

_WORD = r"\d\w*(?:\.\d\w*)*|\w+"
# Arrows are matched only to be dropped.
_OPERATOR = r"[-=]>|[=!<>]=+|&&|\|\||\?\?|[!<>+*/%-]"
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


class Token(NamedTuple):
    text: str
    is_value: bool  # a number, a boolean, an operator, or part of a string that is no sentence


class Statement(NamedTuple):
    nesting: tuple[int, int]  # open brackets, then indentation
    tokens: list[Token]


@lru_cache(maxsize=16)
def statements_of(path: str, text: str) -> list[Statement]:
    """The statements in the `text` of the file at `path`. Imported names come first, sorted."""
    ending = _ending_of(path)
    text = without_comments(path, text)
    if ending in _PROSE.split():
        return _sentences(text)
    if ending in (".css", ".scss", ".less"):
        text = text.lower()
    return _Reader(_syntax_of(path), text).read()


def without_comments(path: str, text: str) -> str:
    """The `text` of the file at `path`, less its comments."""
    syntax = _syntax_of(path)
    kept = syntax.string
    if syntax.endings == _SCRIPTS:
        kept += f"|{_REGULAR_EXPRESSION}"
    # Words are passed over whole, so that the end of one is not taken for a string's prefix.
    pattern = rf"(?P<kept>{kept}|\w+)|{syntax.comment}"
    text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text))
    return re.sub(pattern, r"\g<kept>", text, flags=re.DOTALL)


def _ending_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _syntax_of(path: str) -> _Syntax:
    for syntax in _SYNTAXES:
        if _ending_of(path) in syntax.endings.split():
            return syntax
    return _SETTINGS


def _sentences(prose: str) -> list[Statement]:
    sentences = []
    for sentence in re.split(_SENTENCE_END, f"\n{prose}"):
        words = [word.strip("_") for word in re.findall(_WORD, sentence)]
        sentences.append(Statement((0, 0), [_token(word) for word in words if word]))
    return sentences


def _token(text: str, *, is_value: bool = False) -> Token:
    if text[0].isdigit():
        return Token(_plain_number(text), is_value=True)
    is_word = text[0].isalpha() or text[0] == "_"
    return Token(text, is_value or not is_word or text.lower() in _VALUE_WORDS)


def _plain_number(text: str) -> str:
    """One spelling for 0XFF and 0xff, and for 1.50 and 1.5."""
    text = text.lower()
    if re.fullmatch(r"\d+\.\d+", text):
        return text.rstrip("0").removesuffix(".")
    return text


class _Reader:
    """Goes through a text once, and ends a statement wherever a formatter would keep an end."""

    def __init__(self, syntax: _Syntax, text: str) -> None:
        self._syntax = syntax
        self._text = text
        self._statements: list[Statement] = []
        self._imported: list[Token] = []
        self._tokens: list[Token] = []  # of the statement under way
        self._brackets: list[str] = []  # those that are open
        self._indentation = 0
        self._nesting = (0, 0)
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
            if not self._tokens and not self._is_import:
                self._nesting = (len(self._brackets), self._indentation)
                self._is_import = bool(_IMPORT.match(self._text, match.start()))
            if match.lastgroup == "string":
                self._read_string(match)
            elif match.lastgroup == "mark":
                self._read_mark(match)
            elif match[0] == "->":
                self._start_annotation()
            elif match[0] != "=>" and self._annotation_depth is None:
                self._tokens.append(_token(match[0], is_value=self._is_past_key))
            self._last = match[0]
        self._end_statement()
        imports = [Statement((0, 0), [token]) for token in sorted(set(self._imported))]
        return imports + self._statements

    def _read_line_end(self, match: re.Match[str]) -> None:
        self._indentation = len(match[0].rpartition("\n")[2])
        if self._syntax is _PYTHON:
            goes_on = bool(self._brackets) or self._last == "\\"
        elif self._syntax is _SETTINGS:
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
        if (self._syntax is _PYTHON and is_alone) or self._annotation_depth is not None:
            return  # a docstring or a type hint
        content = match[0].lstrip("rRuUbBfF#")
        is_key = _COLON.match(self._text, match.end())
        is_value = not is_key and " " not in content
        for text in re.findall(f"{_WORD}|{_OPERATOR}", content):
            if text not in ("->", "=>"):
                self._tokens.append(_token(text, is_value=is_value))

    def _read_mark(self, match: re.Match[str]) -> None:
        mark = match[0]
        if self._annotation_depth == len(self._brackets) and mark in ",=):":
            self._annotation_depth = None
        elif mark == ":" and len(self._brackets) == 1:
            self._start_annotation()
        is_block = mark in "{}" and self._syntax is not _PYTHON and not self._is_import
        is_before_setting = mark == "," and _NEXT_SETTING.match(self._text, match.end())
        if self._is_in_signature():
            is_before_setting = False
        if is_block or is_before_setting or mark == ";":
            self._end_statement()
        if mark in "([{":
            self._brackets.append(mark)
        elif mark in ")]}" and self._brackets:
            self._brackets.pop()
        elif mark in ":=" and self._syntax is _SETTINGS:
            self._is_past_key = True

    def _is_in_signature(self) -> bool:
        return self._syntax is _PYTHON and any(token.text == "def" for token in self._tokens[:2])

    def _start_annotation(self) -> None:
        """Python's type hints do nothing, and are often respelt."""
        if self._is_in_signature() and self._annotation_depth is None:
            self._annotation_depth = len(self._brackets)

    def _end_statement(self) -> None:
        if self._is_import:
            self._imported += self._tokens
        elif self._tokens:
            self._statements.append(Statement(self._nesting, self._tokens))
        self._tokens = []
        self._is_import = False
        self._is_past_key = False
        self._annotation_depth = None
