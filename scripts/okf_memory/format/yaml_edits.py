"""Working out the edits that change values in YAML text and keep its comments and style."""

import json
import re
from typing import Any

from okf_memory.format.concept import Frontmatter
from okf_memory.format.text import Edit, apply_edits, line_end, line_start
from okf_memory.format.yaml_nodes import Node
from okf_memory.format.yaml_writing import field_lines, inline_pair, inline_yaml

# After a key's colon: perhaps a block sign such as `>-`, and then a comment.
_COMMENT_AFTER_COLON = r"[ \t]*(?:[|>][-+\d]*)?(?P<comment>[ \t]+#[^\r\n]*)"


def is_same_value(one: object, other: object) -> bool:
    """Whether two YAML values are equal. Unlike ==, this tells 1 from true."""
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


class YamlEditor:
    """Edits one YAML text. The nodes that it is given must have been parsed from that text."""

    def __init__(self, source: str, newline: str) -> None:
        self._source = source
        self._newline = newline

    def change_keys(self, root: Node, changes: Frontmatter, *, edit_inside: bool) -> str:
        """The text with top-level keys set, or removed where the value is None.

        With `edit_inside`, only the parts of a list or mapping that differ are touched.
        Otherwise a changed value is written afresh.
        """
        pairs = root.pairs()
        indent = self._text_before(root)
        edits: list[Edit] = []
        added = []
        for name, new in changes.items():
            if name not in pairs:
                if new is not None:
                    added.append(field_lines(name, new, indent, self._newline))
                continue
            key, old = pairs[name]
            if new is None:
                edits.append(self._remove_lines(key.start, old.end))
            elif edit_inside:
                edits += self._edit_value(key, old, new)
            elif not is_same_value(old.value, new):
                edits.append(self._replace_value(key, old, new))
        return apply_edits(self._source, edits) + "".join(added)

    def _edit_value(self, key: Node | None, old: Node, new: Any) -> list[Edit]:
        """The smallest edits that turn `old` into `new`. An item of a list has no `key`."""
        if is_same_value(old.value, new):
            return []
        if old.children and new:
            are_mappings = isinstance(old.value, dict) and isinstance(new, dict)
            if are_mappings and new.keys() >= old.value.keys():
                return self._edit_mapping(old, new)
            if isinstance(old.value, list) and isinstance(new, list):
                return self._edit_list(old, new)
        return [self._replace_value(key, old, new)]

    def _edit_mapping(self, old: Node, new: Frontmatter) -> list[Edit]:
        """The edits for a mapping that keeps all of its keys, and may gain some."""
        edits = []
        for name, (key, value) in old.pairs().items():
            edits += self._edit_value(key, value, new[name])
        added = {name: value for name, value in new.items() if name not in old.value}
        if added:
            edits.append(self._append_keys(old, added))
        return edits

    def _append_keys(self, mapping: Node, added: Frontmatter) -> Edit:
        if mapping.style == "flow":
            pairs = [inline_pair(name, value) for name, value in added.items()]
            return _append_in_brackets(mapping, pairs)
        indent = " " * len(self._text_before(mapping))
        lines = [field_lines(name, value, indent, self._newline) for name, value in added.items()]
        return self._insert_below(mapping, lines)

    def _edit_list(self, old: Node, new: list[object]) -> list[Edit]:
        """The edits for a list. Items that stay are not rewritten, so they keep their comments."""
        if len(new) == len(old.children):
            edits = []
            for old_item, new_item in zip(old.children, new, strict=True):
                edits += self._edit_value(None, old_item, new_item)
            return edits
        # Keep the old items that `new` opens with, drop the others, and append what is left.
        kept: list[Node] = []
        dropped: list[Node] = []
        for item in old.children:
            if len(kept) < len(new) and is_same_value(item.value, new[len(kept)]):
                kept.append(item)
            else:
                dropped.append(item)
        added = [inline_yaml(value) for value in new[len(kept) :]]
        if old.style != "flow":
            return self._edit_block_list(old, dropped, added)
        if not dropped:
            return [_append_in_brackets(old, added)]
        items = [self._source[item.start : item.end] for item in kept] + added
        return [(old.start, old.end, f"[{', '.join(items)}]")]

    def _edit_block_list(self, old: Node, dropped: list[Node], added: list[str]) -> list[Edit]:
        edits = [self._remove_lines(item.start, item.end) for item in dropped]
        indent_and_dash = self._text_before(old.children[0])
        lines = [indent_and_dash + item + self._newline for item in added]
        edits.append(self._insert_below(old, lines))
        return edits

    def _replace_value(self, key: Node | None, old: Node, new: object) -> Edit:
        """The edit that writes `new`, on one line, in place of `old`."""
        text = inline_yaml(new, quote=old.style)
        if key is None:
            return old.start, old.end, text
        is_empty = old.start >= old.end
        fits_on_key_line = "\n" not in self._source[key.end : old.end]
        if fits_on_key_line and not is_empty:
            return old.start, old.end, text
        # Put the new value beside its key, and keep a comment that stood there.
        after_colon = self._source.find(":", key.end) + 1
        if match := re.match(_COMMENT_AFTER_COLON, self._source[after_colon : old.end]):
            text += match["comment"]
        return after_colon, max(after_colon, old.end), f" {text}"

    def _remove_lines(self, start: int, end: int) -> Edit:
        """The edit that removes every line from the one at offset `start` to the one at `end`."""
        return line_start(self._source, start), line_end(self._source, end), ""

    def _insert_below(self, node: Node, lines: list[str]) -> Edit:
        offset = line_end(self._source, node.end)
        return offset, offset, "".join(lines)

    def _text_before(self, node: Node) -> str:
        """The text that stands before `node` on its first line."""
        return self._source[line_start(self._source, node.start) : node.start]


def _append_in_brackets(collection: Node, items: list[str]) -> Edit:
    """The edit that adds `items` after the last one in `[a, b]` or `{ a: 1 }`."""
    offset = collection.children[-1].end
    return offset, offset, "".join(f", {item}" for item in items)
