"""Slips in a rule's frontmatter: reading what was meant, and saying what to write instead."""

import re
from collections.abc import Iterator

from okf_memory.format.concept import (
    CHECKS_KEY,
    HOLD_SPELLINGS,
    Frontmatter,
    Problem,
    Tier,
    as_list,
    as_text,
)
from okf_memory.format.text import line_number
from okf_memory.format.yaml_nodes import Node
from okf_memory.format.yaml_writing import inline_yaml

# Keys are compared in lower case, without their hyphens, underscores and spaces.
_TIER_KEY = r"g[ov]{2}[a-z]{2,7}[cs]e?s?|govern|tier"
_REFS_KEY = r"codere?f(?:s*|erences?)|coderesf|codesrefs?"
# These mean refs only in a rule that has no others.
_OTHER_REFS_KEY = r"refs?|(?:code)?(?:paths?|files?)|globs?|appl(?:y|ies)to"
_CHECKS_KEY = r"x?(?:okf)?che?c?ks?"
_KIND_OF_CHECK = r"forbid(?:code|command)?|require|changewith"
_DESCRIBING_KEYS = ("type", "title", "description")
_CONSTRAINT = r"cons?tr?a?i?a?n+t?s?|constrained"
# Any word that `meant_tier` takes for a tier.
_TIER_WORD = rf"(?<![a-z])(?:on)?(?:(?:{'|'.join(HOLD_SPELLINGS)})s?|{_CONSTRAINT})(?![a-z])"
# Among the letters of a frontmatter, what `_lists_checks` needs beside the key.
_SIGN_OF_OUR_CHECKS = r"okfch|forbid|changewith|require"


def meant_tier(value: object) -> Tier | None:
    """The tier in a value such as "Hold", "on hold" or "hold, until May"."""
    words = re.findall(r"[a-z]+", as_text(value).lower())
    if not words:
        return None
    word = words[0].removeprefix("on")
    if not word and len(words) > 1:
        word = words[1]
    if word.removesuffix("s") in HOLD_SPELLINGS:
        return "hold"
    if re.fullmatch(_CONSTRAINT, word):
        return "constraint"
    return None


def is_tier_key(key: str) -> bool:
    return bool(re.fullmatch(_TIER_KEY, _letters_of(key)))


def is_refs_key(key: str) -> bool:
    return bool(re.fullmatch(_REFS_KEY, _letters_of(key)))


def may_list_refs(key: str) -> bool:
    return is_refs_key(key) or bool(re.fullmatch(_OTHER_REFS_KEY, _letters_of(key)))


def may_spell_rule(source: str) -> bool:
    """False only if no reading of the YAML `source` has refs, checks, a hold or a constraint."""
    letters = _letters_of(source)
    if re.search(_REFS_KEY, letters):
        return True
    if re.search(_SIGN_OF_OUR_CHECKS, letters) and re.search(_CHECKS_KEY, letters):
        return True
    return bool(re.search(_TIER_KEY, letters) and re.search(_TIER_WORD, source.lower()))


def misspelled_keys(fields: Frontmatter) -> dict[str, str]:
    """The key that was meant, by each key that was typed in its place."""
    meant = {}
    for key, value in fields.items():
        if is_tier_key(key) and meant_tier(value):
            meant[key] = "governance"
        elif _lists_checks(key, value):
            meant[key] = CHECKS_KEY
    is_rule = bool(meant)
    has_refs = any(is_refs_key(key) and as_list(value) for key, value in fields.items())
    for key in fields:
        if is_refs_key(key) or (is_rule and not has_refs and may_list_refs(key)):
            meant[key] = "code_refs"
        elif is_rule and key.lower() in _DESCRIBING_KEYS and key.lower() not in fields:
            meant[key] = key.lower()
    return {typed: key for typed, key in meant.items() if typed != key}


def read_as_meant(typed: Frontmatter, text: str) -> tuple[Frontmatter, list[Problem]]:
    """The fields under their right keys, and the slips. `text` is the file's, for line numbers.

    Where a key was typed in two ways, the reading that protects more wins.
    """
    fields = dict(typed)
    slips = []
    for typed_key, key in misspelled_keys(typed).items():
        value = fields.pop(typed_key)
        if key in ("code_refs", CHECKS_KEY) and key in fields:
            value = _joined(fields[key], value)
        if key != "governance" or meant_tier(fields.get(key)) != "hold":
            fields[key] = value
        slips.append(
            _slip(text, typed_key, f"the key {typed_key!r} is read as `{key}`; write that")
        )
    value = fields.get("governance")
    tier = meant_tier(value)
    if tier and value != tier:
        fields["governance"] = tier
        message = f"the governance {as_text(value)!r} is read as `{tier}`; write that"
        slips.append(_slip(text, as_text(value), message))
    for key in _stray_checks(fields):
        message = f"`{key}` does not run here; put it in an item of `{CHECKS_KEY}`"
        slips.append(_slip(text, f"{key}:", message))
    return fields, slips


def restore_backslashes(source: str, root: Node) -> None:
    """Put back into the refs what YAML took for escapes, such as the `\\t` of "src\\tax.py"."""
    for key, (_, value) in root.pairs().items():
        if not may_list_refs(key):
            continue
        if _lost_backslashes(source, value):
            root.value[key] = _between_quotes(source, value)
        elif isinstance(value.value, list):
            for position, item in enumerate(value.children):
                if _lost_backslashes(source, item):
                    value.value[position] = _between_quotes(source, item)


def unquoted_exclusions(source: str, root: Node) -> Iterator[Node]:
    """The items of `code_refs` that other YAML readers take for tags."""
    if "code_refs" in root.value:
        _, value = root.pairs()["code_refs"]
        for item in value.children or [value]:
            if source.startswith("!", item.start) and as_text(item.value).startswith("!"):
                yield item


def slips_in_refs(value: object, refs: list[str], text: str) -> list[Problem]:
    """The slip, if `value` does not list `refs` plainly."""
    if not refs:
        return []
    if isinstance(value, str) and len(refs) > 1:
        fault = "several refs in one value"
        refs = [ref for ref in refs if ref != value.strip()]
    elif any("\\" in ref for ref in refs):
        fault = "backslashes"
    elif re.search("[“”‘’]", as_text(value)) and not re.search("[“”‘’]", as_text(refs)):
        fault = "curly quotes"
    else:
        return []
    listing = inline_yaml([ref.replace("\\", "/") for ref in refs])
    return [_slip(text, refs[0], f"`code_refs` has {fault}; write {listing}")]


def _stray_checks(fields: Frontmatter) -> list[str]:
    """The keys that belong in a check. Outside a rule, they may be another tool's."""
    if fields.keys().isdisjoint(("governance", "code_refs", "example", CHECKS_KEY)):
        return []
    return [key for key in fields if re.fullmatch(_KIND_OF_CHECK, _letters_of(key))]


def _lists_checks(key: str, value: object) -> bool:
    """Another tool may have a key `checks`, so under that name the items must look like ours."""
    if not re.fullmatch(_CHECKS_KEY, _letters_of(key)):
        return False
    keys = [name for item in as_list(value) if isinstance(item, dict) for name in item]
    looks_like_ours = any(name.startswith(("forbid", "change_with")) for name in keys)
    return "okf" in key.lower() or looks_like_ours or set(keys) == {"require"}


def _letters_of(key: str) -> str:
    return re.sub(r"[^a-z]+", "", key.lower())


def _joined(one: object, other: object) -> list[object]:
    items = []
    for value in (one, other):
        if isinstance(value, list):
            items += value
        else:
            items.append(value)
    return items


def _lost_backslashes(source: str, node: Node) -> bool:
    is_escaped = node.style == '"' and "\\" in _between_quotes(source, node)
    return is_escaped and not node.value.isprintable()


def _between_quotes(source: str, node: Node) -> str:
    return source[node.start + 1 : node.end - 1]


def _slip(text: str, typed: str, message: str) -> Problem:
    """A problem at the line where `typed` first stands."""
    return Problem(line_number(text, max(text.find(typed), 0)), message)
