"""Finding an ast-grep pattern in code. This runs in the child process.

A pattern is parsed as if it were a whole file, where Go takes `fmt.Println($$$)` for a conversion
and C takes `strcpy($$$)` for a declaration. So it is tried in several places of a program, and
read as at the first in which it matches its example.
"""

import os
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from okf_memory.codebase.languages import LANGUAGES, language_of

if TYPE_CHECKING:
    from ast_grep_py import Rule, SgNode

_HERE = "…"
_IN_CLASS = "class C {\n…\n}"
_IN_METHOD = "class C { void f() {\n…;\n} }"
_IN_C = ("void f() {\n…;\n}", _HERE)
_IN_SCRIPT = (_HERE, _IN_CLASS, "x = {\n…\n}", "try {}\n…", "let x…", "<a … />")
_PLACES = {
    "c": _IN_C,
    "cpp": _IN_C,
    "csharp": (_IN_METHOD, _HERE, _IN_CLASS, "class C { void f() { try {}\n…\n} }"),
    "go": ("package p\nfunc f() {\n…\n}", _HERE),
    "java": (_IN_METHOD, _HERE, _IN_CLASS, "class C { void f() { try {}\n…\n} }"),
    "javascript": _IN_SCRIPT,
    "php": ("<?php\n…;", "<?php\n…", _HERE),
    "python": (_HERE, "try:\n  pass\n…", "f(…)", "…\ndef f(): pass"),
    "rust": (_HERE, "fn f() {\n…;\n}"),
    "tsx": _IN_SCRIPT,
    "typescript": _IN_SCRIPT,
}
_EITHER_QUOTE = ("javascript", "php", "python", "ruby", "tsx", "typescript")
_METAVARIABLE = r"\$+[A-Z_][A-Z_0-9]*|\$\$\$"
_RECEIVER = r"\$([A-Z_][A-Z_0-9]*)(?:[?&]?\.|->)"
# Patterns work in more languages than those in which definitions are found.
_FURTHER_LANGUAGES = {
    ".css": "css",
    ".dart": "dart",
    ".ex": "elixir",
    ".exs": "elixir",
    ".hs": "haskell",
    ".lua": "lua",
    ".scala": "scala",
    ".sh": "bash",
    ".sol": "solidity",
}
ALL_LANGUAGES = (*(language.name for language in LANGUAGES), *_FURTHER_LANGUAGES.values())
# Pages whose script elements are code.
_PAGE_ENDINGS = (".vue", ".svelte", ".astro")
_SCRIPT = r"(?s)<script\b[^<>]*>(.*?)(?:</script>|\Z)|\A---\n(.*?)\n---"


def language_name(path: str) -> str:
    """What ast-grep calls the language of a file. Empty if we do not parse it."""
    if path.lower().endswith(_PAGE_ENDINGS):
        return "typescript"
    if language := language_of(path):
        return language.name
    _, ending = os.path.splitext(path.lower())
    return _FURTHER_LANGUAGES.get(ending, "")


@cache
def words_of(pattern: str) -> list[str]:
    """The words that any match must have. A file without them need not be parsed."""
    return re.findall(r"\w+", re.sub(_METAVARIABLE, " ", pattern))


@lru_cache(maxsize=1)  # for all the checks on one file
def parse_file(path: str, text: str) -> "SgNode":
    if path.lower().endswith(_PAGE_ENDINGS):
        text = _scripts_alone(text)
    return _parse(text, language_name(path))


def receiver_in(pattern: str) -> str:
    """The metavariable on which the pattern calls a method: "A" for `$A.unwrap()`. Or empty."""
    if receiver := re.match(_RECEIVER, pattern):
        return receiver[1]
    return ""


def spans_in(root: "SgNode", reading: "Rule", receiver: str) -> list[tuple[int, int]]:
    """Where each match starts and ends, in characters and in order.

    It starts after the `receiver`, which may be a chain of many lines that are not at fault.
    """
    spans = set()
    for node in root.find_all({"rule": reading}):
        start, end = _span_of(node)
        if receiver and (chain := node.get_match(receiver)):
            _, start = _span_of(chain)
        spans.add((start, end))
    return sorted(spans)


@cache
def reading_of(pattern: str, example: str, language: str) -> "Rule | None":
    """The ast-grep rule that `pattern` means in a language. None if none matches the example."""
    # With its semicolon, a call would match only as a whole statement.
    if pattern.endswith(";") and (bare := reading_of(pattern.rstrip(";"), example, language)):
        return bare
    for place in _PLACES.get(language, (_HERE,)):
        reading = _read_at(place, pattern, language)
        if reading is None:
            continue
        examples = (place.replace(_HERE, example), example)
        matches = [_parse(text, language).find({"rule": reading}) for text in examples]
        # Another language's pattern can match its example, as one syntax error matches another.
        if _has_error(_parse(place.replace(_HERE, _with_names(pattern)), language)):
            matches = [match for match in matches if match and not _has_error(match)]
        if any(matches):
            others = [_read_at(place, text, language) for text in _respelled(pattern, language)]
            return {"any": [reading, *filter(None, others)]}
    return None


def _read_at(place: str, pattern: str, language: str) -> "Rule | None":
    """The rule for the pattern as it parses at `place`. None if it does not."""
    reading: Rule = {"pattern": pattern}
    if place != _HERE:
        kind = _kind_at(place, pattern, language)
        if kind is None:
            return None
        context = place.replace(_HERE, pattern)
        reading = {"pattern": {"context": context, "selector": kind, "strictness": "smart"}}
    try:
        _parse("", language).find({"rule": reading})
    except RuntimeError:
        return None
    return reading


def _kind_at(place: str, pattern: str, language: str) -> str | None:
    """The kind of the innermost node that is just the pattern, with names for its metavariables."""
    code = _with_names(pattern)
    start = place.index(_HERE)
    end = start + len(code)
    kind = None
    nodes = [_parse(place.replace(_HERE, code), language)]
    while nodes:
        node = nodes.pop()
        node_start, node_end = _span_of(node)
        if node.kind() == "ERROR":
            return None
        if (node_start, node_end) == (start, end) and node.is_named():
            kind = node.kind()
        if node_start <= start and end <= node_end:
            nodes += node.children()
    return kind


def _with_names(pattern: str) -> str:
    """The pattern as code, with a name of the same length for each metavariable."""
    return re.sub(_METAVARIABLE, lambda variable: "x" * len(variable[0]), pattern)


def _has_error(node: "SgNode") -> bool:
    return node.find(kind="ERROR") is not None


def _respelled(pattern: str, language: str) -> set[str]:
    """The other ways to write the same code: with the other quotes, or in Ruby with no brackets."""
    spellings = set()
    if language in _EITHER_QUOTE:
        spellings |= {pattern.replace('"', "'"), pattern.replace("'", '"')}
    if language == "ruby" and (call := re.fullmatch(r"([\w.:$]+[?!]?)\((.+)\)", pattern)):
        spellings.add(f"{call[1]} {call[2]}")
    return spellings - {pattern}


def _scripts_alone(page: str) -> str:
    """The page with all but its scripts blanked out, so that every offset stays."""
    code = ""
    for script in re.finditer(_SCRIPT, page):
        start, end = script.span(script.lastindex or 0)
        code = code.ljust(start - 1) + "\n" + page[start:end]
    return code


def _parse(text: str, language: str) -> "SgNode":
    from ast_grep_py import SgRoot

    # A lone surrogate cannot be passed to the parser.
    return SgRoot(text.encode(errors="replace").decode(), language).root()


def _span_of(node: "SgNode") -> tuple[int, int]:
    extent = node.range()
    return extent.start.index, extent.end.index
