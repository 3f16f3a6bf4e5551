"""A diff of the code that a concept describes, from its baseline to now."""

from difflib import unified_diff
from typing import NamedTuple

from okf_memory import limits
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import named_part
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.refs import parse_ref
from okf_memory.freshness.baseline_commits import find_baseline_commit
from okf_memory.freshness.baselines import file_key, is_folder_key
from okf_memory.freshness.states import Freshness
from okf_memory.secrets.source_files import redact_code

_LARGEST_FILE_BYTES = 400_000
_STAND_IN_FOR_HUGE_FILE = b"\0"  # as binary data, it is named and not compared
_MOST_FILES = 30
_CONTEXT_LINES = 2
_CUT_MARK = "\n[cut]\n"


class _Side(NamedTuple):
    """A file before or after its change."""

    path: str
    data: bytes


def diff_since(tree: CodeTree, baseline: Baseline, freshness: Freshness, most: int) -> str:
    """A unified diff of the files that `freshness` names, in at most `most` characters.

    A file whose old text is in no commit of this clone is left out.
    """
    moves = dict(freshness.moves)
    # A moved file is shown once, under its old key.
    keys = [key for key in freshness.keys if key not in moves.values() and not is_folder_key(key)]
    keys = keys[:_MOST_FILES]
    diff = ""
    for position, key in enumerate(keys):
        ref = parse_ref(key)
        old_path, symbol = ref.pattern, ref.symbol
        new_path = parse_ref(moves.get(key, key)).pattern
        new_data = tree.read(new_path)
        if new_data is None and tree.hash(new_path):
            old_data = new_data = _STAND_IN_FOR_HUGE_FILE
        elif (in_baseline := _content_in_baseline(tree, baseline, key)) is not None:
            old_data = in_baseline
        else:
            continue
        old = _Side(old_path, old_data)
        new = _Side(new_path, new_data or b"")
        # Each file gets a share, so that one large change does not hide the others.
        share = (most - len(diff)) // (len(keys) - position)
        diff += _cut_to_fit(_diff_file(tree, old, new, symbol), share)
    return diff


def _content_in_baseline(tree: CodeTree, baseline: Baseline, key: str) -> bytes | None:
    """The file as the baseline saw it: empty if it is new, and None if no commit has it."""
    if key not in baseline.files:
        return b""
    commit = find_baseline_commit(tree, baseline, key)
    if not commit:
        return None
    return tree.blobs.read(f"{commit}:{parse_ref(key).pattern}", largest=limits.SOURCE_BYTES)


def _diff_file(tree: CodeTree, old: _Side, new: _Side, symbol: str) -> str:
    """The diff of one file or, with a `symbol`, of one definition in it."""
    if not (_can_compare(old.data) and _can_compare(new.data)):
        return f"{new.path}: binary or too large to compare\n"
    lines = unified_diff(
        _redacted_lines(tree, old, symbol),
        _redacted_lines(tree, new, symbol),
        fromfile=file_key(old.path, symbol),
        tofile=file_key(new.path, symbol),
        n=_CONTEXT_LINES,
    )
    return "".join(lines)


def _can_compare(data: bytes) -> bool:
    return b"\0" not in data and len(data) <= _LARGEST_FILE_BYTES


def _redacted_lines(tree: CodeTree, side: _Side, symbol: str) -> list[str]:
    part = named_part(tree.memo, side.path, side.data, symbol) or b""
    # Secrets go before the diff is made, as its marks would hide a key that spans lines.
    text = redact_code(part.decode(errors="replace"), side.path)
    return [line.rstrip() + "\n" for line in text.splitlines()]


def _cut_to_fit(diff: str, most_characters: int) -> str:
    """`diff` if it fits, or else its first lines and a mark. Empty if not even one line fits."""
    if len(diff) <= most_characters:
        return diff
    room = max(most_characters - len(_CUT_MARK), 0)
    whole_lines, _, _ = diff[:room].rpartition("\n")
    if not whole_lines:
        return ""
    return whole_lines + _CUT_MARK
