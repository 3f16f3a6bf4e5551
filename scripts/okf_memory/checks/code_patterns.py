"""Finding an ast-grep pattern in code. This runs in the child process.

A pattern is parsed as if it were a whole file, where Go takes `fmt.Println($$$)` for a conversion
and C takes `strcpy($$$)` for a declaration. So it is tried in several places of a program, and
read as at the first in which it matches its example.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from okf_memory.checks.plain_calls import with_plain_calls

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
# PHP's own variables, which look like metavariables.
_SUPERGLOBAL = r"(?:GLOBALS|_(?:GET|POST|REQUEST|SERVER|SESSION|COOKIE|FILES|ENV))\b"
_METAVARIABLE = rf"\$+(?!{_SUPERGLOBAL})[A-Z_][A-Z_0-9]*|\$\$\$"
_RECEIVER = rf"\$(?!{_SUPERGLOBAL})([A-Z_][A-Z_0-9]*)(?:[?&]?\.|->)"
# The parser leaves the text of a macro as it is. By language: its nodes, and where it parses.
_MACROS: dict[str, tuple["Rule", str]] = {
    "c": ({"kind": "preproc_arg"}, _IN_C[0]),
    "cpp": ({"kind": "preproc_arg"}, _IN_C[0]),
    "rust": (
        {
            "kind": "token_tree",
            "inside": {"any": [{"kind": "macro_invocation"}, {"kind": "macro_rule"}]},
        },
        "fn f() {\n…;\n}",
    ),
}


@cache
def words_of(pattern: str) -> list[str]:
    """The words that any match must have. A file without them need not be parsed."""
    return re.findall(r"\w+", re.sub(_METAVARIABLE, " ", pattern))


def is_only_metavariable(pattern: str) -> bool:
    return bool(re.fullmatch(_METAVARIABLE, pattern.strip(" \n;")))


def has_metavariable(pattern: str) -> bool:
    return bool(re.search(_METAVARIABLE, pattern))


@lru_cache(maxsize=1)  # for all the checks on one file
def parse_file(code: str, language: str) -> "SgNode":
    return _parse(code, language)


def receiver_in(pattern: str) -> str:
    """The metavariable on which the pattern calls a method: "A" for `$A.unwrap()`. Or empty."""
    if receiver := re.match(_RECEIVER, pattern):
        return receiver[1]
    return ""


def spans_in(code: str, language: str, pattern: str, reading: "Rule") -> list[tuple[int, int]]:
    """Where each match starts and ends, in characters and in order."""
    spans = set(_spans_below(parse_file(code, language), language, pattern, reading))
    plain = with_plain_calls(code, language, words_of(pattern))
    if plain != code:
        ends = {end for _, end in spans}
        further = _spans_below(_parse(plain, language), language, pattern, reading)
        spans.update((start, end) for start, end in further if end not in ends)
    return sorted(spans)


def _spans_below(
    root: "SgNode", language: str, pattern: str, reading: "Rule"
) -> Iterator[tuple[int, int]]:
    """Each starts after the receiver, which may be a chain of many lines that are not at fault."""
    receiver = receiver_in(pattern)
    trees = [(root, 0)]  # each with how far its offsets are from the file's
    while trees:
        tree, shift = trees.pop()
        for node in tree.find_all({"rule": reading}):
            start, end = _span_of(node)
            if receiver and (chain := node.get_match(receiver)):
                _, start = _span_of(chain)
            yield start + shift, end + shift
        if language not in _MACROS:
            continue
        is_macro, place = _MACROS[language]
        for macro in tree.find_all({"rule": is_macro}):
            text = macro.text()
            if all(word in text for word in words_of(pattern)):
                start, _ = _span_of(macro)
                parsed = _parse(place.replace(_HERE, text), language)
                trees.append((parsed, shift + start - place.index(_HERE)))


def reading_without_example(pattern: str, language: str) -> "Rule | None":
    """As `reading_of`, in a language that has the pattern's syntax but not the example's."""
    code = _with_names(pattern)
    for place in _PLACES.get(language, (_HERE,)):
        if not _has_error(_parse(place.replace(_HERE, code), language)):
            return reading_of(pattern, code, language)
    return None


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
        examples = [place.replace(_HERE, example), example]
        plain = with_plain_calls(example, language, words_of(pattern))
        if plain != example:
            examples.append(place.replace(_HERE, plain))
        trees = [_parse(text, language) for text in examples]
        matches = [tree.find({"rule": reading}) for tree in trees]
        # Another language's pattern can match its example, as one syntax error matches another.
        if _has_error(_parse(place.replace(_HERE, _with_names(pattern)), language)):
            matches = [match for match in matches if match and not _has_error(match)]
        if any(matches):
            others = [_read_at(place, text, language) for text in _respelled(pattern, language)]
            # An example that does not parse may match by chance, as a call matches a declaration.
            if all(map(_has_error, trees)) and example != _with_names(pattern):
                others.append(reading_without_example(pattern, language))
            return {"any": [reading, *filter(None, others)]}
    return None


def _read_at(place: str, pattern: str, language: str) -> "Rule | None":
    """The rule for the pattern as it parses at `place`. None if it does not."""
    pattern = _with_superglobals_renamed(pattern)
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


def _with_superglobals_renamed(text: str) -> str:
    """The text with `$sGET` for `$_GET`, which ast-grep then takes as it is written."""
    return re.sub(rf"\$(?={_SUPERGLOBAL}).", "$s", text)


def _has_error(node: "SgNode") -> bool:
    return node.find(kind="ERROR") is not None


def _respelled(pattern: str, language: str) -> set[str]:
    """The same code with the other quotes, or without Ruby's brackets or PHP's first backslash."""
    spellings = set()
    if language in _EITHER_QUOTE:
        spellings |= {pattern.replace('"', "'"), pattern.replace("'", '"')}
    if language == "php":
        spellings |= {spelling.removeprefix("\\") for spelling in spellings}
    if language == "ruby" and (call := re.fullmatch(r"([\w.:$]+[?!]?)\((.+)\)", pattern)):
        spellings.add(f"{call[1]} {call[2]}")
    return spellings - {pattern}


def _parse(text: str, language: str) -> "SgNode":
    from ast_grep_py import SgRoot

    text = _with_superglobals_renamed(text)
    # A lone surrogate cannot be passed to the parser.
    return SgRoot(text.encode(errors="replace").decode(), language).root()


def _span_of(node: "SgNode") -> tuple[int, int]:
    extent = node.range()
    return extent.start.index, extent.end.index
