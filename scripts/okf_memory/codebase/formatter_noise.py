"""One spelling for the code that formatters spell in several ways.

Parentheses that only group are dropped, and every operation gets a pair of ours. So `(a * b) + c`
equals `a * b + c`, and differs from `a * (b + c)`.
"""

import re
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Part(NamedTuple):
    """Stands in for the `source` text, which is empty if we add the part."""

    role: Literal["noise", "string", "words", "name", "literal", "other"]
    source: str
    text: str = ""


Parts = list["SgNode | Part"]

_OPEN = Part("other", "", "(")
_CLOSE = Part("other", "", ")")
_OPERATIONS = (
    r"(binary|unary|ternary|conditional|boolean|comparison|not|additive|multiplicative|conjunction"
    r"|disjunction|equality|prefix|prefix_unary|unary_op|as|satisfies|cast|type_cast|pointer"
    r"|reference|range|await|yield|sequence|named|assignment|update|elvis|instanceof)"
    r"_(expression|operator)|binary|unary|conditional|await|lambda|arrow_function"
    r"|(union|intersection|function|conditional|index_type_query|readonly)(_type)?"
)
_ASSOCIATIVE = {"&&", "||", "??", "|", "&", "and", "or"}
_PYTHON_TUPLES = {"tuple", "tuple_pattern", "expression_list", "pattern_list"}
_INTERPOLATIONS = {"interpolation", "template_substitution", "interpolated_expression"}
_QUOTED = r"""(?s)([A-Za-z@$]*)(#*)("{3}|'{3}|["'`])(.*)\3\2"""
_CODE_TAG = r"(?s)css|html|gql|graphql|keyframes|styled\b.*|\w+\.each"
_SCRIPTS = {"javascript", "typescript", "tsx"}
# Nodes of JavaScript that start with a key, which may be quoted or not.
_KEYED = {
    "enum_assignment",
    "field_definition",
    "method_definition",
    "method_signature",
    "pair",
    "pair_pattern",
    "property_signature",
    "public_field_definition",
}


def parts_of(node: "SgNode", kind: str, language: str) -> Parts:
    """What to read in place of a node that has children."""
    children = node.children()
    parts = None
    if language == "python":
        parts = _python_parts(node, kind, children)
    elif language in _SCRIPTS:
        parts = _script_parts(node, kind, children)
    elif language == "rust":
        parts = _rust_parts(node, kind, children)
    if parts is not None:
        return parts
    if kind.startswith("parenthesized_"):
        return _without(children, "(", ")")
    if _is_operation(kind):
        return [_OPEN, *_chain_parts(children), _CLOSE]
    return list(children)


def _chain_parts(children: "list[SgNode]") -> Parts:
    """An operation's parts. Those of `a || b || c` are one list, however it is grouped."""
    operator = _associative_operator(children)
    if not operator:
        return list(children)
    parts: Parts = []
    waiting: Parts = list(reversed(children))
    while waiting:
        item = waiting.pop()
        if isinstance(item, Part):
            parts.append(item)
        elif item.kind().startswith("parenthesized_"):
            waiting += reversed(_without(item.children(), "(", ")"))
        elif _is_operation(item.kind()) and _associative_operator(item.children()) == operator:
            waiting += reversed(item.children())
        else:
            parts.append(item)
    return parts


def _associative_operator(children: "list[SgNode]") -> str:
    for child in children[1:]:
        if child.kind() in _ASSOCIATIVE:
            return child.kind()
    return ""


@cache
def _is_operation(kind: str) -> bool:
    return bool(re.fullmatch(_OPERATIONS, kind))


def _python_parts(node: "SgNode", kind: str, children: "list[SgNode]") -> Parts | None:
    if kind == "block":
        return [Part("other", "", "{"), *children, Part("other", "", "}")]
    if kind == "expression_statement" and _is_docstring(children[0]):
        return [Part("noise", node.text())]
    if kind in _PYTHON_TUPLES:
        if not any(child.kind() == "," for child in children) and _code_in(node):
            return _without(children, "(", ")")  # the grammar takes `(a) = b` for a tuple
        return [_OPEN, *_without(children, "(", ")"), _CLOSE]
    if kind in ("import_from_statement", "future_import_statement", "with_clause"):
        return _without(children, "(", ")", ",")
    if kind == "argument_list" and not _code_in(node) and _parent_kind(node) == "class_definition":
        return [Part("noise", node.text())]
    return None


def _is_docstring(node: "SgNode") -> bool:
    is_string = node.kind() in ("string", "concatenated_string")
    return is_string and node.find(kind="interpolation") is None


def _script_parts(node: "SgNode", kind: str, children: "list[SgNode]") -> Parts | None:
    if kind == "formal_parameters" and _parent_kind(node) == "arrow_function":
        return _without(children, "(", ")", ",")
    if kind in ("object_type", "interface_body"):
        return _without(children, ",")
    if kind == "union_type" and children[0].kind() == "|":
        return _without(children, "|")
    if kind == "intersection_type" and children[0].kind() == "&":
        return _without(children, "&")
    if kind == "arguments" and not _code_in(node) and _parent_kind(node) == "new_expression":
        return [Part("noise", node.text())]
    if kind == "jsx_element":
        return [_jsx_part(child) for child in children]
    if kind == "regex":
        pattern, _, flags = node.text().rpartition("/")
        return [Part("literal", node.text(), f"{pattern}/{''.join(sorted(flags))}")]
    if kind in _KEYED:
        key = node.field("key") or node.field("name") or node.field("property")
        if key and key.kind() == "string":
            parts: Parts = list(children)
            parts[children.index(key)] = Part("name", key.text(), key.text()[1:-1])
            return parts
    return None


def _jsx_part(node: "SgNode") -> "SgNode | Part":
    """Text in JSX is wrapped at will, and a space at the end of a line becomes `{" "}`."""
    text = node.text()
    if node.kind() == "jsx_text" or text in ('{" "}', "{' '}"):
        words = re.sub(r"""\{["'] ["']\}""", "", text).split()
        return Part("words", text, " ".join(words))
    return node


def _rust_parts(node: "SgNode", kind: str, children: "list[SgNode]") -> Parts | None:
    if kind == "block" and _parent_kind(node) in ("closure_expression", "match_arm"):
        statements = _code_in(node)
        if len(statements) == 1:
            return _without(children, "{", "}")
    if kind in ("match_arm", "where_clause"):
        return _without(children, ",")
    if kind == "or_pattern":
        return _without(children, "|")
    return None


def _code_in(node: "SgNode") -> "list[SgNode]":
    return [child for child in node.named_children() if "comment" not in child.kind()]


def _parent_kind(node: "SgNode") -> str:
    parent = node.parent()
    if parent is None:
        return ""
    return parent.kind()


def _without(children: "list[SgNode]", *kinds: str) -> Parts:
    parts: Parts = []
    for child in children:
        if child.kind() in kinds:
            parts.append(Part("noise", child.text()))
        else:
            parts.append(child)
    return parts


def string_parts(node: "SgNode", language: str) -> Parts:
    """A string without its quotes, in pieces around any code within it."""
    source = node.text()
    quoted = re.fullmatch(_QUOTED, source)
    if quoted is None:
        return [Part("literal", source, source)]
    prefix, _, quote, rest = quoted.groups()
    prefix = prefix.lower()
    is_raw = "r" in prefix or "@" in prefix or (quote == "'" and language in ("php", "ruby"))
    parts: Parts = [Part("noise", source[: quoted.start(4)])]
    if "b" in prefix and not _follows_string(node):
        parts.append(Part("other", "", "b"))
    is_code = quote == "`" and _is_embedded_code(node)

    def piece(source: str) -> Part:
        if is_code:
            return Part("string", source, re.sub(r"""[\s;"']""", "", source))
        return Part("string", source, _plain_string(source, prefix, is_raw))

    for child in node.children():
        if child.kind() in _INTERPOLATIONS:
            before, _, rest = rest.partition(child.text())
            parts += [piece(before), child]
    return [*parts, piece(rest), Part("noise", source[quoted.end(4) :])]


def _follows_string(node: "SgNode") -> bool:
    before = node.prev()
    return before is not None and before.kind() == "string"


def _is_embedded_code(node: "SgNode") -> bool:
    """Whether a template has a tag, as in css`...`, by which Prettier knows to format it."""
    tag = node.prev()
    return tag is not None and bool(re.fullmatch(_CODE_TAG, tag.text()))


def _plain_string(text: str, prefix: str, is_raw: bool) -> str:
    if "f" in prefix:
        text = text.replace("{{", "{").replace("}}", "}")
    if "\\" in text:
        text = re.sub(r"""\\(["'])|(\\.)""", r"\1\2", text)
        text = re.sub(r"\\(x\w\w|u\w{4}|U\w{8}|N\{.*?\})", lambda match: match[0].lower(), text)
        if is_raw:
            text = re.sub(r"\\\\?", r"\\\\", text)
    return text


def plain_number(text: str) -> str:
    """One spelling for `1.`, `1.0` and `1.00`, for `.5E+3` and `0.5e3`, for `1_000` and `1000`."""
    text = text.lower().replace("_", "").replace("'", "")
    if match := re.fullmatch(r"(\d*)\.(\d*?)0*(e.*|j)?", text):
        whole, fraction, ending = match.groups("")
        text = f"{whole or 0}.{fraction or 0}{ending}"
    return text.replace("e+", "e")
