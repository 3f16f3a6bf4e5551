"""Hashing a definition, and cutting it out of its file.

A baseline's value for a definition is one or more hashes, with spaces between them:

    FILE t1:TOKENS          the whole file's, and that of the definition's tokens
    FILE LINES t1:TOKENS    in Python, also that of its lines, which needs no optional package
    FILE, or in Python LINES    where there was no parser, or it could not find the definition

If any of them still holds, the definition is unchanged.
"""

import json
from collections.abc import Collection

from okf_memory.codebase.definitions import (
    BYTE_ORDER_MARK,
    TOKEN_SCHEME,
    Memo,
    content_hash,
    has_token_hash,
)
from okf_memory.codebase.languages import source_text
from okf_memory.codebase.narrowing import (
    CannotNarrow,
    Definition,
    NoParser,
    Span,
    find_definition,
    is_mentioned,
)
from okf_memory.format.text import short_hash

_PYTHON_ENDINGS = (".py", ".pyi")


def hash_definition(
    path: str, data: bytes, symbol: str, recorded: Collection[str]
) -> tuple[str | None, bool]:
    """What `definition_hash` gives, and whether installing the parser would leave that the same."""
    plain_hash = None
    if (part := _part_without_parser(path, data, symbol)) is not None:
        plain_hash = content_hash(part)
    if digest := _recorded_with(plain_hash, recorded):
        return digest, True
    if recorded and not has_token_hash(recorded):
        return plain_hash, True  # such a baseline keeps its meaning until it is next written
    if not recorded and not is_mentioned(path, data, symbol):
        return None, True
    try:
        definition = find_definition(path, data, symbol)
    except CannotNarrow as reason:
        # Python's own parser finds no local definition, so it cannot say that one is gone.
        if plain_hash is None and any(digest.count(" ") == 1 for digest in recorded):
            plain_hash = content_hash(data)
        return plain_hash, not isinstance(reason, NoParser)
    if definition is None:
        return None, True
    token_hash = _token_hash(definition)
    hashes = [content_hash(data), token_hash]
    if plain_hash and path.endswith(_PYTHON_ENDINGS):
        hashes.insert(1, plain_hash)
    return _recorded_with(token_hash, recorded) or " ".join(hashes), True


def _recorded_with(one_hash: str | None, recorded: Collection[str]) -> str | None:
    for digest in sorted(recorded):
        if one_hash in digest.split():
            return digest
    return None


def _token_hash(definition: Definition) -> str:
    spelling = json.dumps([(token.kind, token.text) for token in definition.tokens])
    return TOKEN_SCHEME + short_hash(spelling)


def _part_without_parser(path: str, data: bytes, symbol: str) -> bytes | None:
    """The lines that define `symbol` in Python, and the whole file in any other language."""
    if not path.endswith(_PYTHON_ENDINGS):
        return data
    from okf_memory.codebase import python_definitions  # loads ast

    return python_definitions.find_definition(data.removeprefix(BYTE_ORDER_MARK), symbol)


def definition_text(memo: Memo, path: str, data: bytes, symbol: str) -> bytes | None:
    """What `named_part` gives for a symbol. A version of a source file is parsed once."""
    memo_key = f"{TOKEN_SCHEME} lines {path!a} {symbol} {content_hash(data)}"
    spans: list[Span] | None = memo.get(memo_key)
    if spans is None:
        try:
            definition = find_definition(path, data, symbol)
        except CannotNarrow as reason:
            if not isinstance(reason, NoParser):
                memo.put(memo_key, [])
            return _part_without_parser(path, data, symbol)
        if definition and definition.text:
            return definition.text.encode()
        spans = [(0, 0)]  # no line, since lines count from 1
        if definition:
            spans = definition.spans
        memo.put(memo_key, spans)
    if not spans:
        return _part_without_parser(path, data, symbol)
    numbers: set[int] = set()  # overloads may share a line
    for first, last in spans:
        numbers.update(range(first, last + 1))
    lines = source_text(data).split("\n")
    text = "\n".join(line for number, line in enumerate(lines, start=1) if number in numbers)
    return text.encode() or None
