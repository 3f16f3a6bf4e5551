"""The places where a file repeats the value of a secret, with nothing there to give it away."""

from okf_memory.secrets.finding import Secret, find_secrets
from okf_memory.secrets.redaction import SHORTEST_REPEATED_VALUE, spellings_of
from okf_memory.secrets.values import is_secret_password

_MOST_VALUES = 1_000  # each takes a pass over the text


def secrets_and_copies(text: str, bundle: str) -> list[Secret]:
    """The secrets in `text`, and a copy for each other line with one's value, in order."""
    secrets = find_secrets(text, [bundle])
    lines = {secret.line for secret in secrets}
    copies = _copies_in(text, _kinds_by_value(text, secrets))
    copies = [copy for copy in copies if copy.line not in lines]
    return sorted(secrets + copies, key=lambda secret: secret.start)


def copies_left_behind(text: str, old_text: str, bundle: str) -> list[Secret]:
    """The places in `text` with a value that was hidden, and that only `old_text` gives away."""
    old_kinds = _kinds_by_value(old_text, find_secrets(old_text, [bundle]))
    if not old_kinds:
        return []
    kept = _kinds_by_value(text, find_secrets(text, [bundle]))
    unnamed = {}
    for value, kind in old_kinds.items():
        if value not in kept and len(value) >= SHORTEST_REPEATED_VALUE:
            unnamed[value] = kind
    return _copies_in(text, unnamed)


def _kinds_by_value(text: str, secrets: list[Secret]) -> dict[str, str]:
    """Each spelling of each value, but for short words, which may stand anywhere by chance."""
    kinds = {}
    for kind, _, start, end in secrets[:_MOST_VALUES]:
        value = text[start:end]
        if len(value) >= SHORTEST_REPEATED_VALUE or is_secret_password(value):
            kinds.update(dict.fromkeys(spellings_of(value), kind))
    return kinds


def _copies_in(text: str, kinds: dict[str, str]) -> list[Secret]:
    """The first place on each line where one of the values starts."""
    places = []
    for value in kinds:
        start = text.find(value)
        while start >= 0:
            places.append((start, value))
            start = text.find(value, start + len(value))
    copies: dict[int, Secret] = {}
    line = 1
    counted_to = 0
    for start, value in sorted(places):
        line += text.count("\n", counted_to, start)
        counted_to = start
        if line not in copies:
            copies[line] = Secret(f"a copy of {kinds[value]}", line, start, start + len(value))
    return list(copies.values())
