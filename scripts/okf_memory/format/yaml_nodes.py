"""Reading YAML into nodes that know where they stand in the text, for edits in place.

PyYAML does the parsing. The values are built here, by YAML 1.2's rules and within our limits.
"""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import yaml

from okf_memory import limits
from okf_memory.format.concept import Frontmatter
from okf_memory.format.text import line_number

ErrorKind = Literal["syntax", "repeated key", "past a limit"]

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_TOO_DEEP = f"it nests past the limit of {limits.YAML_DEPTH} levels"
_TOO_LARGE = f"it expands past the limit of {limits.YAML_NODES} values"
_KEYWORDS = {
    "true": True,
    "false": False,
    "": None,
    "~": None,
    "null": None,
    "Null": None,
    "NULL": None,
}
_LONGEST_NUMBER = 19
# Towards the limit on size, text counts as one more value for each so many characters.
_CHARACTERS_PER_VALUE = 100


class YamlError(Exception):
    """YAML that cannot be read. Its message may quote the YAML, so choose advice by `kind`."""

    def __init__(self, message: str, line: int, kind: ErrorKind = "syntax") -> None:
        super().__init__(message)
        self.line = line
        self.kind = kind


class Node(NamedTuple):
    """A YAML value, and the offsets of its text."""

    value: Any
    start: int
    end: int
    style: str  # "block", "flow" or "alias"; for a scalar, its quote or block sign, if any
    children: list["Node"]  # a mapping's keys and values alternate
    size: int = 1  # how many values it holds, with aliases expanded

    def pairs(self) -> dict[str, tuple["Node", "Node"]]:
        """The key's node and the value's node, for each key of a mapping."""
        return {str(key.value): (key, value) for key, value in _pair_up(self.children)}


def parse_yaml(text: str) -> Node | None:
    """The document's root, or None when it is empty. Raises YamlError."""
    try:
        roots = _read_documents(text)
    except yaml.MarkedYAMLError as error:
        raise _convert_error(text, error) from None
    except (yaml.YAMLError, UnicodeError):
        line = line_number(text, _find_control_character(text))
        raise YamlError("a control character is not allowed", line) from None
    if not roots:
        return None
    if len(roots) > 1:
        raise YamlError("there is a second document", line_number(text, roots[1].start))
    return roots[0]


def plain_value(text: str) -> object:
    """The value of an unquoted scalar.

    It is a number only where that keeps its spelling, so `0123` and `1.10` stay text.
    """
    if text in _KEYWORDS:
        return _KEYWORDS[text]
    if len(text) > _LONGEST_NUMBER:
        return text
    digits = text.removeprefix("-").replace(".", "", 1)
    if not digits.isdecimal():
        return text
    number = float(text) if "." in text else int(text)
    if str(number) == text:
        return number
    return text


def _read_documents(text: str) -> list[Node]:
    """The root of each document in `text`."""
    events = yaml.parse(text, Loader=_LOADER)
    roots = []
    for event in events:
        if isinstance(event, yaml.NodeEvent):
            # The builder takes the rest of this document's nodes from `events`.
            builder = _NodeBuilder(text, events)
            roots.append(builder.build(event, depth=0))
    return roots


def _convert_error(text: str, error: yaml.MarkedYAMLError) -> YamlError:
    """Our error for one of PyYAML's, with the line that the user has to mend."""
    mark = error.problem_mark
    # An unclosed quote or bracket is noticed late; its context mark is where it opened.
    if error.context and "block" not in error.context and error.context_mark:
        mark = error.context_mark
    line = 1
    if mark:
        line = line_number(text, mark.index)
    # libyaml reads ahead, and may reach a limit of its own first. Only its wording says so.
    if "nesting depth" in str(error.problem):
        return YamlError(_TOO_DEEP, line, "past a limit")
    return YamlError(str(error.problem), line)


def _find_control_character(text: str) -> int:
    """The offset of the first character that YAML does not allow, or else 0."""
    for offset, character in enumerate(text):
        if not character.isprintable() and character not in "\r\n\t":
            return offset
    return 0


def _is_only_a_tag(event: Any) -> bool:
    """Whether the scalar is such as `!src/dev/` or `! src/dev/`, which people mean as text."""
    return event.tag == "!" or (event.tag.startswith("!") and not event.value)


def _pair_up(children: list[Node]) -> Iterator[tuple[Node, Node]]:
    keys = children[::2]
    values = children[1::2]
    return zip(keys, values, strict=True)


class _NodeBuilder:
    """Builds the nodes of one document from PyYAML's events, enforcing the limits as it goes."""

    def __init__(self, text: str, events: Iterator[Any]) -> None:
        self._text = text
        self._events = events
        # Each anchor's node, and how many levels lie below that node.
        self._anchors: dict[str, tuple[Node, int]] = {}
        # The greatest depth so far within the node being built, with aliases expanded.
        self._deepest = 0

    def build(self, event: Any, depth: int) -> Node:
        """The node that starts with `event`, which lies `depth` levels below the root."""
        start = event.start_mark.index
        deepest_outside = self._deepest
        self._deepest = depth
        if isinstance(event, yaml.AliasEvent):
            node = self._build_alias(event, depth)
        elif isinstance(event, yaml.ScalarEvent):
            node = self._build_scalar(event)
        else:
            self._check_depth(start)
            node = self._build_collection(event, depth)
        self._check_depth(start)
        if event.anchor and node.style != "alias":
            levels_below = self._deepest - depth
            self._anchors[event.anchor] = (node, levels_below)
        self._deepest = max(deepest_outside, self._deepest)
        return node

    def _build_alias(self, event: Any, depth: int) -> Node:
        start = event.start_mark.index
        if event.anchor not in self._anchors:
            raise self._error(f"*{event.anchor} is read as an alias that names nothing", start)
        target, levels_below = self._anchors[event.anchor]
        self._deepest = depth + levels_below
        return Node(target.value, start, event.end_mark.index, "alias", [], target.size)

    def _build_scalar(self, event: Any) -> Node:
        start = event.start_mark.index
        end = event.end_mark.index
        if event.style in ("|", ">"):
            # The parser includes the line ends after a block, which an edit must leave.
            end = start + len(self._text[start:end].rstrip())
        value = event.value
        if not event.style and not event.tag:
            value = plain_value(event.value)
        elif not event.style and _is_only_a_tag(event):
            value = self._text[start:end]
        size = 1 + len(event.value) // _CHARACTERS_PER_VALUE
        return Node(value, start, end, event.style or "", [], size)

    def _build_collection(self, opening: Any, depth: int) -> Node:
        start = opening.start_mark.index
        size = 1
        children: list[Node] = []
        event = next(self._events)
        while not isinstance(event, yaml.CollectionEndEvent):
            child = self.build(event, depth + 1)
            children.append(child)
            size += child.size
            if size > limits.YAML_NODES:
                raise self._error(_TOO_LARGE, start, "past a limit")
            event = next(self._events)
        value: object
        if isinstance(opening, yaml.MappingStartEvent):
            value = self._mapping_value(children)
        else:
            value = [child.value for child in children]
        if opening.flow_style and event.end_mark:
            return Node(value, start, event.end_mark.index, "flow", children, size)
        return Node(value, start, children[-1].end, "block", children, size)

    def _mapping_value(self, children: list[Node]) -> Frontmatter:
        mapping = {}
        for key, item in _pair_up(children):
            if isinstance(key.value, list | dict):
                raise self._error("a list or mapping is used as a key", key.start)
            name = str(key.value)
            if name in mapping:
                raise self._error(f"the key '{name}' appears twice", key.start, "repeated key")
            mapping[name] = item.value
        return mapping

    def _check_depth(self, offset: int) -> None:
        if self._deepest > limits.YAML_DEPTH:
            raise self._error(_TOO_DEEP, offset, "past a limit")

    def _error(self, message: str, offset: int, kind: ErrorKind = "syntax") -> YamlError:
        return YamlError(message, line_number(self._text, offset), kind)
