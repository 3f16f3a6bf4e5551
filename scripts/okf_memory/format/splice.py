"""Edits to a concept's text that leave every other byte alone."""

import json
import re
from collections.abc import Mapping
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.format.frontmatter_block import Layout, layout_of
from okf_memory.format.text import Edit, apply_edits, newline_of, one_line
from okf_memory.format.yaml_nodes import Node, YamlError, parse_yaml

# Plain only where YAML 1.1 readers agree that it is text.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d][\w ./()+-]*(?<! )")
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def inline_yaml(value: Any, quote: str = "") -> str:
    """`value` as YAML on one line, in the given quotes where they can hold it."""
    if isinstance(value, dict):
        return (
            "{ " + ", ".join(f"{inline_yaml(k)}: {inline_yaml(v)}" for k, v in value.items()) + " }"
        )
    if isinstance(value, list):
        return "[" + ", ".join(inline_yaml(item) for item in value) + "]"
    if isinstance(value, str) and quote == "'" and value.isprintable():
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, str) and quote != '"' and _PLAIN.fullmatch(value):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


def compose_concept(fields: Mapping[str, Any], body: str) -> str:
    """The text of a new concept."""
    lines = "".join(_new_field(key, value, "", "\n") for key, value in fields.items())
    return set_body(f"---\n{lines}---\n", body)


def set_body(text: str, body: str) -> str:
    layout, newline = _layout(text), newline_of(text)
    head, old = text[: layout.body_start], text[layout.body_start :]
    wanted = body.replace("\r\n", "\n").strip("\n")
    if wanted == old.replace("\r\n", "\n").strip("\n"):
        return text
    if not wanted:
        return head
    gap = old[: len(old) - len(old.lstrip("\r\n"))] if old.strip() else newline
    fence_end = "" if head.endswith("\n") else newline
    return head + fence_end + gap + (wanted + "\n").replace("\n", newline)


def set_fields(text: str, changes: Mapping[str, Any]) -> str:
    """Set top-level frontmatter keys. None removes one."""
    layout, newline = _layout(text), newline_of(text)
    source = text[layout.yaml_start : layout.yaml_end]
    root = parse_yaml(source) or Node({}, 0, 0, "block", [])
    wanted = {key: value for key, value in root.value.items() if key not in changes}
    wanted |= {key: value for key, value in changes.items() if value is not None}
    for gently in (True, False):
        edited = _with_changes(source, root, changes, newline, gently)
        if _reads_as(edited, wanted):
            return text[: layout.yaml_start] + edited + text[layout.yaml_end :]
    raise Refusal(
        f"'{one_line(', '.join(changes), 80)}' cannot be changed without disturbing other "
        "frontmatter (an anchor, or a one-line mapping). Edit the file by hand."
    )


def _layout(text: str) -> Layout:
    layout = layout_of(text)
    if layout is None:
        raise Refusal("The file has no frontmatter. Open it with a block between two --- lines.")
    return layout


def _with_changes(
    source: str, root: Node, changes: Mapping[str, Any], newline: str, gently: bool
) -> str:
    """`gently` edits inside a list or mapping. Otherwise a changed value is written afresh."""
    pairs, indent = root.pairs(), source[_line_start(source, root.start) : root.start]
    edits: list[Edit] = []
    added = []
    for key, value in changes.items():
        if key not in pairs:
            added += [] if value is None else [_new_field(key, value, indent, newline)]
            continue
        name, old = pairs[key]
        if value is None:
            edits.append((_line_start(source, name.start), _line_end(source, old.end), ""))
        elif gently:
            edits += _edits(source, name, old, value, newline)
        elif not _same(old.value, value):
            edits.append(_replacement(source, name, old, value))
    return apply_edits(source, edits) + "".join(added)


def _reads_as(source: str, wanted: dict[str, Any]) -> bool:
    try:
        root = parse_yaml(source)
    except YamlError as error:
        if error.kind == "past a limit":
            raise Refusal(f"The frontmatter is too large: {error}. Simplify it.") from None
        return False
    return _same(root.value if root else {}, wanted)


def _same(one: Any, other: Any) -> bool:
    """Unlike ==, this tells 1 from true."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _new_field(key: str, value: Any, indent: str, newline: str) -> str:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        items = "".join(f"{indent}  - {inline_yaml(item)}{newline}" for item in value)
        return f"{indent}{inline_yaml(key)}:{newline}{items}"
    return f"{indent}{inline_yaml(key)}: {inline_yaml(value)}{newline}"


def _edits(source: str, key: Node | None, old: Node, new: Any, newline: str) -> list[Edit]:
    """The smallest edits that turn `old` into `new`."""
    if _same(old.value, new):
        return []
    if old.children and type(old.value) is type(new):
        if isinstance(new, dict) and new.keys() == old.value.keys():
            parts = [(*pair, new[name]) for name, pair in old.pairs().items()]
            return [edit for part in parts for edit in _edits(source, *part, newline)]
        if isinstance(new, dict) and new.keys() > old.value.keys():
            shared = {name: new[name] for name in old.value}
            added = {name: value for name, value in new.items() if name not in shared}
            edits = _edits(source, key, old, shared, newline)
            return [*edits, _addition(source, old, added, newline)]
        if isinstance(new, list) and len(new) == len(old.children):
            items = zip(old.children, new, strict=True)
            return [edit for item in items for edit in _edits(source, None, *item, newline)]
        if isinstance(new, list) and new:
            return _list_edits(source, old, new, newline)
    return [_replacement(source, key, old, new)]


def _addition(source: str, mapping: Node, added: dict[str, Any], newline: str) -> Edit:
    if mapping.style == "flow":
        end = mapping.children[-1].end
        return end, end, "".join(f", {inline_yaml(k)}: {inline_yaml(v)}" for k, v in added.items())
    indent = " " * (mapping.start - _line_start(source, mapping.start))
    end = _line_end(source, mapping.end)
    return end, end, "".join(_new_field(k, v, indent, newline) for k, v in added.items())


def _list_edits(source: str, old: Node, new: list[Any], newline: str) -> list[Edit]:
    """Drop the items that go and append the ones that come, so the rest keep their comments."""
    kept: list[Node] = []
    for item in old.children:
        if len(kept) < len(new) and _same(item.value, new[len(kept)]):
            kept.append(item)
    added = [inline_yaml(value) for value in new[len(kept) :]]
    if old.style == "flow" and len(kept) == len(old.children):
        return [(kept[-1].end, kept[-1].end, "".join(f", {item}" for item in added))]
    if old.style == "flow":
        items = [source[item.start : item.end] for item in kept] + added
        return [(old.start, old.end, f"[{', '.join(items)}]")]
    first = old.children[0].start
    dash = source[_line_start(source, first) : first]
    end, staying = _line_end(source, old.end), {item.start for item in kept}
    return [
        (_line_start(source, item.start), _line_end(source, item.end), "")
        for item in old.children
        if item.start not in staying
    ] + [(end, end, "".join(dash + item + newline for item in added))]


def _replacement(source: str, key: Node | None, old: Node, new: Any) -> Edit:
    text = inline_yaml(new, old.style)
    if key is None or (old.start < old.end and "\n" not in source[key.end : old.end]):
        return old.start, old.end, text
    colon = source.find(":", key.end) + 1
    comment = re.match(r"[ \t]*(?:[|>][-+\d]*)?([ \t]+#[^\r\n]*)", source[colon : old.end])
    return colon, max(colon, old.end), f" {text}{comment[1] if comment else ''}"


def _line_start(source: str, offset: int) -> int:
    return source.rfind("\n", 0, offset) + 1


def _line_end(source: str, offset: int) -> int:
    return source.find("\n", offset) + 1 or len(source)
