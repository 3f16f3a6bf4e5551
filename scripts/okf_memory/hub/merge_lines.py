"""Merging lines with `git merge-file`, and refusing a merge that could change what they mean."""

import os
import re
import tempfile
from collections import Counter

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.text import lines_of, newline_of
from okf_memory.git.run import run_git
from okf_memory.hub.state import hub_path

_MOST_CONFLICTS = 127  # git's exit status counts them, and any above this is a failure
_HUNK = r"(?ms)^<{7}[^\n]*\n(.*?)^\|{7}[^\n]*\n(.*?)^={7}\n(.*?)^>{7}[^\n]*\n"
_HEADING = r"(#{1,6})\s"
_FENCE = r"(?m)^\s*(?:```|~~~)"
# The start of a heading that has no #, and its underline.
_UNDERLINED = r"(?m)^(?![-*+] |#+ )(?=\S.*\n {0,3}(=+|--+)[ \t]*$)"
_LABEL = r"(?![-*+] )\S.*(:|\*\*|__)\s*$"  # as in "Staging:" or "**Staging**"
_IN_LIST = r"\s|[-*+] |\d+[.)] "
_DEPTH_OF_LABEL = 7  # below every heading


class Conflict(Exception):
    """Both sides changed the same thing, in different ways."""


def merge_lines(base: str, ours: str, theirs: str) -> str:
    """The text with the edits of both sides. Raises Conflict."""
    pieces = re.split(_HUNK, _merge_file(base, ours, theirs, "--diff3"))
    merged, *rest = map(_unindented, pieces)
    parts = [merged]
    for start in range(0, len(rest), 4):
        their_part, base_part, our_part, after = rest[start : start + 4]
        parts += [_settle(base_part, our_part, their_part), after]
    merged = "".join(parts)
    # Git cannot see that a heading has come, gone or changed above the other side's new line.
    in_base = _placed_lines(base)
    added = (_placed_lines(ours) - in_base) | (_placed_lines(theirs) - in_base)
    if added - _placed_lines(merged):
        raise Conflict
    return _with_merged_newline(merged, base, ours, theirs)


def keep_both_edits(base: str, ours: str, theirs: str, *, whole: bool) -> str:
    """Where both sides changed the same lines, keep both: `whole`, or with shared lines once."""
    options = ["--union"]
    if whole:
        options.append("--diff3")
    merged = _unindented(_merge_file(base, ours, theirs, *options))
    return _with_merged_newline(merged, base, ours, theirs)


def plain_lines(text: str) -> list[str]:
    """The lines, each ending in a line feed, whatever an editor has done to their ends."""
    return [line.rstrip("\r\n") + "\n" for line in lines_of(text)]


def _merge_file(base: str, ours: str, theirs: str, *options: str) -> str:
    """What git prints. Each line is indented by a space, so that none can pass for a marker."""
    texts = {"theirs": theirs, "base": base, "ours": ours}
    with tempfile.TemporaryDirectory(dir=hub_path()) as folder:
        for name, text in texts.items():
            with open(os.path.join(folder, name), "wb") as file:
                for line in plain_lines(text):
                    file.write(f" {line}".encode(errors="surrogateescape"))
        command = "-c", "merge.conflictStyle=merge", "merge-file", "--stdout"
        done = run_git(folder, *command, *options, *texts)
    if done is None or not 0 <= done.returncode <= _MOST_CONFLICTS:
        raise Conflict  # as for a text with a NUL
    return done.stdout.decode(errors="surrogateescape")


def _unindented(text: str) -> str:
    return re.sub(r"(?m)^ ", "", text)


def _with_merged_newline(merged: str, base: str, ours: str, theirs: str) -> str:
    newline = newline_of(theirs)
    if newline == newline_of(base):
        newline = newline_of(ours)
    return merged.replace("\n", newline)


def _settle(base: str, ours: str, theirs: str) -> str:
    """Lines that git leaves in conflict, if both sides only added, or reworded different ones."""
    if not base:
        return _join_additions(ours, theirs)
    versions = lines_of(base), lines_of(ours), lines_of(theirs)
    if len(set(map(len, versions))) > 1:
        raise Conflict
    merged = []
    for old, our_line, their_line in zip(*versions, strict=True):
        if our_line == old:
            merged.append(their_line)
        elif their_line == old:
            merged.append(our_line)
        else:
            raise Conflict
    return "".join(merged)


def _join_additions(ours: str, theirs: str) -> str:
    """Both, in an order in which neither reads as a part of the other."""
    if any(len(re.findall(_FENCE, text)) % 2 for text in (ours, theirs)):
        raise Conflict
    orders = (theirs, ours), (ours, theirs)
    for first, second in orders:
        if first.startswith(second) or not second.strip():
            return first
        # Both may begin alike, as when `okf relate` opens its section.
        opening = "".join(os.path.commonprefix([lines_of(first), lines_of(second)]))  # noqa: RUF071
        rest = second.removeprefix(opening)
        is_shared = opening.strip() and not re.search(_FENCE, opening)
        if is_shared and _may_follow(first.removeprefix(opening), rest):
            return first + rest
    for first, second in orders:
        if _may_follow(first, second):
            return first + second
    raise Conflict


def _may_follow(first: str, second: str) -> bool:
    first_lines = lines_of(_with_marked_headings(without_code_blocks(first)))
    depth = _depth_of(second.lstrip("\n"))
    if any(_depth_of(line) < depth for line in first_lines if line.strip()):
        return False
    if depth < _DEPTH_OF_LABEL:
        return True
    # Anything but a list might introduce what follows it, and a blank line might end the list.
    is_list = all(re.match(_IN_LIST, line) for line in first_lines)
    return is_list and (second.startswith("\n") or "\n" not in lines_of(first))


def _with_marked_headings(text: str) -> str:
    """`text` with # or ## before each underlined heading, so that its line shows its level."""
    return re.sub(_UNDERLINED, lambda heading: "# " if "=" in heading[1] else "## ", text)


def _depth_of(line: str) -> int:
    """How deep a line lies in the outline that headings, labels and indents make."""
    if heading := re.match(_HEADING, line):
        return len(heading[1])
    if re.match(_LABEL, line):
        return _DEPTH_OF_LABEL
    return _DEPTH_OF_LABEL + 1 + len(line) - len(line.lstrip())


def _placed_lines(text: str) -> Counter[int]:
    """A hash for each line, which covers the headings, labels and items that it stands under."""
    lines = plain_lines(text)
    prose = lines_of(_with_marked_headings(without_code_blocks("".join(lines))))
    placed: Counter[int] = Counter()
    above = [(0, 0)]  # the depth and the hash of each line that the next may stand under
    for line, prose_line in zip(lines, prose, strict=True):
        if prose_line.strip():
            depth = _depth_of(prose_line)
            while above[-1][0] >= depth:
                above.pop()
            above.append((depth, hash((above[-1][1], line))))
            placed[above[-1][1]] += 1
        elif line.strip():
            placed[hash((above[-1][1], line))] += 1
    return placed
