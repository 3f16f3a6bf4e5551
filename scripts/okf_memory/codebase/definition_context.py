"""What stands outside a definition and yet changes its meaning."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CONDITIONAL = r"preproc_(?:if|ifdef|elif|elifdef|else)"
# Members of enums in Java, Kotlin and Swift, whose place is their ordinal.
_ORDERED = ("enum_constant", "enum_entry")
_VISIBILITIES = ("private", "protected", "public")


def context_of(node: "SgNode") -> Iterator[str]:
    """Words for the conditions, visibility, place and directives that apply to a definition."""
    for ancestor in node.ancestors():
        if re.fullmatch(_CONDITIONAL, ancestor.kind()):
            condition = re.split(r"\n|//|/\*", ancestor.text(), maxsplit=1)[0]
            yield "".join(condition.split())
    parent = node.parent()
    if parent is None:
        return
    if node.kind() in _ORDERED:
        members = [each for each in parent.children() if each.kind() in _ORDERED]
        yield "," * members.index(node)  # as many as stand before it
    if parent.kind() in ("body_statement", "field_declaration_list"):
        yield from _visibility_of(node, parent)
    yield from _go_directives(node)
    if parent.kind() == "var_declaration":
        yield from _go_directives(parent)


def _visibility_of(node: "SgNode", parent: "SgNode") -> list[str]:
    """The last `private` or the like above a member, as Ruby and C++ have them."""
    visibility = []
    for member in parent.named_children():
        if member == node:
            break
        if member.kind() in ("identifier", "access_specifier") and member.text() in _VISIBILITIES:
            visibility = [member.text()]
    return visibility


def _go_directives(node: "SgNode") -> Iterator[str]:
    before = node.prev()
    while before and (before.kind() == "comment" or not before.text().strip()):
        if before.text().startswith("//go:"):
            yield before.text().strip()
        before = before.prev()
