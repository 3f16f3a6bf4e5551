"""What a change to a file may not do: add a secret, expose a copy of one, or store a redaction."""

import re
from collections import Counter
from collections.abc import Iterable

from okf_memory.format.concept import CHECKS_KEY
from okf_memory.format.frontmatter_block import layout_of
from okf_memory.format.text import escape_markdown, line_number
from okf_memory.locations import okf_command
from okf_memory.secrets.copies import copies_left_behind
from okf_memory.secrets.finding import find_secrets
from okf_memory.secrets.redaction import MOST_REPEATED_VALUES, REDACTED

_CONTEXT = 20  # so many characters before a mark tell it from the others
_MOST_COPIES = 200  # each takes a pass over the text
_PARTS_NEVER_HIDDEN = ("code_refs", CHECKS_KEY)


def objection_to(
    text: str, old_text: str, place: str, bundle: str, known_values: Iterable[str] = ()
) -> str | None:
    """Why `text` may not replace `old_text`, if it may not. `place` says what the text is.

    `known_values` are the secrets in the bundle's files. They need no name to be recognised.
    """
    found = _added_secret(text, old_text, bundle) or _copied_secret(text, old_text, known_values)
    if found:
        line, kind = found
        return (
            f"Line {line} of {place} would hold {kind}{_in_part(text, line)}, so nothing was "
            "written. Say where the secret is kept, or use a placeholder such as <token>. "
            f"If it is no secret, the user can clear it with: {okf_command('allow', '--text')} LINE"
        )
    if has_new_mark(text, old_text) and (lost := _lost_secret(text, old_text)):
        line, kind = lost
        return (
            f"Line {line} of {place} holds {kind}, which okf shows as {REDACTED}. "
            "That mark would replace the stored text, so nothing was written. To remove the "
            "secret, write where it is kept, or a placeholder such as <token>. If it is no secret, "
            f"the user can clear it at a terminal with {okf_command('allow')}; then read it again."
        )
    for copy in copies_left_behind(text, old_text, bundle)[:_MOST_COPIES]:
        if _part_at(text, copy.line) in _PARTS_NEVER_HIDDEN:
            continue
        line = _line_as_stored(copy.line, text, old_text)
        return (
            f"Line {line} of {place} holds {copy.kind}{_in_part(text, copy.line)}. Without the "
            "text that gives it away, okf would no longer hide it, so nothing was written. "
            "Remove the copy first, or in the same write. If it is no secret, "
            f"the user can clear it at a terminal with {okf_command('allow')}"
        )
    return None


def _line_as_stored(line: int, text: str, old_text: str) -> int:
    """The number of a line of `text` in the stored file, which is the one that the writer sees."""
    content = text.split("\n")[line - 1].rstrip()
    old_lines = [each.rstrip() for each in old_text.split("\n")]
    if content in old_lines:
        return old_lines.index(content) + 1
    return line


def _in_part(text: str, line: int) -> str:
    """A phrase such as " in its body". The writer gave parts, and never saw the file."""
    if part := _part_at(text, line):
        return f" in its {part}"
    return ""


def _part_at(text: str, line: int) -> str:
    """The key of a concept that has this line, or "body". Empty if the text is no concept."""
    layout = layout_of(text)
    if not layout:
        return ""
    if line >= line_number(text, layout.yaml_end):
        return "body"
    keys = re.findall(r"(?m)^([a-z_-]+):", "\n".join(text.split("\n")[:line]))
    if not keys:
        return ""
    last_key: str = keys[-1]
    return last_key


def has_new_mark(text: str, old_text: str) -> bool:
    """Whether `text` has the mark of a redaction in a place where `old_text` has none."""
    return REDACTED in text and bool(_marks_in(text) - _marks_in(old_text))


def _marks_in(text: str) -> Counter[str]:
    """The text that leads up to each mark on its line."""
    marks: Counter[str] = Counter()
    for mark in re.finditer(re.escape(REDACTED), text):
        _, _, before = text[max(mark.start() - _CONTEXT, 0) : mark.start()].rpartition("\n")
        marks[before] += 1
    return marks


def _added_secret(text: str, old_text: str, bundle: str) -> tuple[int, str] | None:
    """The line and the kind of the first secret that `old_text` lacks."""
    secrets = find_secrets(text, [bundle])
    if not secrets:
        return None
    old_values = {old_text[old.start : old.end] for old in find_secrets(old_text, [bundle])}
    for secret in secrets:
        if text[secret.start : secret.end] not in old_values:
            return secret.line, secret.kind
    return None


def _copied_secret(text: str, old_text: str, values: Iterable[str]) -> tuple[int, str] | None:
    for value in values:
        for form in (value, escape_markdown(value)):  # a log line has the second
            if form in text and form not in old_text:
                return line_number(text, text.index(form)), "a secret that is in another file"
    return None


def _lost_secret(text: str, old_text: str) -> tuple[int, str] | None:
    """The line and the kind of a secret that `text` has less often than `old_text`."""
    # A value that is cleared now may have been redacted when the writer read it.
    old_secrets = find_secrets(old_text, bundles=())
    # Redaction also blanks a value where it is repeated, so each of its places counts.
    for secret in old_secrets[:MOST_REPEATED_VALUES]:
        value = old_text[secret.start : secret.end]
        if text.count(value) < old_text.count(value):
            return secret.line, secret.kind
    if len(find_secrets(text, bundles=())) < len(old_secrets):
        return old_secrets[-1].line, old_secrets[-1].kind
    return None
