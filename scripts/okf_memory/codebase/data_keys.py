"""Keys in JSON, YAML and TOML, such as `scripts.test` in package.json.

A key is given from the top. A list's items have numbers from 0.
"""

import json
import os
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from yaml import Node

Value = object  # dicts and lists, which end in values that `_scalar_text` can write

_JSON_STRING = r'"(?>[^"\\]|\\.)*+"?'
# tsconfig.json and its like have comments, and commas after last items.
_JSON_COMMENT = rf"({_JSON_STRING})|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
_JSON_LAST_COMMA = rf"({_JSON_STRING})|,(?=\s*+[\]}}])"
_YAML_TAG = "tag:yaml.org,2002:"
# Aliases can make a short YAML file stand for a vast one.
_MOST_YAML_VALUES = 300_000
_DEEPEST_YAML = 100


class _Position(str):
    """The key of a list's item."""


class _Documents(list[Value]):
    """The documents of a YAML file. A key is looked for in each."""


def is_data_file(path: str) -> bool:
    return _ending_of(path) in (".json", ".jsonc", ".toml", ".yaml", ".yml")


def _ending_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def load(path: str, text: str) -> Value:
    """What a data file holds. Raises ValueError or RecursionError if it does not parse."""
    if _ending_of(path) == ".toml":
        import tomllib

        return tomllib.loads(text)
    if _ending_of(path) in (".yaml", ".yml"):
        return _load_yaml(text)
    for noise in (_JSON_COMMENT, _JSON_LAST_COMMA):
        text = re.sub(noise, r"\1", text)
    return json.loads(text)


def _load_yaml(text: str) -> Value:
    """Read from nodes, so that the key `on` stays a word and a tag such as `!Ref` is kept."""
    import yaml

    values_left = _MOST_YAML_VALUES

    def convert(node: "Node") -> Value:
        nonlocal values_left
        values_left -= 1
        if values_left < 0:
            raise ValueError("too many values")
        value: Value
        if isinstance(node, yaml.MappingNode):
            value = _with_merges([(str(key.value), convert(item)) for key, item in node.value])
        elif isinstance(node, yaml.SequenceNode):
            value = [convert(item) for item in node.value]
        elif node.tag == f"{_YAML_TAG}null":
            value = None
        elif node.tag.startswith(_YAML_TAG) and node.tag != f"{_YAML_TAG}str":
            value = node.value.encode()  # a number, date or boolean, as it is written
        else:
            value = node.value
        if node.tag.startswith(_YAML_TAG):
            return value
        return {node.tag: value}

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        # Events come first, since deep nesting would overflow the stack as C makes the nodes.
        depth = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST_YAML:
                raise ValueError("too deep")
        return _Documents(convert(node) for node in yaml.compose_all(text, loader))
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _with_merges(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
    """A mapping, with the keys that `<<` brings in."""
    mapping = dict(pairs)
    merged = mapping.pop("<<", [])
    if not isinstance(merged, list):
        merged = [merged]
    for other in merged:
        if isinstance(other, dict):
            mapping |= {key: item for key, item in other.items() if key not in mapping}
    return mapping


def list_keys(top: Value) -> list[str]:
    """Every key, at any depth."""
    return [".".join(keys) for keys, _ in _walk(top) if keys]


def lines_of_key(top: Value, symbol: str, *, numbered: bool = True) -> list[str]:
    """A line such as `scripts.test: "jest"` for each value under a key. Empty if it is not there.

    The symbol may also be a JSON pointer, such as `/components/schemas/User`. Unless `numbered`, a
    list's items all have the key `[]`, so that a new item changes no other line.
    """
    if symbol.startswith("/"):
        symbol = symbol[1:].replace("/", ".").replace("~1", "/").replace("~0", "~")
    symbol = re.sub(r"\[(\d+)\]", r".\1", symbol)
    lines = []
    for keys, value in _walk(top):
        has_items = isinstance(value, dict | list) and len(value) > 0
        if not has_items and _is_under(keys, symbol):
            lines.append(f"{_key_text(keys, numbered)}: {_scalar_text(value)}")
    return lines


def _key_text(keys: tuple[str, ...], numbered: bool) -> str:
    text = ""
    for key in keys:
        if isinstance(key, _Position) and not numbered:
            text += "[]"
        else:
            text += f".{key}"
    return text.removeprefix(".")


def _is_under(keys: tuple[str, ...], symbol: str) -> bool:
    """Whether the first few `keys` spell `symbol`. A key may have dots of its own."""
    return symbol in accumulate(keys, "{}.{}".format)


def _walk(top: Value) -> Iterator[tuple[tuple[str, ...], Value]]:
    """Each value in order, with the keys that lead to it."""
    waiting: list[tuple[tuple[str, ...], Value]] = [((), top)]
    while waiting:
        keys, value = waiting.pop()
        yield keys, value
        if isinstance(value, _Documents):
            waiting += [(keys, document) for document in reversed(value)]
        elif isinstance(value, dict):
            waiting += [((*keys, key), item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            items = reversed(list(enumerate(value)))
            waiting += [((*keys, _Position(number)), item) for number, item in items]


def _scalar_text(value: Value) -> str:
    if isinstance(value, bytes):
        return value.decode()
    return json.dumps(value, default=str, ensure_ascii=False)
