"""Finding definitions in a syntax tree, by the table in languages.py."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from okf_memory.codebase.languages import Language, Parsed

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# A name with those of the types and functions around it, such as ("Server", "start").
Name = tuple[str, ...]

_UNNAMED_FUNCTIONS = re.compile(
    r"arrow_function|generator_function|func_literal|anonymous_\w+|static_initializer"
    r"|(function|lambda|closure)_expression|class_static_block"
)
# These hold one definition, and say something about it.
_WRAPPERS = {
    "ambient_declaration",
    "decorated_definition",
    "export_statement",
    "template_declaration",
}
# Grammars put these beside the definition to which they belong.
_BEFORE = {"attribute_item", "decorator"}
_AFTER = {"getter", "heredoc_body", "setter"}
# With no value of their own, these are numbered by their place.
_NUMBERED = {"const_spec", "enum_member_declaration", "enum_variant", "enumerator"}
_SEVERAL_NAMES = re.compile(r"\w*pattern(_list)?|left_assignment_list|list|tuple")
# In these, only one field holds what is being defined.
_FIELD_WITH_NAME = {
    "assignment_pattern": "left",
    "attribute": "object",
    "object_assignment_pattern": "left",
    "pair_pattern": "value",
    "subscript": "value",
}
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(<.*>|\[.*\])", re.DOTALL)


class Found(NamedTuple):
    name: Name
    node: "SgNode"
    shortest: int  # how many parts of the name a symbol must give. A local needs its function's.


class _Rules(NamedTuple):
    paths: dict[str, list[str]]  # from each kind of definition to its names
    functions: set[str]
    only_if: dict[str, str]


def split_symbol(symbol: str) -> Name:
    """The parts of `Type.name`, which may also be spelt `Type::name` or `Type#name`."""
    parts = re.split(r"::|[.#]", symbol)
    return tuple(part for part in parts if part not in ("", "prototype", "Companion"))


def nodes_defining(parsed: Parsed, symbol: str) -> "list[SgNode]":
    """The nodes that make up the definition of `symbol`, with any overloads. Empty if none does.

    The symbol may leave out the types around the definition. Then the outermost one wins.
    """
    wanted = split_symbol(symbol)
    matches = []
    for found in list_definitions(parsed, entering=wanted[:-1]):
        if found.name[-len(wanted) :] == wanted and len(wanted) >= found.shortest:
            matches.append(found)
    outermost = min((_depth_of(found.name) for found in matches), default=0)
    nodes = []
    for found in matches:
        if _depth_of(found.name) == outermost:
            nodes += _extent_of(found.node)
    return list(dict.fromkeys(nodes))


def _depth_of(name: Name) -> int:
    """What JavaScript's `module.exports` holds is as far out as the file's own functions."""
    return len([part for part in name[:-1] if part not in ("module", "exports")])


def list_definitions(parsed: Parsed, entering: Collection[str] = ()) -> Iterator[Found]:
    """A file's definitions in order, with the local ones of the functions named in `entering`."""
    rules = _rules_of(parsed.language)
    # Each node waits with the name around it, and the number of that name's parts that may be
    # left out, which is None outside functions.
    waiting: list[tuple[SgNode, Name, int | None]] = [(parsed.root, (), None)]
    while waiting:
        node, scope, optional_parts = waiting.pop()
        kind = node.kind()
        names = []
        if kind in rules.paths:
            names = [scope + name for name in _names_of(node, parsed.language)]
        for name in names:
            if optional_parts is None:
                yield Found(name, node, shortest=1)
            else:
                yield Found(name, node, shortest=len(name) - optional_parts)
        if names:
            scope = names[0]
        # A function with no name around it may wrap a whole file, so it is always entered.
        if scope and (kind in rules.functions or _UNNAMED_FUNCTIONS.fullmatch(kind)):
            if scope[-1] not in entering:
                continue
            optional_parts = len(scope) - 1
        waiting += [(child, scope, optional_parts) for child in reversed(node.named_children())]


@cache
def _rules_of(language: Language) -> _Rules:
    rules = _Rules({}, set(), {})
    for entry in language.functions.split() + language.others.split():
        kind, _, path = entry.partition(":")
        rules.paths.setdefault(kind, []).append(path or "name")
        if entry in language.functions.split():
            rules.functions.add(kind)
    for entry in language.only_if.split():
        kind, _, pattern = entry.partition("=")
        rules.only_if[kind] = pattern
    return rules


def _names_of(node: "SgNode", language: Language) -> list[Name]:
    """What a node defines: both names, for `width, height = size`."""
    rules = _rules_of(language)
    pattern = rules.only_if.get(node.kind())
    if pattern and not re.match(pattern, node.text()):
        return []
    owner: Name = ()
    if language.owner:
        for type_node in _follow(node, language.owner):
            owner = _plain_name(type_node.text())
    names = []
    for path in rules.paths[node.kind()]:
        for name_node in _unwrap(_follow(node, path)):
            if name := _plain_name(name_node.text()):
                names.append(owner + name)
    return names


def _follow(node: "SgNode", path: str) -> "list[SgNode]":
    nodes = [node]
    for step in path.split("."):
        next_nodes = []
        for each in nodes:
            of_that_kind = [child for child in each.children() if child.kind() == step]
            next_nodes += each.field_children(step) or of_that_kind
        nodes = next_nodes
    return nodes


def _unwrap(waiting: "list[SgNode]") -> "Iterator[SgNode]":
    """The names within declarators, such as C's `*name[3]`, and within patterns."""
    while waiting:
        node = waiting.pop(0)
        kind = node.kind()
        if kind.endswith("declarator"):
            inner = node.field_children("declarator") or node.field_children("name")
            waiting += inner or node.named_children()[-1:]
        elif kind in _FIELD_WITH_NAME:
            waiting += node.field_children(_FIELD_WITH_NAME[kind])
        elif _SEVERAL_NAMES.fullmatch(kind) and not node.is_leaf():
            waiting += node.named_children()
        elif kind not in (",", "value_binding_pattern"):
            yield node


def _plain_name(text: str) -> Name:
    """A name without quotes, pointers and type arguments: ("a", "B") for `&mut a::B<T>`."""
    if "operator" in text:
        text = re.sub(r"\boperator\s+(?=\W)", "operator", text)
    words = _TYPE_ARGUMENTS.sub("", text).split()
    if not words:
        return ()
    return split_symbol(words[-1].lstrip("&*:\"'`(").rstrip("\"'`)"))


def _extent_of(node: "SgNode") -> "list[SgNode]":
    """A definition's node, with its decorators, attributes and whatever else belongs to it."""
    parent = node.parent()
    if parent and node.kind() in _NUMBERED:
        value = node.field("value")
        if value is None or "iota" in value.text():
            return [parent]
    while parent and parent.kind() in _WRAPPERS:
        node = parent
        parent = node.parent()
    if parent and parent.kind() == "argument_list":  # as in Ruby's `private def name`
        node = parent.parent() or node
    nodes = [node]
    before = node.prev()
    while before and (before.kind() in _BEFORE or "comment" in before.kind()):
        if before.kind() in _BEFORE:
            nodes.insert(0, before)
        before = before.prev()
    after = node.next()
    while after and (after.kind() in _AFTER or "comment" in after.kind()):
        if after.kind() in _AFTER:
            nodes.append(after)
        after = after.next()
    return nodes
