"""The latest changes to each key of a baseline, by which two folded versions of it are combined.

When git keeps both sides of a baseline's file, it also brings back lines that one side had replaced
or removed. Making both sides' changes again gives what their pending entries would have given.
"""

import json
from contextlib import suppress
from typing import TYPE_CHECKING

from okf_memory.format.pending_entries import HashChange, Snapshot

if TYPE_CHECKING:
    from okf_memory.format.baseline_file import Baseline

_FILE = "changed-file"
_NAME = "changed-name"
# By kind of row. Other traces are keyed by the content that they describe, and so cannot go stale.
_TRACES = {"changed-path": "path", "changed-quote": "quote", "changed-source": "source"}
_CHANGES_KEPT = 3  # for each key
_MOST_REMOVALS = 150

# A change's number, which counts from 1 for each key, the values that it replaced, and the new one.
_Change = tuple[int, list[str], str]


def note_changes(baseline: "Baseline", snapshot: Snapshot) -> None:
    """Record what `snapshot` is about to change in `baseline`."""
    if snapshot.replaces and not (baseline.files or baseline.traces):
        return  # the first one changes nothing that a merge could bring back
    if snapshot.replaces and len(baseline.files.keys() - snapshot.files.keys()) > _MOST_REMOVALS:
        baseline.changes = {}  # as when 0.1's list of a broad ref's files gives way to groups
        return
    files = dict(snapshot.files)
    names = dict(snapshot.names)
    traces = dict(snapshot.traces)
    if snapshot.replaces:
        for key, hashes in baseline.files.items():
            now = files.pop(key, HashChange([], None)).now
            if hashes != {now}:
                files[key] = HashChange(sorted(hashes), now)
        for name, path in baseline.names.items():
            if names.setdefault(name, None) == path:
                del names[name]
        for trace_key, trace in baseline.traces.items():
            if traces.setdefault(trace_key, None) == trace:
                del traces[trace_key]
    for key, change in files.items():
        _note(baseline, _FILE, key, change.was, change.now or "")
    for name, found_in in names.items():
        _note(baseline, _NAME, name, [], found_in or "")
    for (kind, key), new_trace in traces.items():
        if kind in _TRACES.values():
            _note(baseline, f"changed-{kind}", key, [], new_trace or "")


def _note(baseline: "Baseline", kind: str, key: str, was: list[str], now: str) -> None:
    changes = read_changes(baseline.changes.get((kind, key), set()))
    last_number = max((number for number, _, _ in changes), default=0)
    changes.append((last_number + 1, was, now))
    # Branches that changed one key side by side each leave a hash, whose change must stay.
    hashes_left = baseline.files.get(key, set()) - set(was)
    while len(changes) > _CHANGES_KEPT and changes[0][2] not in hashes_left:
        del changes[0]
    baseline.changes[kind, key] = {json.dumps(change) for change in changes}


def redo_changes(baseline: "Baseline") -> None:
    """Give each key that has changes the value that they lead to."""
    for (kind, key), texts in baseline.changes.items():
        changes = read_changes(texts)
        if kind != _FILE:
            _redo_last_change(baseline, kind, key, changes)
            continue
        previous_number = -1
        for number, was, now in changes:
            # Any changes before a gap are older ones that the merge has brought back.
            if number > previous_number + 1:
                baseline.files[key] = set(was)
            previous_number = number
            baseline.apply(Snapshot("", False, "", {key: HashChange(was, now)}, {}))


def _redo_last_change(baseline: "Baseline", kind: str, key: str, changes: list[_Change]) -> None:
    """A name or a trace has one value. Of two changes side by side, a removal wins."""
    if not changes:
        return
    _, _, now = max(changes, key=lambda change: (change[0], not change[2]))
    if kind == _NAME:
        baseline.apply(Snapshot("", False, "", {}, {key: now}))
    elif kind in _TRACES:
        baseline.apply(Snapshot("", False, "", {}, {}, {(_TRACES[kind], key): now}))


def read_changes(texts: set[str]) -> list[_Change]:
    """The changes in order, without any that are damaged."""
    changes = []
    for text in texts:
        with suppress(ValueError, TypeError, OverflowError, RecursionError):
            number, was, now = json.loads(text)
            changes.append((int(number), [str(digest) for digest in was], str(now)))
    return sorted(changes)
