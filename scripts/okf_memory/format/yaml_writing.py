"""Writing values as YAML that readers of both version 1.1 and 1.2 take the same way."""

import json
import re

from okf_memory.format.concept import CHECKS_KEY

# Text that needs no quotes. It starts with a letter, has only harmless signs, does not end in a
# space, and is not a word such as `no` or `off`, which YAML 1.1 reads as a boolean.
_NEEDS_NO_QUOTES = re.compile(
    r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d][\w ./()+-]*(?<! )"
)
# Characters that JSON writes as they are, but that YAML refuses or takes for line breaks.
_NEEDS_ESCAPE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def inline_yaml(value: object, quote: str = "") -> str:
    """`value` as YAML on one line. Text goes in the given kind of quotes, if they can hold it."""
    if isinstance(value, dict):
        pairs = [inline_pair(key, item) for key, item in value.items()]
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list):
        items = [inline_yaml(item) for item in value]
        return "[" + ", ".join(items) + "]"
    if isinstance(value, str):
        if quote == "'" and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        if quote != '"' and _NEEDS_NO_QUOTES.fullmatch(value):
            return value
    as_json = json.dumps(value, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", as_json)


def inline_pair(key: str, value: object) -> str:
    """`key: value` as YAML on one line."""
    return f"{inline_yaml(key)}: {inline_yaml(value)}"


def field_lines(key: str, value: object, indent: str, newline: str) -> str:
    """The line for a new key. A list that holds mappings gets a further line for each item."""
    if key == CHECKS_KEY and isinstance(value, list):
        lines = [f"{key}:", *(line for item in value for line in _check_lines(item))]
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        lines = [f"{inline_yaml(key)}:"]
        lines += [f"  - {inline_yaml(item)}" for item in value]
    else:
        lines = [inline_pair(key, value)]
    return "".join(indent + line + newline for line in lines)


def _check_lines(check: object) -> list[str]:
    """A check with a line for each key. In single quotes, a pattern's backslashes stay single."""
    if not isinstance(check, dict) or not check:
        return [f"  - {inline_yaml(check)}"]
    first, *rest = [inline_yaml(key) + ": " + inline_yaml(text, "'") for key, text in check.items()]
    return [f"  - {first}", *(f"    {pair}" for pair in rest)]
