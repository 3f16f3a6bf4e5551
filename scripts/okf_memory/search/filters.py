"""`--filter`: key=value and key!=value, joined by commas or semicolons."""

import re
from typing import Any, NamedTuple

from okf_memory.errors import Refusal
from okf_memory.format.concept import Concept, as_list, as_text
from okf_memory.format.trust import claims_human, trust_of
from okf_memory.freshness.assess import freshness_of
from okf_memory.store.bundle import Bundle


class Condition(NamedTuple):
    key: str
    equal: bool
    value: str

    def holds_for(self, bundle: Bundle, concept: Concept) -> bool:
        found = _value(bundle, concept, self.key)
        values = [as_text(value).strip().casefold() for value in as_list(found)]
        if self.value in ("", "null", "nil"):
            return self.equal == (not values)
        if self.key.endswith(".by") and self.value == "human":
            return self.equal == any(map(claims_human, values))
        return self.equal == (self.value in values)


def parse_filter(text: str) -> list[Condition]:
    conditions = []
    for part in filter(str.strip, re.split("[,;]", text)):
        match = re.fullmatch(r"\s*([^\s=!]+)\s*(!=|==?)(.*)", part)
        if not match:
            raise Refusal(
                f"'{part}' is not a filter. Write key=value or key!=value, joined by commas, "
                "such as type=Decision,tags=auth."
            )
        value = match[3].strip().strip("\"'").casefold()
        conditions.append(Condition(match[1].lower(), match[2] != "!=", value))
    return conditions


def _value(bundle: Bundle, concept: Concept, key: str) -> Any:
    if key == "freshness":
        return freshness_of(bundle, concept).state
    if key in ("id", "path", "governance", "status", "title"):
        return getattr(concept, key)
    if key == "trust_tier":
        return trust_of(concept).tier
    if key in ("tag", "tags"):
        return [part for tag in concept.tags for part in [tag, *tag.strip("[]").split(",")]]
    values = [concept.fields]
    for name in key.split("."):
        mappings = (value for value in values if isinstance(value, dict))
        values = [
            i for m in mappings for k, v in m.items() if k.lower() == name for i in as_list(v)
        ]
    return values
