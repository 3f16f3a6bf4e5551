"""The changes to the code that a concept describes, from its baseline to now, without secrets."""

from typing import NamedTuple

from okf_memory import limits
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.definitions import named_part
from okf_memory.format.baseline_file import Baseline
from okf_memory.format.refs import any_ref_matches
from okf_memory.format.text import decode_any
from okf_memory.freshness.baseline_commits import find_baseline_commit
from okf_memory.freshness.baselines import is_folder_key, parse_key
from okf_memory.freshness.hunks import Hunk, Line, hunks_between, lines_of
from okf_memory.freshness.moved_members import find_new_names
from okf_memory.freshness.states import Freshness
from okf_memory.secrets.source_files import redact_code

_LARGEST_PART_BYTES = 2_000_000
_MOST_FILES = 12


class FileDiff(NamedTuple):
    """The changes to one file or definition."""

    old_key: str
    new_key: str
    is_cause: bool  # a reason for the concept to be suspect lies in it
    hunks: list[Hunk] | None  # None if it is binary or too large


def diffs_since(tree: CodeTree, baseline: Baseline, freshness: Freshness) -> list[FileDiff]:
    """The diffs of the files that `freshness` names, with the causes of suspicion first.

    A file whose old text is in no commit of this clone is left out.
    """
    moves = find_new_names(tree, baseline, freshness.gone_refs) | dict(freshness.moves)
    causes = {path for path, _ in freshness.doubts}
    causes.update(baseline.names[name] for name in freshness.gone_names)
    # A moved file is shown once, under its old key.
    keys = [key for key in freshness.keys if key not in moves.values() and not is_folder_key(key)]
    # The reason says that a folder is gone, and the text of its files would add nothing.
    gone_folders = [ref for ref in freshness.gone_refs if ref not in keys]
    keys = [key for key in keys if "#" in key or not any_ref_matches(gone_folders, [key])]
    # A rule on a folder has no key for each file, and an imported concept none for its source.
    unkeyed = causes - {parse_key(key).pattern for key in [*freshness.keys, *moves.values()]}

    def is_cause(key: str) -> bool:
        path = parse_key(moves.get(key, key)).pattern
        return path in causes or any_ref_matches(freshness.gone_refs, [path])

    diffs = []
    for key in sorted([*keys, *sorted(unkeyed)], key=is_cause, reverse=True)[:_MOST_FILES]:
        new_key = moves.get(key, key)
        old_path, new_path = parse_key(key).pattern, parse_key(new_key).pattern
        new_data = tree.read(new_path)
        if new_data is None and tree.hash(new_path):
            diffs.append(FileDiff(key, new_key, is_cause(key), None))
            continue
        old_data: bytes | None = b""
        if key in baseline.files or key in unkeyed:
            old_data = _old_content(tree, baseline, key, old_path)
        if old_data is None:
            continue
        old = _redacted_lines(tree, key, old_data)
        new = _redacted_lines(tree, new_key, new_data or b"")
        hunks = None
        if old is not None and new is not None:
            hunks = hunks_between(old, new)
        diffs.append(FileDiff(key, new_key, is_cause(key), hunks))
    return diffs


def _old_content(tree: CodeTree, baseline: Baseline, key: str, path: str) -> bytes | None:
    """The file as the baseline saw it, or None if no commit has it."""
    commit = baseline.commit
    if key in baseline.files:
        commit = find_baseline_commit(tree, baseline, key)
    if not commit:
        return None
    return tree.blobs.read(f"{commit}:{path}", largest=limits.SOURCE_BYTES)


def _redacted_lines(tree: CodeTree, key: str, data: bytes) -> list[Line] | None:
    """The lines of the file or definition that `key` names. None if they cannot be compared."""
    ref = parse_key(key)
    part = named_part(tree.memo, ref.pattern, data, ref.symbol) or b""
    if len(part) > _LARGEST_PART_BYTES or "\0" in (text := decode_any(part)):
        return None
    # A key of a JSON or TOML file is written out anew, and so is not found.
    first_number = data.count(b"\n", 0, max(data.find(part.partition(b"\n")[0]), 0)) + 1
    # Secrets go before the diff is made, as its marks would hide a key that spans lines.
    return lines_of(redact_code(text, ref.pattern), first_number)
