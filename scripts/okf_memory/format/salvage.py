"""What can be read from frontmatter that does not parse, and the repair for the usual slip."""

import re
from typing import Any

from okf_memory.format.concept import TIERS
from okf_memory.format.text import lines_of

# The keys that make a hold are recognised even when indented or missing the space.
_KEY = re.compile(
    r"^(?:[ \t]*(governance|code_refs)[ \t]*[:=]|([A-Za-z_][\w-]*)[ \t]*:(?!//))", re.MULTILINE
)
_CONFLICT_MARKER = re.compile(r"^([<=>|])\1{6}.*\n?", re.MULTILINE)
_LISTS = ("code_refs", "tags")


def salvage(source: str) -> dict[str, Any]:
    """Read each key by itself. Where a key repeats, the reading that protects more wins."""
    source = _CONFLICT_MARKER.sub("", source)
    fields: dict[str, Any] = {}
    starts = list(_KEY.finditer(source))
    for match, end in zip(starts, [*(m.start() for m in starts[1:]), len(source)], strict=False):
        key, raw = match[1] or match[2], source[match.end() : end]
        if key == "governance":
            named = re.findall(r"\w+", f"{fields.get(key)} {raw.partition('#')[0]}".lower())
            fields[key] = next((tier for tier in TIERS if tier in named), None)
        elif key in _LISTS:
            fields.setdefault(key, []).extend(_items(raw))
        elif key == "status" and key in fields:
            fields[key] = None
        else:
            value = _value(raw)
            fields.setdefault(key, " ".join(raw.split()).strip("\"'") if value is None else value)
    return fields


def quote_broken_values(source: str) -> str:
    """Quote each one-line value that is text but does not parse as it stands."""
    from okf_memory.format.splice import inline_yaml

    lines = lines_of(source)
    for number, line in enumerate(lines):
        match = re.fullmatch(r"([\w-]+): +(\S(?:.*\S)?)(\s*)", line)
        continues = "".join(lines[number + 1 : number + 2]).startswith((" ", "\t"))
        if not match or continues or _value(match[2]) is not None or _parses(line):
            continue
        if match[1] in _LISTS:
            lines[number] = f"{match[1]}: {inline_yaml(_items(match[2]))}{match[3]}"
        elif match[1] in ("title", "description") or match[2][0] not in "[{\"'":
            lines[number] = f"{match[1]}: {inline_yaml(match[2])}{match[3]}"
    return "".join(lines)


def _parses(source: str) -> bool:
    return _mapping(source) is not None


def _value(raw: str) -> Any:
    return (_mapping(f"value: {raw}") or {}).get("value")


def _mapping(source: str) -> Any:
    from okf_memory.format.yaml_nodes import YamlError, parse_yaml

    try:
        root = parse_yaml(source)
    except YamlError:
        return None
    return root.value if root and isinstance(root.value, dict) else None


def _items(raw: str) -> list[str]:
    value = _value(raw)
    if isinstance(value, list) and all(isinstance(v, str) and " - " not in v for v in value):
        return value
    listing = re.sub(r"(?m)(^|\s)#.*|^[ \t]*(?:-|\* )", "", raw).strip().removeprefix("[")
    listing = listing.removesuffix("]") if raw.lstrip().startswith("[") else listing
    items = re.findall(r"(?:\{[^{}\n]*\}|[^,\n])+", listing)
    return [cleaned for item in items if (cleaned := item.strip(" \t\r\"'“”‘’`"))]
