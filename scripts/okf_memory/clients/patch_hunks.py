"""The text that the hunks of a `*** Update File` section leave in a file."""

from collections.abc import Callable
from dataclasses import dataclass, field

_PLAIN_PUNCTUATION = str.maketrans("‐‑‒–—―−‘’‚‛“”„‟\u00a0", "-------''''\"\"\"\" ")


@dataclass
class _Hunk:
    landmark: str  # a line that stands somewhere before it, as in `@@ def main():`
    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    ends_file: bool = False


def text_after_hunks(text: str, patch_lines: list[str]) -> str | None:
    """The changed text, or None if a hunk fits nowhere. A hunk has no line numbers."""
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    result: list[str] = []
    appended: list[str] = []
    copied_to = 0
    position = 0
    for hunk in _hunks_in(patch_lines):
        if hunk.landmark:
            found = _find(lines, [hunk.landmark], position)
            if found is None:
                return None
            position = found + 1
        if not hunk.old:
            appended += hunk.new
            continue
        start = _place(hunk, lines, position)
        if start is None:
            return None
        result += lines[copied_to:start] + hunk.new
        copied_to = position = start + len(hunk.old)
    result += lines[copied_to:] + appended
    return "".join(f"{line}\n" for line in result)


def _hunks_in(patch_lines: list[str]) -> list[_Hunk]:
    hunks = [_Hunk("")]
    for line in patch_lines:
        hunk = hunks[-1]
        sign, content = line[:1], line[1:]
        if line.startswith("@@"):
            hunks.append(_Hunk(line[2:].removeprefix(" ")))
        elif line.strip() == "*** End of File":
            hunk.ends_file = True
            hunks.append(_Hunk(""))
        elif sign == "+":
            hunk.new.append(content)
        elif sign == "-":
            hunk.old.append(content)
        elif sign == " " or (not line and (hunk.old or hunk.new)):
            hunk.old.append(content)
            hunk.new.append(content)
    return hunks


def _place(hunk: _Hunk, lines: list[str], position: int) -> int | None:
    """Where the hunk's old lines are. A last empty line that the file lacks is dropped from it."""
    if not hunk.old:
        return position
    earliest = position
    if hunk.ends_file:
        earliest = max(position, len(lines) - len(hunk.old))
    start = _find(lines, hunk.old, earliest)
    if start is None and hunk.old[-1] == "":
        hunk.old.pop()
        if hunk.new[-1:] == [""]:
            hunk.new.pop()
        return _place(hunk, lines, position)
    return start


def _find(lines: list[str], wanted: list[str], earliest: int) -> int | None:
    """The first place of `wanted`. As in the clients, an exact match beats an earlier loose one."""
    forms: list[Callable[[str], str]] = [str, str.rstrip, str.strip, _plainest]
    for form in forms:
        first, *rest = map(form, wanted)
        for start in range(earliest, len(lines) - len(rest)):
            if form(lines[start]) == first:
                following = range(start + 1, start + len(wanted))
                if all(form(lines[at]) == line for at, line in zip(following, rest, strict=True)):
                    return start
    return None


def _plainest(line: str) -> str:
    return line.strip().translate(_PLAIN_PUNCTUATION)
