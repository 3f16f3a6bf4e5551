"""How comments and strings are written in each kind of file, for reading it without a parser."""

import os
import re
import unicodedata
from typing import NamedTuple

SCRIPTS = ".js .jsx .cjs .mjs .ts .tsx .cts .mts .vue .svelte"
_LIKE_C = (
    ".c .cc .cpp .cxx .h .hh .hpp .hxx .m .mm .cs .java .kt .kts .scala .groovy .gradle .swift "
    ".dart .zig .proto .json .jsonc .json5 .mod"
)
PROSE = ".md .mdx .markdown .rst .adoc"

_SLASHES = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HASH = r"(?<!\S)#[^\n]*"
_MARKUP = r"<!--.*?(?:-->|\Z)"
_NOTHING = r"(?!)"
# An escaped quote opens no string, or a line full of them would be read once for each.
_QUOTED = r"""(?<!\\)(?:"(?>[^"\\\n]|\\.)*+"|'(?>[^'\\\n]|\\.)*+')"""
_TRIPLE_QUOTED = r""""{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}"""
# A slash starts a regular expression only where it cannot divide.
_REGULAR_EXPRESSION = (
    r"(?:[=(,:!&|?]|=>|\breturn)\s*+/(?![/*>])(?>\\.|\[[^]\n]{0,200}+]|[^/\n\\[]){1,500}+/"
)
_SCRIPT_STRING = rf"{_QUOTED}|`(?>[^`\\]|\\.)*+`?"
_RUST_STRING = r"""r(?P<fence>#*)".*?(?:"(?P=fence)|\Z)|"(?>[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)\'"""


class Syntax(NamedTuple):
    endings: str
    comment: str
    string: str


PYTHON = Syntax(".py .pyi", r"#[^\n]*", f"[rRuUbBfF]{{0,2}}(?:{_TRIPLE_QUOTED}|{_QUOTED})")
SETTINGS = Syntax(
    "", f"{_HASH}|(?m:^;[^\\n]*|^---$)", _QUOTED
)  # shell, YAML, TOML and any other file
_SYNTAXES = (
    PYTHON,
    Syntax(SCRIPTS, f"(?!(?<=http:)|(?<=https:))(?:{_SLASHES})|{_MARKUP}", _SCRIPT_STRING),
    Syntax(_LIKE_C, _SLASHES, f"{_TRIPLE_QUOTED}|{_QUOTED}"),
    Syntax(".go", _SLASHES, f"{_QUOTED}|`[^`]*`"),
    Syntax(".rs", _SLASHES, _RUST_STRING),
    Syntax(".php .tf .hcl", rf"{_SLASHES}|#(?!\[)[^\n]*", _QUOTED),
    Syntax(".rb .rake", _HASH, _QUOTED),
    Syntax(".css .scss .less", rf"(?<![:(])(?:{_SLASHES})", _QUOTED),
    Syntax(".sql .lua .hs", r"--[^\n]*|/\*.*?(?:\*/|\Z)", _QUOTED),
    Syntax(f".html .xml .svg .csproj {PROSE}", _MARKUP, _NOTHING),
)


def without_comments(path: str, text: str) -> str:
    """The `text` of the file at `path`, less its comments."""
    syntax = syntax_of(path)
    kept = syntax.string
    if syntax.endings == SCRIPTS:
        kept += f"|{_REGULAR_EXPRESSION}"
    # Words are passed over whole, so that the end of one is not taken for a string's prefix.
    pattern = rf"(?P<kept>{kept}|\w+)|{syntax.comment}"
    text = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text))
    return re.sub(pattern, r"\g<kept>", text, flags=re.DOTALL)


def without_quotes_in_patterns(script: str) -> str:
    """JavaScript, less the quotes in its regular expressions, which open no string."""

    def unquote(match: re.Match[str]) -> str:
        return match["string"] or re.sub("[\"'`]", " ", match[0])

    return re.sub(f"(?P<string>{_SCRIPT_STRING})|{_REGULAR_EXPRESSION}", unquote, script)


def ending_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def syntax_of(path: str) -> Syntax:
    for syntax in _SYNTAXES:
        if ending_of(path) in syntax.endings.split():
            return syntax
    return SETTINGS
