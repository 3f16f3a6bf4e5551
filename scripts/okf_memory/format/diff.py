"""Unified diffs that `git apply` accepts."""

import re
from difflib import unified_diff

from okf_memory.format.text import count_common_ends, lines_of

_CONTEXT_LINES = 3
# Past this many lines of difference, difflib can take minutes, so they are shown as one hunk.
_MOST_LINES_COMPARED = 1_000
# The 4 and the 5 in `@@ -4,2 +5,3 @@`.
_HUNK_START = r"(?<=[-+])\d+"


def file_diff(path: str, old: str | None, new: str | None) -> str:
    """The diff that turns `old` into `new`. None stands for a file that does not exist."""
    lines = [
        f"--- {_label(f'a/{path}', old)}\n",
        f"+++ {_label(f'b/{path}', new)}\n",
    ]
    for line in _hunk_lines(lines_of(old or ""), lines_of(new or "")):
        lines.append(line)
        if not line.endswith("\n"):
            lines.append("\n\\ No newline at end of file\n")
    return "".join(lines)


def _label(path: str, content: str | None) -> str:
    if content is None:
        return "/dev/null"
    return path


def _hunk_lines(before: list[str], after: list[str]) -> list[str]:
    """The lines of every hunk. For speed, lines that both ends share are not compared."""
    same_at_start, same_at_end = count_common_ends(before, after)
    cut_at_start = max(same_at_start - _CONTEXT_LINES, 0)
    cut_at_end = max(same_at_end - _CONTEXT_LINES, 0)
    before = before[cut_at_start : len(before) - cut_at_end]
    after = after[cut_at_start : len(after) - cut_at_end]
    if min(len(before), len(after)) <= _MOST_LINES_COMPARED:
        lines = list(unified_diff(before, after))[2:]  # the first two name the files
    else:
        leading = same_at_start - cut_at_start
        trailing = same_at_end - cut_at_end
        lines = _one_hunk(before, after, leading, trailing)
    return [_shift_hunk_header(line, cut_at_start) for line in lines]


def _one_hunk(before: list[str], after: list[str], leading: int, trailing: int) -> list[str]:
    """A hunk that replaces every line, but for `leading` and `trailing` lines of context."""
    before_end = len(before) - trailing
    after_end = len(after) - trailing
    lines = [f"@@ -1,{len(before)} +1,{len(after)} @@\n"]
    lines += [f" {line}" for line in before[:leading]]
    lines += [f"-{line}" for line in before[leading:before_end]]
    lines += [f"+{line}" for line in after[leading:after_end]]
    lines += [f" {line}" for line in before[before_end:]]
    return lines


def _shift_hunk_header(line: str, shift: int) -> str:
    """Add `shift` to the line numbers in a hunk's header. Any other line comes back as it is."""
    if not line.startswith("@@"):
        return line
    return re.sub(_HUNK_START, lambda number: str(int(number[0]) + shift), line)
