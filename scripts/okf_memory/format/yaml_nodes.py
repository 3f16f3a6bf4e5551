"""YAML read with 1.2 core scalars, keeping the span of every value for in-place edits."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import yaml

from okf_memory import limits
from okf_memory.format.text import line_number

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_TOO_DEEP = f"it nests past the limit of {limits.YAML_DEPTH} levels"
_WORDS = {"true": True, "false": False} | dict.fromkeys(["", "~", "null", "Null", "NULL"])


ErrorKind = Literal["syntax", "repeated key", "past a limit"]


class YamlError(Exception):
    def __init__(self, message: str, line: int, kind: ErrorKind = "syntax") -> None:
        super().__init__(message)
        self.kind = kind
        self.line = line


class Node(NamedTuple):
    value: Any
    start: int
    end: int
    style: str  # "block" or "flow" for a collection; a scalar's quote or block sign, if any
    children: list["Node"]  # a mapping's keys and values alternate
    size: int = 1  # values with aliases expanded; long text counts for several

    def pairs(self) -> dict[str, tuple["Node", "Node"]]:
        keys, values = self.children[::2], self.children[1::2]
        return {str(key.value): (key, value) for key, value in zip(keys, values, strict=True)}


def parse_yaml(text: str) -> Node | None:
    """The document's root, or None when it is empty."""
    try:
        events = yaml.parse(text, Loader=_LOADER)
        roots = [
            _Builder(text, events).node(event, depth=0)
            for event in events
            if isinstance(event, yaml.NodeEvent)
        ]
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed late; its context mark is where it opened.
        opened = error.context_mark if "block" not in (error.context or "block") else None
        mark = opened or error.problem_mark
        # libyaml reads ahead, and may reach a limit of its own first.
        line = line_number(text, mark.index if mark else 0)
        if "nesting depth" in str(error.problem):
            raise YamlError(_TOO_DEEP, line, "past a limit") from None
        raise YamlError(str(error.problem), line) from None
    except (yaml.YAMLError, UnicodeError):
        bad = next((i for i, c in enumerate(text) if not (c.isprintable() or c in "\r\n\t")), 0)
        raise YamlError("a control character is not allowed", line_number(text, bad)) from None
    if len(roots) > 1:
        raise YamlError("there is a second document", line_number(text, roots[1].start))
    return roots[0] if roots else None


def plain_value(text: str) -> object:
    """A number only where that keeps its spelling, so `0123` and `1.10` stay as written."""
    if text in _WORDS:
        return _WORDS[text]
    if len(text) < 20 and text.removeprefix("-").replace(".", "", 1).isdecimal():
        number = float(text) if "." in text else int(text)
        if str(number) == text:
            return number
    return text


class _Builder:
    def __init__(self, text: str, events: Iterator[Any]) -> None:
        self._text = text
        self._events = events
        self._anchors: dict[str, tuple[Node, int]] = {}
        self._deepest = 0

    def node(self, event: Any, depth: int) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        outer_deepest, self._deepest = self._deepest, depth
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(f"*{event.anchor} is read as an alias that names nothing", start)
            target, height = self._anchors[event.anchor]
            self._deepest = depth + height
            node = Node(target.value, start, end, "alias", [], target.size)
        elif isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style or event.tag else plain_value(event.value)
            if event.style in ("|", ">"):
                end = start + len(self._text[start:end].rstrip())
            node = Node(value, start, end, event.style or "", [], 1 + len(event.value) // 100)
        else:
            self._check_depth(start)
            node = self._collection(event, depth)
        self._check_depth(start)
        if event.anchor and node.style != "alias":
            self._anchors[event.anchor] = node, self._deepest - depth
        self._deepest = max(outer_deepest, self._deepest)
        return node

    def _collection(self, opening: Any, depth: int) -> Node:
        start, size = opening.start_mark.index, 1
        children: list[Node] = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self.node(event, depth + 1))
            size += children[-1].size
            if size > limits.YAML_NODES:
                raise self._error(
                    f"it expands past the limit of {limits.YAML_NODES} values",
                    start,
                    "past a limit",
                )
        value: Any = [child.value for child in children]
        if isinstance(opening, yaml.MappingStartEvent):
            value = {}
            for key, item in zip(children[::2], children[1::2], strict=True):
                if isinstance(key.value, list | dict):
                    raise self._error("a list or mapping is used as a key", key.start)
                if str(key.value) in value:
                    raise self._error(
                        f"the key '{key.value}' appears twice", key.start, "repeated key"
                    )
                value[str(key.value)] = item.value
        if opening.flow_style and event.end_mark:
            return Node(value, start, event.end_mark.index, "flow", children, size)
        return Node(value, start, children[-1].end, "block", children, size)

    def _check_depth(self, offset: int) -> None:
        if self._deepest > limits.YAML_DEPTH:
            raise self._error(_TOO_DEEP, offset, "past a limit")

    def _error(self, message: str, offset: int, kind: ErrorKind = "syntax") -> YamlError:
        return YamlError(message, line_number(self._text, offset), kind)
