"""Laying out JSON as Prettier and Biome do, so that a project's format check passes on ours."""

import json
import os
import re

from okf_memory.disk.files import read_any_text

_LINE_WIDTH = 80
# Files whose indentation shows how the project's formatter is set.
_MODEL_FILES = ("biome.json", "biome.jsonc", "package.json", "deno.json", "composer.json")


def format_json(value: object, indent_step: str, indent: str = "", label: str = "") -> str:
    """`value` as JSON, for a line that opens with `indent` and then `label`, such as `"key": `."""
    inner = indent + indent_step
    if isinstance(value, dict) and value:
        lines = []
        for key, item in value.items():
            item_label = f"{json.dumps(key)}: "
            lines.append(inner + item_label + format_json(item, indent_step, inner, item_label))
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list):
        is_nested = any(isinstance(item, dict | list) for item in value)
        if is_nested or (value and not fits_on_line(indent + label + json.dumps(value))):
            lines = [inner + format_json(item, indent_step, inner) for item in value]
            return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    return json.dumps(value)


def fits_on_line(line: str) -> bool:
    """Whether a formatter would leave this line whole, with a comma after it."""
    return len(line.expandtabs(2)) < _LINE_WIDTH


def indent_step_in(text: str) -> str | None:
    """What one level of indentation is in a JSON text, if it has any."""
    first_indented_key = re.search(r'\n([ \t]+)"', text)
    if first_indented_key is None:
        return None
    return first_indented_key[1]


def project_indent_step(root: str) -> str:
    """The indentation for a new JSON file in the repository at `root`."""
    for name in _MODEL_FILES:
        if step := indent_step_in(read_any_text(os.path.join(root, name))):
            return step
    return "  "
