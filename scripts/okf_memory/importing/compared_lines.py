"""Comparing two copies of a Markdown text line by line, whatever their spacing and link targets."""

import re
from difflib import SequenceMatcher

from okf_memory.format.outline import headings_of
from okf_memory.freshness.imported_sections import POINTER

# The target in `[text](target)` or in `[label]: target`, unless it is a web address.
_LOCAL_TARGET = r"(?<=\]\()(?!<?https?:)(?:[^()]|\([^()]*\))*|(?<=\]: )(?!<?https?:)\S+$"


def comparable_line(line: str) -> str:
    """A line without its spacing and its local link targets, which import and `move` rewrite."""
    return re.sub(_LOCAL_TARGET, "", " ".join(line.split()))


def prose_lines(text: str) -> list[str]:
    """The comparable lines of `text`, less blank ones and the headings that open or close it.

    Imported concepts store a digest of these lines, so the result for a text must never change.
    """
    in_headings: set[int] = set()
    for heading in headings_of(text):
        in_headings.update(range(heading.start, heading.end))
    lines = text.split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip()]
    prose = [number for number in filled if number not in in_headings]
    if not prose:
        return []
    first = prose[0]
    last = prose[-1]
    return [comparable_line(lines[number]) for number in filled if first <= number <= last]


def was_shortened(old_text: str, new_text: str) -> bool:
    """Whether some passage was cut, condensed or replaced by a pointer, not merely corrected."""
    old_lines = prose_lines(old_text)
    new_lines = prose_lines(new_text)
    in_old = set(old_lines)
    in_new = set(new_lines)
    passages = SequenceMatcher(None, old_lines, new_lines).get_opcodes()
    for _, old_start, old_end, new_start, new_end in passages:
        # A line that is still somewhere in the text has only moved.
        removed = [line for line in old_lines[old_start:old_end] if line not in in_new]
        added = [line for line in new_lines[new_start:new_end] if line not in in_old]
        if _is_condensed(removed, added) or _became_pointer(removed, added):
            return True
    return False


def count_characters(lines: list[str] | set[str]) -> int:
    return sum(map(len, lines))


def _is_condensed(removed: list[str], added: list[str]) -> bool:
    """Whether the added lines say clearly less than those that they replace."""
    lost = count_characters(removed)
    gained = count_characters(added)
    is_under_two_thirds = 3 * gained < 2 * lost
    has_fewer_lines = len(added) < len(removed)
    # Rewrapping can save a character for each line, and loses nothing.
    has_less_text = gained < lost - len(removed)
    return is_under_two_thirds or (has_fewer_lines and has_less_text)


def _became_pointer(removed: list[str], added: list[str]) -> bool:
    """Whether the added lines point to the bundle, and replace lines that did not."""
    if not removed:
        return False
    return _has_pointer(added) and not _has_pointer(removed)


def _has_pointer(lines: list[str]) -> bool:
    return any(re.search(POINTER, line) for line in lines)
