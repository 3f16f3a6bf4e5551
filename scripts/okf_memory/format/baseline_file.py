"""A concept's baselines, and the file that stores them. docs/format.md describes the file."""

from typing import TYPE_CHECKING

from okf_memory.format.json_rows import read_rows, write_rows
from okf_memory.format.text import short_hash

if TYPE_CHECKING:
    from okf_memory.format.pending_entries import HashChange, Snapshot

_ROW_WIDTH = 4  # the digest of claims, the kind of row, a key and a value
# A trace's row is wider, so the first release passes over it.
_TRACE_ROW_WIDTH = 5
_NO_FILE = ""  # stands for the hash of a file that did not exist

# By kind and key, what tells whether a change bears on the concept. docs/format.md has the kinds.
Traces = dict[tuple[str, str], str]


def is_group_key(key: str) -> bool:
    """Whether `key` stands for one group of a broad ref's files, as `**/*.py//07/` does."""
    return key.endswith("/") and "//" in key


class Baseline:
    """The code that one text of a concept was checked against."""

    def __init__(self) -> None:
        self.commit = ""
        # A file has several hashes when branches confirmed different versions of it.
        self.files: dict[str, set[str]] = {}
        # Each name that the concept quotes, and a file that has it.
        self.names: dict[str, str] = {}
        # The hashes that a file's last confirm replaced, in case git reverts it.
        self.former: dict[str, set[str]] = {}
        # By kind of row and key, the latest changes as baseline_changes.py stores them.
        self.changes: dict[tuple[str, str], set[str]] = {}
        self.traces: Traces = {}
        # Never stored: by each broad ref's pattern, those of its files that may have changed.
        self.narrowed: dict[str, list[str]] = {}

    def apply(self, snapshot: "Snapshot") -> None:
        """Make the changes that a pending entry records."""
        if snapshot.replaces:
            self.files = {}
            self.names = {}
            self.former = {}
            self.traces = {}
        if snapshot.commit:
            self.commit = snapshot.commit
        is_confirm = bool(self.files)
        for path, change in snapshot.files.items():
            if is_group_key(path):
                self._note_former_sums(path, change)
            elif is_confirm and not path.endswith("/"):
                self.former[path] = set(change.was) or {_NO_FILE}
            self._change_hashes(path, change)
        for name, found_in in snapshot.names.items():
            self.names.pop(name, None)
            if found_in:
                self.names[name] = found_in
        for key, trace in snapshot.traces.items():
            self.traces.pop(key, None)
            if trace:
                self.traces[key] = trace

    def _note_former_sums(self, key: str, change: "HashChange") -> None:
        """While branches differ on a group, `former` keeps the digest from which they set out."""
        recorded = self.files.get(key, set())
        moves_one_branch_on = set(change.was) < recorded
        if not change.now:
            self.former.pop(key, None)
        elif change.was and not moves_one_branch_on:
            self.former[key] = set(change.was)

    def _change_hashes(self, path: str, change: "HashChange") -> None:
        hashes = self.files.pop(path, set()) - set(change.was)
        if change.now:
            hashes.add(change.now)
        if hashes:
            self.files[path] = hashes


def write_baseline(claims: str, baseline: Baseline) -> str:
    """The lines that store `baseline` for the text whose digest is `claims`."""
    rows = [[claims, "commit", baseline.commit, ""]]
    rows += _hash_rows(claims, "file", baseline.files)
    rows += _hash_rows(claims, "former", baseline.former)
    for name, path in sorted(baseline.names.items()):
        rows.append([claims, "name", name, path])
    for (kind, key), trace in sorted(baseline.traces.items()):
        rows.append([claims, "trace", kind, key, trace])
    change_rows = []
    for (kind, key), texts in sorted(baseline.changes.items()):
        change_rows += [[claims, kind, key, text] for text in sorted(texts)]
    # These go first, since 0.1.0 takes any row that it does not know for the commit's.
    text = write_rows(change_rows + rows)
    # Both sides of a merge change this row, so a merged file has it twice.
    return write_rows([[claims, "version", "", short_hash(text)]]) + text


def read_baselines(text: str) -> dict[str, Baseline]:
    """The baselines in a file, by digest of claims. There are several only after a merge."""
    baselines: dict[str, Baseline] = {}
    versions: list[str] = []  # claims, once for each version of their baseline
    for claims, kind, key, value, *more in read_rows(text, _ROW_WIDTH, _TRACE_ROW_WIDTH):
        baseline = baselines.setdefault(claims, Baseline())
        if more:
            baseline.traces[key, value] = more[0]
        elif kind == "file":
            baseline.files.setdefault(key, set()).add(value)
        elif kind == "former":
            baseline.former.setdefault(key, set()).add(value)
        elif kind == "name":
            baseline.names[key] = value
        elif kind == "version":
            versions.append(claims)
        elif kind.startswith("changed-"):
            baseline.changes.setdefault((kind, key), set()).add(value)
        else:
            baseline.commit = key
    if len(versions) > 1:
        from okf_memory.format.baseline_changes import redo_changes  # only after a merge

        for claims in set(versions):
            redo_changes(baselines[claims])
    return baselines


def _hash_rows(claims: str, kind: str, hashes_by_path: dict[str, set[str]]) -> list[list[str]]:
    rows = []
    for path, hashes in hashes_by_path.items():
        for digest in hashes:
            rows.append([claims, kind, path, digest])
    return sorted(rows)
