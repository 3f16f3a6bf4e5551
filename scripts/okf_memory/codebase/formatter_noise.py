"""One spelling for the code that formatters spell in several ways.

Parentheses that only group are dropped, and every operation gets a pair of ours. So `(a * b) + c`
equals `a * b + c`, and differs from `a * (b + c)`.
"""

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Part(NamedTuple):
    """Stands in for the `source` text, which is empty if we add the part."""

    role: Literal["noise", "string", "name", "literal", "other"]
    source: str
    text: str = ""


_OPEN = Part("other", "", "(")
_CLOSE = Part("other", "", ")")
_OPERATIONS = re.compile(
    r"(binary|unary|ternary|conditional|boolean|comparison|not|additive|multiplicative|conjunction"
    r"|disjunction|as|satisfies|cast|type_cast|pointer|reference|range|await|yield|sequence|named"
    r"|assignment)_(expression|operator)|binary|unary|await|lambda|arrow_function"
    r"|(union|intersection|function|conditional)_type"
)
_PYTHON_TUPLES = {"tuple", "tuple_pattern", "expression_list", "pattern_list"}
_INTERPOLATIONS = {"interpolation", "template_substitution", "interpolated_expression"}
_QUOTED = re.compile(r"""([A-Za-z@$]*)(#*)("{3}|'{3}|["'`])(.*)\3\2""", re.DOTALL)
_SCRIPTS = {"javascript", "typescript", "tsx"}


def parts_of(node: "SgNode", kind: str, language: str) -> "list[SgNode | Part]":
    """What to read in place of a node that has children."""
    children = node.children()
    if kind.startswith("parenthesized_"):
        return _without(children, "(", ")")
    if _OPERATIONS.fullmatch(kind):
        return [_OPEN, *children, _CLOSE]
    if language == "python":
        if kind == "block":
            return [Part("other", "", "{"), *children, Part("other", "", "}")]
        if kind in _PYTHON_TUPLES:
            return [_OPEN, *_without(children, "(", ")"), _CLOSE]
        if kind == "expression_statement" and children[0].kind() == "string":
            return [Part("noise", node.text())]
        if kind in ("import_from_statement", "with_clause"):
            return _without(children, "(", ")", ",")
    if language in _SCRIPTS and kind == "formal_parameters":
        return _without(children, "(", ")", ",")
    return list(children)


def _without(children: "list[SgNode]", *kinds: str) -> "list[SgNode | Part]":
    parts: list[SgNode | Part] = []
    for child in children:
        if child.kind() in kinds:
            parts.append(Part("noise", child.text()))
        else:
            parts.append(child)
    return parts


def string_parts(node: "SgNode", language: str) -> "list[SgNode | Part]":
    """A string without its quotes, in pieces around any code within it."""
    source = node.text()
    quoted = _QUOTED.fullmatch(source)
    if quoted is None:
        return [Part("literal", source, source)]
    parts: list[SgNode | Part] = [Part("noise", source[: quoted.start(4)])]
    rest = quoted[4]
    for child in node.children():
        if child.kind() in _INTERPOLATIONS:
            before, _, rest = rest.partition(child.text())
            parts += [_string_piece(before), child]
    return [*parts, _string_piece(rest), Part("noise", source[quoted.end(4) :])]


def _string_piece(source: str) -> Part:
    return Part("string", source, re.sub(r"""\\(["'])|(\\.)""", r"\1\2", source))


def plain_number(text: str) -> str:
    return text.lower()
