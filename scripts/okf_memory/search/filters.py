"""A search's filter: key=value and key!=value, joined by commas or semicolons."""

import re
from typing import NamedTuple

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept, as_list, as_text
from okf_memory.format.trust import claims_human, trust_of
from okf_memory.freshness.assess import freshness_of
from okf_memory.store.bundle import Bundle

# Such as "type=Decision", "type == Decision" or "owner.team != core".
_CONDITION = r"\s*(?P<key>[^\s=!]+)\s*(?P<operator>!=|==?)(?P<value>.*)"
_WORDS_FOR_ABSENT = ("", "null", "nil")
# The keys that are read from the concept's attribute of that name, so that defaults count.
_ATTRIBUTES = ("id", "path", "governance", "status", "title")


class Condition(NamedTuple):
    """One part of a filter. Its key and value are in lower case."""

    key: str
    must_equal: bool  # False for !=
    value: str

    @property
    def asks_for_deprecated(self) -> bool:
        return self.key == "status" and self.must_equal and self.value == "deprecated"

    def holds_for(self, bundle: Bundle, concept: Concept) -> bool:
        found = as_list(_look_up(bundle, concept, self.key))
        texts = [as_text(value).strip().casefold() for value in found]
        return self._is_among(texts) == self.must_equal

    def _is_among(self, texts: list[str]) -> bool:
        if self.value in _WORDS_FOR_ABSENT:
            return not texts
        if self.key.endswith(".by") and self.value == "human":
            return any(claims_human(text) for text in texts)
        return self.value in texts


def parse_filter(text: str) -> list[Condition]:
    parts = re.split("[,;]", text)
    return [_parse_condition(part) for part in parts if part.strip()]


def _parse_condition(text: str) -> Condition:
    match = re.fullmatch(_CONDITION, text)
    if not match:
        raise Refusal(
            f"'{text}' is not a filter. Write key=value or key!=value, joined by commas, "
            "such as type=Decision,tags=auth."
        )
    return Condition(
        key=match["key"].lower(),
        must_equal=match["operator"] != "!=",
        value=match["value"].strip().strip("\"'").casefold(),
    )


def _look_up(bundle: Bundle, concept: Concept, key: str) -> object:
    """The value, or the list of values, that a concept has for a filter's key."""
    if key == "freshness":
        return freshness_of(bundle, concept).state
    if key == "suspect":
        return freshness_of(bundle, concept).suspect
    if key in _ATTRIBUTES:
        return getattr(concept, key)
    if key == "trust_tier":
        return trust_of(concept).tier
    if key in ("tag", "tags"):
        return _tags_and_their_parts(concept)
    values: list[object] = [concept.fields]
    for name in key.split("."):
        values = _values_under(values, name)
    return values


def _tags_and_their_parts(concept: Concept) -> list[str]:
    """The tags, with the parts of any that was meant as a list, such as "db, auth"."""
    tags = []
    for tag in concept.tags:
        tags.append(tag)
        tags += tag.strip("[]").split(",")
    return tags


def _values_under(parents: list[object], name: str) -> list[object]:
    """What the mappings among `parents` hold under the key `name`, in any case."""
    values: list[object] = []
    for parent in parents:
        if not isinstance(parent, dict):
            continue
        for key, value in parent.items():
            if key.lower() == name:
                values += as_list(value)
    return values
