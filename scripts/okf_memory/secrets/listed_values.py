"""Several secrets under one name: in a list, in a mapping, or with commas between them."""

import re
from collections.abc import Iterator

from okf_memory.secrets.stated_values import Judge, is_random
from okf_memory.secrets.values import Span, describes_secret

_REACH = 2_000  # characters
_MOST_LINES = 16
_PLURALS = ("passwords", "secrets", "tokens", "keys")
_IN_BRACKETS = rf"[\[{{]([^\[\]{{}}]{{1,{_REACH}}}+)[\]}}]"
_WITH_COMMAS = r"""(["']?(?>[\w+/=.-]{1,200}+,){1,16}+[\w+/=.-]{1,200}+)"""
_CLASS_NAME = r"(?:[A-Z][a-z]{1,20}+\d{0,4}+){2,9}"  # such as Route53Admin
_LABEL = r"""["']?(?P<label>[\w.-]{1,40}+)["']?: ?"""
# One word, perhaps quoted, that is all of its item.
_VALUE = r"""["']?(?P<value>[^\s"',`]{8,200}+)["']?(?= {0,9}+(?:[,\r\n#]|$))"""
_INLINE_ITEM = rf"\s{{0,40}}+(?:{_LABEL})?{_VALUE}|[^,]++"  # or else all of another item
_YAML_ITEM = rf"\n {{0,40}}+(?=- |\S+: )(?:- )?(?:{_LABEL})?{_VALUE}"


def listed_values(text: str, start: int, name: str, is_secret: Judge, kind: str) -> Iterator[Span]:
    """The secrets in the collection that begins at `start`, just after the = or colon of `name`."""
    is_plural = name.lower() in _PLURALS
    for item in _items_at(text, start, is_plural):
        # Under the name of one secret, a mapping has that secret's settings.
        if item["label"] and (not is_plural or describes_secret(f"_{item['label']}")):
            continue
        value = item["value"] or ""
        if is_random(value) and is_secret(value) and not re.fullmatch(_CLASS_NAME, value):
            yield *item.span("value"), kind


def _items_at(text: str, start: int, is_plural: bool) -> Iterator[re.Match[str]]:
    if text.startswith(("\n", "\r\n"), start):
        return re.compile(_YAML_ITEM).finditer(text, start, _end_of_yaml_block(text, start))
    items = re.compile(_IN_BRACKETS).match(text, start)
    if items is None and is_plural:
        items = re.compile(_WITH_COMMAS).match(text, start)
    if items is None:
        return iter(())
    return re.compile(_INLINE_ITEM).finditer(text, *items.span(1))


def _end_of_yaml_block(text: str, start: int) -> int:
    """The end of the lines that belong to the key whose line ends at `start`."""
    _, _, key_line = text[max(start - _REACH, 0) : start].rpartition("\n")
    indent = " " * (len(key_line) - len(key_line.lstrip(" -")))
    line_end, *lines = text[start : start + _REACH].split("\n", _MOST_LINES + 1)
    end = start + len(line_end)
    for line in lines[:_MOST_LINES]:
        if not line.startswith((f"{indent} ", f"{indent}- ")):
            break
        end += len(line) + 1
    return end
