"""Finding the definition that a ref names, in source code or in a data file."""

from typing import TYPE_CHECKING, NamedTuple

from okf_memory.codebase import data_keys
from okf_memory.codebase.code_tokens import Token, node_tokens
from okf_memory.codebase.definition_context import context_of
from okf_memory.codebase.languages import (
    MOST_BYTES_PARSED,
    Parsed,
    lacks_token,
    language_of,
    parse,
    source_text,
)
from okf_memory.codebase.outline import list_definitions, nodes_defining, split_symbol

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Span = tuple[int, int]  # a first and a last line, counted from 1
# In characters. The tokens of a longer definition could take seconds to list.
_LONGEST_DEFINITION = 200_000


class Definition(NamedTuple):
    tokens: list[Token]
    spans: list[Span]  # in source code. Overloads give several.
    text: str = ""  # in a data file, whose parser gives no lines: the key and its value


class CannotNarrow(Exception):
    """The definition cannot be told from the rest of its file. The message says why."""


class NoParser(CannotNarrow):
    pass


def find_definition(path: str, data: bytes, symbol: str) -> Definition | None:
    """The definition of `symbol` in a file whose content is `data`. None if it is surely not there.

    Raises CannotNarrow if there is no telling.
    """
    if data_keys.is_data_file(path):
        return _find_key(path, data, symbol)
    parsed = _parse(path, data)
    nodes = nodes_defining(parsed, symbol)
    if parsed.has_errors and not _is_whole(parsed, nodes, symbol):
        raise CannotNarrow("the parser cannot read all of it")
    if not nodes:
        return None
    if sum(len(node.text()) for node in nodes) > _LONGEST_DEFINITION:
        raise CannotNarrow("the definition is too large to parse")
    tokens = []
    for node in nodes:
        tokens += node_tokens(parsed, node)
        tokens += [Token("other", text) for text in context_of(node)]
    return Definition(tokens, [_span_of(node) for node in nodes])


def is_mentioned(path: str, data: bytes, symbol: str) -> bool:
    """False if `symbol` is surely not defined in source code, judging by its text alone."""
    if language_of(path) is None:
        return True
    text = source_text(data)
    return all(name in text for name in split_symbol(symbol)[-1:])


def defined_symbols(path: str, data: bytes) -> list[str]:
    """Every symbol that the file defines outside functions. Empty if there is no telling."""
    try:
        if data_keys.is_data_file(path):
            return data_keys.list_keys(_load(path, data))
        return [".".join(found.name) for found in list_definitions(_parse(path, data))]
    except CannotNarrow:
        return []


def _parse(path: str, data: bytes) -> Parsed:
    if language_of(path) is None:
        raise CannotNarrow("okf finds no definitions in this kind of file")
    _refuse_if_huge(data)
    parsed = parse(path, data)
    if parsed is None:
        raise NoParser("the parser is not installed (`okf doctor` tries again)")
    return parsed


def _refuse_if_huge(data: bytes) -> None:
    if len(data) > MOST_BYTES_PARSED:
        raise CannotNarrow("it is too large to parse")


def _is_whole(parsed: Parsed, nodes: "list[SgNode]", symbol: str) -> bool:
    """Whether a definition was found in full, although its file has parts that cannot be read."""
    if not nodes:
        return False
    # An overload may be in such a part, or the definition itself.
    name = split_symbol(symbol)[-1]
    if any(name in error.text() for error in parsed.root.find_all(kind="ERROR")):
        return False
    for node in nodes:
        text = node.text()
        following = node.next()
        if following and following.kind() == "ERROR":
            return False
        if text.count("{") != text.count("}") or lacks_token(node):
            return False
    return True


def _span_of(node: "SgNode") -> Span:
    first = node.range().start.line + 1
    return first, first + node.text().rstrip().count("\n")


def _load(path: str, data: bytes) -> data_keys.Value:
    _refuse_if_huge(data)
    try:
        return data_keys.load(path, source_text(data))
    except (ValueError, RecursionError):
        raise CannotNarrow("it does not parse") from None


def _find_key(path: str, data: bytes, symbol: str) -> Definition | None:
    top = _load(path, data)
    lines = data_keys.lines_of_key(top, symbol)
    if not lines:
        return None
    tokens = [Token("literal", line) for line in lines]
    return Definition(tokens, [], "\n".join(data_keys.lines_of_key(top, symbol, numbered=False)))
