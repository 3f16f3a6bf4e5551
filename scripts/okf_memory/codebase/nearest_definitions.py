"""Suggesting what a ref to a missing definition may have meant."""

from difflib import get_close_matches

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.narrowing import defined_symbols
from okf_memory.codebase.outline import split_symbol
from okf_memory.format.refs import Ref

_MOST_SUGGESTIONS = 3
# Comparing spellings is slow, and a lock file has many thousands of keys.
_MOST_COMPARED = 5_000


def nearest_refs(tree: CodeTree, ref: Ref) -> list[str]:
    """Refs to the definitions in the ref's file that are spelt most like its symbol."""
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
