"""The checks in a concept's `x-okf-checks`, and the faults that show without running them."""

from typing import Literal, NamedTuple, get_args

from okf_memory import limits
from okf_memory.format.concept import CHECKS_KEY, Concept, as_list, as_text
from okf_memory.format.refs import is_exclusion, ref_fault
from okf_memory.format.text import one_line

Kind = Literal["forbid", "forbid_code", "require", "change_with", "forbid_command"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_KEYS = (*KINDS, "example")
_PATTERN_WIDTH = 100


class Check(NamedTuple):
    kind: Kind
    pattern: str  # for `change_with`, a ref
    example: str = ""

    def __str__(self) -> str:
        """For example "forbid_code `fetch($$$)`"."""
        return f"{self.kind} `{one_line(self.pattern, _PATTERN_WIDTH)}`"


def checks_of(concept: Concept) -> list[Check]:
    """The checks that can be read, each once. `faults_of` tells what is wrong with the rest."""
    return _checks_in(concept.fields.get(CHECKS_KEY))


def checks_text(items: object) -> str:
    """The value of `x-okf-checks` for a reader, as in "forbid `TODO`; require `SPDX`"."""
    return "; ".join(map(str, _checks_in(items)))


def _checks_in(items: object) -> list[Check]:
    checks = []
    for item in as_list(items):
        if not isinstance(item, dict):
            continue
        for kind in KINDS:
            pattern = _text_at(item, kind)
            if pattern.strip():
                checks.append(Check(kind, pattern, _text_at(item, "example")))
    return list(dict.fromkeys(checks))


def checks_in_force(concept: Concept) -> list[Check]:
    """The checks that run: those of a constraint or hold that is not deprecated."""
    if not concept.has_checks:
        return []
    return checks_of(concept)


def faults_of(concept: Concept) -> list[str]:
    """What is mistyped in the concept's checks. Each fault ends with its fix."""
    items = as_list(concept.fields.get(CHECKS_KEY))
    if items and concept.problem and not all(isinstance(item, dict) for item in items):
        return [f"its checks cannot be read, as {concept.problem.message}"]
    if len(items) > limits.CHECKS:
        return [f"it has over {limits.CHECKS} checks; split the rule"]
    faults = []
    for number, item in enumerate(items, start=1):
        if fault := _fault_in_item(item):
            faults.append(f"check {number} {fault}")
    return faults


def why_idle(concept: Concept) -> str | None:
    """Why a live concept's checks would never run, with the fix. None if they would."""
    checks = checks_of(concept)
    if not checks or concept.deprecated:
        return None
    if concept.governance == "context":
        return "checks never run on context; make it a constraint, or remove them"
    on_files = [check for check in checks if check.kind != "forbid_command"]
    if on_files and all(map(is_exclusion, concept.refs)):
        return f"{on_files[0]} has no files to check; list them in code_refs, or '**' for all"
    return None


def _fault_in_item(item: object) -> str | None:
    if not isinstance(item, dict):
        return f"is not a mapping; write `forbid: PATTERN`, or one of {', '.join(KINDS[1:])}"
    for key, value in item.items():
        if key not in _KEYS:
            return f"has the unknown key {one_line(key, _PATTERN_WIDTH)!r}; {_advice_on_key(key)}"
        if isinstance(value, list | dict):
            return f"has a list or mapping for `{key}`; give one text, in single quotes"
        if len(as_text(value)) > limits.PATTERN_CHARACTERS:
            return f"has over {limits.PATTERN_CHARACTERS:,} characters in `{key}`; shorten it"
    kinds = [kind for kind in KINDS if kind in item]
    if not kinds:
        return f"has no kind; give one of {', '.join(KINDS)}, with its example in the same item"
    if len(kinds) > 1:
        return f"has both {kinds[0]} and {kinds[1]}; give each an item of its own"
    return _fault_in_check(Check(kinds[0], _text_at(item, kinds[0]), _text_at(item, "example")))


def _fault_in_check(check: Check) -> str | None:
    if not check.pattern.strip():
        return f"has an empty `{check.kind}`; give a pattern, in single quotes"
    if "\b" in check.pattern:
        return "has a backspace, as \\b is in double quotes; use single quotes"
    if check.kind.startswith("forbid") and not check.example:
        return f"({check}) has no example; add `example`, with text that it must catch"
    if check.kind != "change_with":
        return None
    if fault := ref_fault(check.pattern):
        return f"({check}) {fault}; name a file, folder or glob"
    if is_exclusion(check.pattern) or check.example:
        return f"({check}) takes no exclusion and no example; name a file, folder or glob"
    return None


def _advice_on_key(key: str) -> str:
    from difflib import get_close_matches  # slow to load, and seldom needed

    if meant := get_close_matches(key.lower(), _KEYS, n=1):
        return f"write `{meant[0]}`"
    return f"the keys are {', '.join(_KEYS)}, and the reason goes in the description"


def _text_at(item: dict[str, object], key: str) -> str:
    value = item.get(key)
    if isinstance(value, list | dict):
        return ""
    # A YAML block (`|`) ends with a line feed, which nobody means as part of a pattern.
    return as_text(value).removesuffix("\n")
