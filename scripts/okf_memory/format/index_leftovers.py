"""What git leaves in an index when it keeps both sides of a merge.

It keeps every line that either side has near a clash. So a line that one side replaced or removed
can come back, and one that both sides have can come twice.
"""

import re
from collections import Counter

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.frontmatter_block import body_of
from okf_memory.format.index_entries import IndexEntry, is_row
from okf_memory.format.index_file import Contents, entries_of, find_mentions, is_only_a_copy
from okf_memory.format.text import line_or_empty, lines_of, one_line, split_bom

_TABLE_RULE = r"\|[-:| ]+\s*"  # the row below a table's header


def without_leftovers(index_path: str, text: str, contents: Contents) -> str:
    """`text` with one opening, one header to a table, and no copy beside a person's wording."""
    bom, index = split_bom(text)
    frontmatter = index.removesuffix(body_of(index))
    if frontmatter and without_code_blocks(index).count(frontmatter) > 1:
        repeat = rf"(?m)^{re.escape(frontmatter)}\s*"
        index = frontmatter + re.sub(repeat, "", body_of(index))
    lines = lines_of(index)
    prose = lines_of(without_code_blocks(index))
    entries = entries_of(index_path, index, find_mentions(index_path, index))
    surplus = _repeated_title(prose) + _repeated_table_headers(prose)
    for entry in _displaced_copies(entries, prose, contents):
        surplus += entry.lines
    for number in surplus:
        lines[number] = ""
    return bom + "".join(lines)


def _repeated_title(lines: list[str]) -> list[int]:
    """The lines on which the first title stands again, as when both sides made the index."""
    titles = [number for number, line in enumerate(lines) if line.startswith("# ")]
    repeats = []
    for number in titles[1:]:
        if lines[number] == lines[titles[0]]:
            repeats.append(number)
            if line_or_empty(lines, number + 1).isspace():
                repeats.append(number + 1)
    return repeats


def _repeated_table_headers(lines: list[str]) -> list[int]:
    """The lines of each header inside a table, as when both sides realigned that table."""
    repeats = []
    header = ""
    for number, line in enumerate(lines):
        is_above_rule = re.fullmatch(_TABLE_RULE, line_or_empty(lines, number + 1))
        if not is_row(line):
            header = ""
        elif not header:
            header = one_line(line)
        elif one_line(line) == header and is_above_rule:
            repeats += [number, number + 1]
    return repeats


def _displaced_copies(
    entries: list[IndexEntry], lines: list[str], contents: Contents
) -> list[IndexEntry]:
    """The copied entries of concepts that the same list also has in a person's words."""
    by_list_and_path: dict[tuple[int, str], list[IndexEntry]] = {}
    list_start = 0
    previous_end = 0
    for entry in entries:
        if "".join(lines[previous_end : entry.lines.start]).strip():
            list_start = entry.lines.start
        previous_end = entry.lines.stop
        by_list_and_path.setdefault((list_start, entry.path), []).append(entry)
    displaced = []
    for twins in by_list_and_path.values():
        if len(twins) > 1:
            copies = [entry for entry in twins if is_only_a_copy(entry, contents)]
            if len(copies) < len(twins):
                displaced += copies
    return displaced


def first_doubtful_line(path: str, base: str, ours: str, theirs: str, merged: str) -> int | None:
    """The first line of prose in a `merged` index that is there only as git kept both sides."""
    lines = prose_lines(path, merged)
    versions = [Counter(prose_lines(path, text).values()) for text in (base, ours, theirs)]
    in_base, in_ours, in_theirs = versions
    in_merged = Counter(lines.values())
    # The lines that came back though one side had removed them, or that came twice.
    with_both_changes = (in_ours + in_theirs - in_base) & (in_ours | in_theirs)
    expected = with_both_changes | (in_ours & in_theirs)  # both may have made the same change
    doubtful = (in_merged - expected).keys() & (in_ours | in_theirs).keys()
    # Two new wordings of one line.
    replaced_by_both = in_base - in_ours - in_theirs
    only_ours = (in_ours - in_theirs - in_base) & in_merged
    only_theirs = (in_theirs - in_ours - in_base) & in_merged
    if replaced_by_both and only_ours and only_theirs:
        doubtful.update(only_ours, only_theirs)
    return min((number for number, line in lines.items() if line in doubtful), default=None)


def prose_lines(index_path: str, text: str) -> dict[int, str]:
    """Each line that has words and is no part of an entry, by its number, counted from 1."""
    lines = lines_of(text)
    for entry in entries_of(index_path, text, find_mentions(index_path, text)):
        for number in entry.lines:
            lines[number] = ""
    numbered = enumerate(lines, 1)
    return {number: one_line(line) for number, line in numbered if re.search(r"\w", line)}
