"""Blanking secrets. Whatever okf prints, replies or copies passes through here."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar, cast

from okf_memory.format.concept import CHECKS_KEY, Concept, Problem
from okf_memory.format.text import apply_edits
from okf_memory.locations import OPENED_BUNDLES
from okf_memory.secrets.finding import Secret, find_secrets

T = TypeVar("T")

REDACTED = "[redacted]"
# A value that is known as a secret is blanked wherever else it stands. That takes a pass for each.
MOST_REPEATED_VALUES = 20
SHORTEST_REPEATED_VALUE = 8


def redact(text: str, bundles: Iterable[str] = OPENED_BUNDLES) -> str:
    """`text` with "[redacted]" in place of each secret. Its lines keep their numbers."""
    secrets = find_secrets(text, bundles)
    return without_values(_blank(text, secrets), values_of(text, secrets))


def holds_secret(data: object) -> bool:
    """Whether any text in JSON-like data looks like a secret, cleared or not."""
    return bool(find_secrets("\n".join(_lines_in(data)), bundles=()))


def values_in(data: object, bundles: Iterable[str]) -> list[str]:
    """The secrets in JSON-like data that are long enough to be known again without a name."""
    whole = "\n".join(_lines_in(data))
    return values_of(whole, find_secrets(whole, bundles))


def redact_data(data: T, bundles: Iterable[str] = OPENED_BUNDLES, known: Iterable[str] = ()) -> T:
    """JSON-like data without its secrets. A key counts as its value's name. Tuples become lists.

    `known` are the values of secrets that were found elsewhere.
    """
    whole = "\n".join(_lines_in(data))
    secrets = find_secrets(whole, bundles)
    repeated = [value for value in known if value in whole]
    if not secrets and not repeated:
        return data
    values = sorted(values_of(whole, secrets) + repeated, key=len, reverse=True)

    def clean(item: object, label: str = "") -> object:
        if isinstance(item, str):
            labelled = label + item
            found = [each for each in find_secrets(labelled, bundles) if each.start >= len(label)]
            return without_values(_blank(labelled, found).removeprefix(label), values)
        if isinstance(item, dict):
            return {clean(key): clean(value, f"{key}: ") for key, value in item.items()}
        if isinstance(item, list | tuple):
            return [clean(each) for each in item]
        if label and isinstance(item, int) and find_secrets(f"{label}{item}", bundles):
            return REDACTED
        return item

    return cast(T, clean(data))


def redact_concept(concept: Concept, body: str, head: str, bundle: str) -> tuple[Concept, str]:
    """A concept and its body without their secrets. It still governs and checks the same code.

    `head` is the frontmatter as it is written, where a comment may give a value away.
    """
    problems = [concept.problem, concept.cut_short, *concept.slips]
    messages = [problem.message if problem else "" for problem in problems]
    fields, body, messages, _ = redact_data((concept.fields, body, messages, head), [bundle])
    for key in ("code_refs", CHECKS_KEY):
        if key in concept.fields:
            fields[key] = concept.fields[key]
    # A password may be any word, such as "governance".
    if concept._replace(fields=fields).governance != concept.governance:
        fields["governance"] = concept.governance
    problem, cut_short, *slips = [
        Problem(old.line, message) if old else None
        for old, message in zip(problems, messages, strict=True)
    ]
    redacted = concept._replace(fields=fields, problem=problem, cut_short=cut_short)
    return redacted._replace(slips=tuple(filter(None, slips))), body


def redact_parsed(concept: Concept, body: str, text: str, bundle: str) -> tuple[Concept, str]:
    """As `redact_concept`, given the `text` of the whole file."""
    return redact_concept(concept, body, text.removesuffix(body), bundle)


def _lines_in(data: object, label: str = "") -> Iterator[str]:
    """Each text or number in the data, as a line of YAML would have it."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _lines_in(value, f"{key}: ")
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _lines_in(item)
    elif isinstance(data, str | int):
        yield f"{label}{data}"


def _blank(text: str, secrets: list[Secret]) -> str:
    edits = []
    for _, _, start, end in secrets:
        edits.append((start, end, re.sub(r"\S[^\r\n]*", REDACTED, text[start:end])))
    return apply_edits(text, edits)


def values_of(text: str, secrets: list[Secret]) -> list[str]:
    """The values to blank wherever they stand, longest first, as one may hold another."""
    values = dict.fromkeys(text[secret.start : secret.end] for secret in secrets)
    long_values = [value for value in values if len(value) >= SHORTEST_REPEATED_VALUE]
    spellings = []
    for value in long_values[:MOST_REPEATED_VALUES]:
        spellings += spellings_of(value)
    return sorted(dict.fromkeys(spellings), key=len, reverse=True)


def spellings_of(value: str) -> list[str]:
    """Markdown editors escape underscores in prose, and leave those in code."""
    plain = value.replace("\\_", "_")
    return [value, plain, plain.replace("_", "\\_")]


def without_values(text: str, values: list[str]) -> str:
    for value in values:
        text = text.replace(value, REDACTED)
    return text
