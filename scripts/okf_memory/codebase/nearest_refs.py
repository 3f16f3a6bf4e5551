"""Suggesting what a ref that matches nothing may have meant."""

import os
import posixpath
import re
from difflib import get_close_matches

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.languages import language_of
from okf_memory.codebase.narrowing import defined_symbols
from okf_memory.codebase.outline import split_symbol
from okf_memory.format.refs import Ref, parse_ref

_MOST_SUGGESTIONS = 3
# Comparing spellings is slow, and a lock file has many thousands of keys.
_MOST_COMPARED = 5_000
# How alike the names of a file and of its typo are. Endings make any two somewhat alike.
_MISTYPED = 0.85
# Each is a pattern, and what takes its place.
_RESPELLINGS = (
    (r"^(?:(?:async|class|def|fn|func|function|struct|type) +)+", ""),
    (r"^\((?:\w+ +)?\*?([^()]+)\)[. ]*", r"\1."),  # Go's (*Server).Start
    (r"\(.*\)$", ""),  # parameters
    (r"->", "::"),
    (r"<.*>|\[.*\]", ""),  # type arguments
    (r"^[\w/]*/", ""),  # PHP's namespace, whose backslashes a ref has as slashes
)


def plain_ref(text: str) -> str:
    """The ref, with a definition that is spelt as in code respelt: `a.go#S.F` for `a.go#(*S).F`."""
    path, _, symbol = text.partition("#")
    if parse_ref(text).symbol or not language_of(path):
        return text
    for pattern, replacement in _RESPELLINGS:
        symbol = re.sub(pattern, replacement, symbol.strip())
    if parse_ref(f"{path}#{symbol}").symbol:
        return f"{path}#{symbol}"
    return text


def nearest_refs(tree: CodeTree, ref: Ref) -> list[str]:
    """Refs that match something, and are spelt most like `ref`."""
    if not ref.symbol:
        ref = parse_ref(plain_ref(ref.pattern))
        if ref.symbol and tree.has(ref):
            return [f"{ref.pattern}#{ref.symbol}"]
    if tree.is_file(ref.pattern):
        return _nearest_definitions(tree, ref)
    paths = _nearest_paths(tree, ref)
    if ref.symbol:
        return [f"{path}#{ref.symbol}" for path in paths if tree.hash(path, ref.symbol)]
    return paths


def _nearest_paths(tree: CodeTree, ref: Ref) -> list[str]:
    """The files and folders beside the ref's whose names are much like it."""
    folder, name = posixpath.split(ref.pattern)
    full_path = os.path.join(tree.root, folder)
    if ref.is_glob or ref.pattern.startswith("..") or not os.access(full_path + "/.", os.R_OK):
        return []
    names = sorted(tree.names_in(folder))[:_MOST_COMPARED]
    alike = get_close_matches(name, names, _MOST_SUGGESTIONS, _MISTYPED)
    return [posixpath.join(folder, other) for other in alike if other != name]


def _nearest_definitions(tree: CodeTree, ref: Ref) -> list[str]:
    wanted = split_symbol(ref.symbol.lower().replace("/", "."))
    symbols = defined_symbols(ref.pattern, tree.read(ref.pattern) or b"")
    symbols = list(dict.fromkeys(symbols))[:_MOST_COMPARED]
    # The last parts are compared first, or every method would seem like every other of its class.
    by_last_part: dict[str, list[str]] = {}
    for symbol in symbols:
        by_last_part.setdefault(symbol.lower().rpartition(".")[2], []).append(symbol)
    alike = []
    for last_part in get_close_matches("".join(wanted[-1:]), by_last_part):
        alike += get_close_matches(ref.symbol, by_last_part[last_part], cutoff=0)
    return [f"{ref.pattern}#{symbol}" for symbol in alike[:_MOST_SUGGESTIONS]]
