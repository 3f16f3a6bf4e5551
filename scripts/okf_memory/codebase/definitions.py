"""The part of a file that a ref names, and its hash.

A ref such as `app.ts#Server.start` names one definition, and `Server.start` is its symbol. Every
search loads this module, so what needs a parser is in definition_hashes.py.
"""

from collections.abc import Callable, Collection
from typing import Any, Protocol

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# Marks a hash of tokens. It must be raised if unchanged code would give other tokens.
TOKEN_SCHEME = "t1:"


class Memo(Protocol):
    """JSON values that are kept from one request to the next."""

    def get(self, key: str) -> Any: ...
    def put(self, key: str, value: object) -> None: ...


def content_hash(data: bytes) -> str:
    """The hash of a file or a part of one. Line ends and trailing space do not count."""
    from okf_memory.codebase.content_digest import file_digest  # a warm search hashes nothing

    return file_digest([data])


def has_token_hash(recorded: Collection[str]) -> bool:
    """Whether a baseline's hashes for a key were made by a parser that found the definition."""
    return any(" " in digest for digest in recorded)


def definition_hash(
    memo: Memo,
    path: str,
    symbol: str,
    recorded: Collection[str],
    file_hash: str,
    read: Callable[[], bytes | None],
) -> str | None:
    """The hash of a definition in one version of a file, or None if it is not there.

    If the definition is as one of the `recorded` hashes saw it, that one is returned. The file is
    not parsed if its own hash is the recorded one, or if this version has been seen before.
    """
    for digest in recorded:
        if digest.startswith(file_hash):
            return digest
    question = f"{TOKEN_SCHEME} {path!a} {symbol} {sorted(recorded)}"
    remembered: list[str | None] | None = memo.get(f"{question} {file_hash}")
    if remembered:
        return remembered[0]
    data = read()
    if data is None:
        return None
    from okf_memory.codebase.definition_hashes import hash_definition

    answer, is_final = hash_definition(path, data, symbol, recorded)
    if is_final:
        memo.put(f"{question} {content_hash(data)}", [answer])
    return answer


def hash_in_version(
    memo: Memo, path: str, data: bytes, symbol: str, recorded: Collection[str] = ()
) -> str | None:
    """What `CodeTree.hash` would give if the file at `path` held `data`."""
    if not symbol:
        return content_hash(data)
    return definition_hash(memo, path, symbol, recorded, content_hash(data), lambda: data)


def named_part(memo: Memo, path: str, data: bytes, symbol: str) -> bytes | None:
    """The text that defines `symbol` in a file whose content is `data`. None if it is not there.

    With no symbol, or where the definition cannot be told from the rest, this is the whole file.
    """
    if not symbol:
        return data
    from okf_memory.codebase.definition_hashes import definition_text

    return definition_text(memo, path, data, symbol)
