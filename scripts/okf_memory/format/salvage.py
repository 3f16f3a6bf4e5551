"""Frontmatter that does not parse: reading what can be read, and repairing the usual slip."""

import re
from collections.abc import Iterator

from okf_memory.format.concept import TIERS, Frontmatter, Tier
from okf_memory.format.slips import is_tier_key, may_list_refs, meant_tier
from okf_memory.format.text import line_or_empty, lines_of
from okf_memory.format.yaml_nodes import YamlError, parse_yaml
from okf_memory.format.yaml_writing import inline_yaml

# A key at the start of a line, but not the `https:` of a URL. The keys that make a rule are
# recognised even when they are indented, or have `=` for the colon.
_KEY = re.compile(
    r"^(?:[^\S\n]*+[\"'“]?(?P<rule_key>(?i:governance|code[ _-]?refs?|x-okf-checks))"
    r"[\"'”]?[^\S\n]*[:=：]"
    r"|(?P<key>[A-Za-z_][\w-]*)[ \t]*:(?!//))",
    re.MULTILINE,
)
_CONFLICT_MARKER = re.compile(r"^([<=>|])\1{6}.*\n?", re.MULTILINE)
_ONE_LINE_FIELD = r"(?P<key>[\w-]+): +(?P<value>\S(?:.*\S)?)(?P<line_end>\s*)"
_COMMENT_OR_BULLET = r"(?m)(^|\s)#.*|^[^\S\n]*(?:[-–•]|\* )"
# Text up to a comma or a line end. A comma inside braces, as in `*.{ts,tsx}`, does not count.
_LIST_ITEM = r"(?:\{[^{}\n]*\}|[^,\n])+"
_SPACES_AND_QUOTES = " \xa0\t\r\"'“”‘’`"
_LIST_KEYS = ("code_refs", "tags")
_TEXT_KEYS = ("title", "description")


def read_or_salvage(source: str) -> Frontmatter:
    """The fields of another tool's frontmatter. Cursor's `globs: *.ts` is not YAML."""
    return _parse_mapping(source) or salvage_fields(source)


def salvage_fields(source: str) -> Frontmatter:
    """The fields of broken frontmatter, each read by itself.

    Where a key repeats, as after a merge, the reading that protects more wins.
    """
    fields: Frontmatter = {}
    for key, raw in _split_at_keys(_CONFLICT_MARKER.sub("", source)):
        if is_tier_key(key):
            fields[key] = _strictest_tier(fields.get(key), raw)
        elif key in _LIST_KEYS or may_list_refs(key):
            fields.setdefault(key, []).extend(_read_list(raw))
        elif key not in fields:
            fields[key] = _read_value_or_text(raw)
        elif key == "status":
            fields[key] = None  # either may say `deprecated`, which would lift a hold
    return fields


def quote_broken_values(source: str) -> str:
    """`source` with quotes around each one-line value that does not parse, as in `title: a: b`."""
    lines = lines_of(source)
    for number, line in enumerate(lines):
        continues_below = line_or_empty(lines, number + 1).startswith((" ", "\t"))
        if not continues_below:
            lines[number] = _quote_if_broken(line)
    return "".join(lines)


def _quote_if_broken(line: str) -> str:
    field = re.fullmatch(_ONE_LINE_FIELD, line)
    if field is None:
        return line
    key = field["key"]
    raw = field["value"]
    if _parse_value(raw) is not None or _parse_mapping(line) is not None:
        return line
    if key in _LIST_KEYS:
        quoted = inline_yaml(_read_list(raw))
    elif key in _TEXT_KEYS or not raw.startswith(("[", "{", '"', "'")):
        quoted = inline_yaml(raw)
    else:
        return line  # it was meant as YAML, and quotes would only hide the slip
    return f"{key}: {quoted}{field['line_end']}"


def _split_at_keys(source: str) -> Iterator[tuple[str, str]]:
    """Each key, with the raw text between it and the next key."""
    match = _KEY.search(source)
    while match:
        following = _KEY.search(source, match.end())
        end = len(source)
        if following:
            end = following.start()
        key = match["rule_key"] or match["key"]
        yield key, source[match.end() : end]
        match = following


def _strictest_tier(earlier: Tier | None, raw: str) -> Tier | None:
    """The strictest of the tier read earlier and those that `raw` names."""
    before_comment, _, _ = raw.partition("#")
    words = re.findall(r"\w+", before_comment.lower())
    named = [earlier, *words, meant_tier(before_comment)]
    for tier in TIERS:
        if tier in named:
            return tier
    return None


def _read_value_or_text(raw: str) -> object:
    """The value if `raw` parses, and otherwise its text on one line."""
    value = _parse_value(raw)
    if value is not None:
        return value
    return " ".join(raw.split()).strip("\"'")


def _read_list(raw: str) -> list[str]:
    """The items of a list, however its brackets, dashes and quotes were mistyped."""
    value = _parse_value(raw)
    if isinstance(value, list) and all(_is_single_item(item) for item in value):
        return value
    listing = re.sub(_COMMENT_OR_BULLET, "", raw).strip().removeprefix("[")
    if raw.lstrip().startswith("["):
        listing = listing.removesuffix("]")
    items = [item.strip(_SPACES_AND_QUOTES) for item in re.findall(_LIST_ITEM, listing)]
    return [item for item in items if item]


def _is_single_item(item: object) -> bool:
    # YAML runs items that are unevenly indented together, as "a - b".
    # It also takes the backslash of "src\tax.py" for an escape.
    return isinstance(item, str) and " - " not in item and item.isprintable()


def _parse_value(raw: str) -> object:
    """The value of the text after a key's colon. None if it is empty or does not parse."""
    mapping = _parse_mapping(f"value: {raw}")
    if mapping is None:
        return None
    return mapping.get("value")


def _parse_mapping(source: str) -> Frontmatter | None:
    try:
        root = parse_yaml(source)
    except YamlError:
        return None
    if root is None or not isinstance(root.value, dict):
        return None
    return root.value
