"""Finding the secrets in a text, but for the values that a person has cleared."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from okf_memory.format.text import one_line, short_hash
from okf_memory.locations import OPENED_BUNDLES, cleared_digests
from okf_memory.secrets.named import named_secrets
from okf_memory.secrets.shapes import shaped_secrets
from okf_memory.secrets.values import Span


class Secret(NamedTuple):
    """Where a credential is in a text. It never carries the value."""

    kind: str  # such as "a GitHub token"
    line: int
    start: int  # `text[start:end]` is the value
    end: int


def find_secrets(text: str, bundles: Iterable[str] = OPENED_BUNDLES) -> list[Secret]:
    """The credentials in `text`, in order. Those cleared in any of `bundles` are passed over."""
    spans = _spans_in(text)
    if not spans:
        return []
    cleared = {digest for bundle in bundles for digest in cleared_digests(bundle)}
    secrets: list[Secret] = []
    line = 1
    counted_to = 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if cleared and short_hash(text[start:end]) in cleared:
            continue
        if secrets and start < secrets[-1].end:  # overlapping ones go as one
            secrets[-1] = secrets[-1]._replace(end=max(end, secrets[-1].end))
            continue
        line += text.count("\n", counted_to, start)
        counted_to = start
        secrets.append(Secret(kind, line, start, end))
    return secrets


def _spans_in(text: str) -> list[Span]:
    """Markdown editors escape underscores, so the text is searched without those backslashes."""
    pieces = text.split("\\_")
    plain = "_".join(pieces)
    lowered = in_lower_case(plain)
    underscore_ends = list(accumulate(len(piece) + 1 for piece in pieces[:-1]))

    def place_in_text(place: int) -> int:
        return place + bisect(underscore_ends, place)

    spans = [*shaped_secrets(plain, lowered), *named_secrets(plain, lowered)]
    return [(place_in_text(start), place_in_text(end), kind) for start, end, kind in spans]


def in_lower_case(text: str) -> str:
    """Unlike `text.lower()`, this keeps every character in its place. Only ASCII stays readable."""
    return text.encode("ascii", "replace").lower().decode()


def names_with_secrets(names: Iterable[str], bundle: str) -> dict[str, str]:
    """Those of the paths or ids that hold a secret, each with its kind."""
    ordered = sorted(names)
    secrets = find_secrets("\n".join(map(one_line, ordered)), [bundle])
    return {ordered[secret.line - 1]: secret.kind for secret in secrets}
