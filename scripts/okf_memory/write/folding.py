"""Folding pending entries into the log, the indexes and the baselines."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable

from okf_memory.disk.files import read_text
from okf_memory.format import log_file
from okf_memory.format.baseline_changes import note_changes
from okf_memory.format.baseline_file import Baseline, write_baseline
from okf_memory.format.concept import Concept
from okf_memory.format.conflicts import keep_both_sides
from okf_memory.format.json_rows import write_rows
from okf_memory.format.pending_entries import PendingEntry
from okf_memory.format.text import lines_of, short_hash
from okf_memory.git.recent_merges import has_pulled_since
from okf_memory.store.bundle import Bundle
from okf_memory.store.journal import time_of_last_write, was_written_here
from okf_memory.store.ledger import (
    FOLDED,
    MOVES,
    FoldedEntry,
    Ledger,
    baseline_path,
    conflicted_tables,
)
from okf_memory.store.settings import SETTINGS
from okf_memory.write.bundle_style import bundle_style
from okf_memory.write.emptied_folders import may_be_in_use_elsewhere
from okf_memory.write.fold_policy import Folding, folding_of
from okf_memory.write.index_rebuild import rebuild_indexes, repair_indexes
from okf_memory.write.own_files import add_missing_own_files
from okf_memory.write.staging import Staging

_ROOT_LOG = "log.md"  # the one log that we add lines to
_CONFLICT_END = b"\n>>>>>>>"
_REMOVED_ID = r"Removed\s+concept\s+`(.+?)\.md`"  # in the log


def fold(staging: Staging, *, whole: bool, reword: bool = False) -> list[str]:
    """Fold every pending entry, and remove its file. Returns any warnings.

    With `whole`, every index is rebuilt and conflicts in our own files are resolved. Without it,
    only the indexes of the entries' own folders are rebuilt. `reword` also replaces index entries
    that were worded by hand. Either way, what a merge has left behind is tidied.
    """
    ledger = staging.bundle.ledger
    concepts = staging.concepts()
    entries = sorted(ledger.pending, key=lambda entry: entry.id)
    affected_ids = _ids_in_pending_entries(ledger)

    after_merge = _may_have_been_merged(staging)

    add_missing_own_files(staging)
    if whole:
        _resolve_table_conflicts(staging)

    for entry in entries:
        if entry.moved_from:
            _clear_baseline(staging, entry.moved_from)
    for concept_id in sorted(affected_ids & concepts.keys()):
        _fold_baseline(staging, concepts[concept_id])

    folded = _all_folded(ledger, entries)
    _update_logs(staging, folded, [entry.log_entry for entry in entries if entry.text])

    if after_merge or _has_late_entry(ledger, entries):
        _put_days_in_order(staging)

    folders = None
    if not whole:
        folders = {posixpath.dirname(concept_id) for concept_id in affected_ids}
    rebuild_indexes(staging, concepts, folders, reword=reword, after_merge=after_merge)

    _put_table(staging, MOVES, ledger.arrivals)
    _put_table(staging, FOLDED, folded)
    for path in ledger.files:
        staging.put(path, None)
    if not after_merge:
        return []
    return _tidy_merged_prose(staging)


def resolve_conflicts(staging: Staging) -> None:
    """Resolve merge conflicts in generated files, and fold nothing."""
    _resolve_table_conflicts(staging)
    _update_logs(staging, _all_folded(staging.bundle.ledger, []), [])
    indexes = [path for path in staging.bundle.files.reserved if path.endswith("index.md")]
    repair_indexes(staging, [path for path in indexes if _has_conflict(staging, path)])


def awaiting_fold(bundle: Bundle) -> set[str]:
    """The paths of the concepts whose index entries may lag until the next fold."""
    ledger = bundle.ledger
    ids = _ids_in_pending_entries(ledger)
    # A merge can bring back the entry of a concept that one side had moved or removed.
    ids.update(old_id for old_id, _ in ledger.moves if bundle.get(old_id) is None)
    ids.update(re.findall(_REMOVED_ID, read_text(bundle.path, _ROOT_LOG)))
    if ledger.folded_entries and folding_of(bundle) is not Folding.ON_WRITE:
        # A revert takes a change back without leaving a pending entry.
        ids.update(entry.concept for entry in ledger.folded_entries)
        ids.update(old_id for old_id, _ in ledger.moves)
    return {f"{concept_id}.md" for concept_id in ids}


def _may_have_been_merged(staging: Staging) -> bool:
    """Whether something other than okf has changed the log, or there has been a pull since."""
    bundle = staging.bundle
    log = staging.stored(_ROOT_LOG)
    if not log or bundle.scope != "project" or staging.stored(SETTINGS) is None:
        return False
    if not bundle.in_git:
        return False
    has_pulled = has_pulled_since(bundle.root, time_of_last_write(bundle.path))
    return has_pulled or not was_written_here(bundle.path, short_hash(log))


def _tidy_merged_prose(staging: Staging) -> list[str]:
    """Drop the log's entries that a merge brought back, and warn of the lines that may be such."""
    from okf_memory.write.merged_prose import ADVICE, MergedProse  # few writes follow a merge

    shown_path = staging.bundle.shown_path
    merged = MergedProse(staging.bundle)
    warnings = []
    log = staging.read(_ROOT_LOG) or ""
    tidy_log = merged.log_without_returned(log)
    if tidy_log != log:
        staging.put(_ROOT_LOG, tidy_log)
        warnings.append(
            f"{shown_path(_ROOT_LOG)}: a merge brought back text that someone had removed or "
            "reworded. It is now removed again."
        )
    for path, line in merged.doubtful_lines(staging.read_bytes).items():
        warnings.append(f"{shown_path(path)}:{line}: {ADVICE}.")
    return warnings


def _has_late_entry(ledger: Ledger, entries: list[PendingEntry]) -> bool:
    """Whether a pending entry is older than a folded one. Ids sort by time."""
    return bool(entries) and any(folded.id > entries[0].id for folded in ledger.folded_entries)


def _put_days_in_order(staging: Staging) -> None:
    from okf_memory.format.log_days import with_days_in_order  # deferred: few writes follow a merge

    staging.put(_ROOT_LOG, with_days_in_order(staging.read(_ROOT_LOG) or ""))


def _ids_in_pending_entries(ledger: Ledger) -> set[str]:
    """Every id that pending entries name, and those to which their concepts have moved since."""
    ids = set()
    for entry in ledger.pending:
        ids.add(entry.concept)
        ids.add(entry.moved_from)
        ids.update(ledger.later_ids(entry.concept, entry.id))
    ids.discard("")
    return ids


def _fold_baseline(staging: Staging, concept: Concept) -> None:
    """Stage the concept's baseline file as its pending entries leave it."""
    ledger = staging.bundle.ledger
    baselines = ledger.baselines(concept.id)
    if not baselines:
        _clear_baseline(staging, concept.id)  # any file there is that of the id's last concept
        return
    claims = concept.claims
    if claims not in baselines:
        # One made for other text is kept only when it is all there is: it marks a hand edit.
        claims = list(baselines)[-1]
    baseline = ledger.folded_baselines(concept.id).get(claims) or Baseline()
    for entry in ledger.pending_for(concept.id):
        if entry.snapshot and entry.snapshot.claims == claims:
            note_changes(baseline, entry.snapshot)
            baseline.apply(entry.snapshot)
    staging.put_own(baseline_path(concept.id), write_baseline(claims, baseline))
    # What a merge has put under an old id is now part of that baseline.
    for old_id in ledger.ids_of(concept.id)[1:]:
        if concept.id in ledger.later_ids(old_id) and not staging.exists(f"{old_id}.md"):
            _clear_baseline(staging, old_id)


def _clear_baseline(staging: Staging, concept_id: str) -> None:
    """A committed file is emptied and stays, or a confirm in another clone would conflict."""
    path = baseline_path(concept_id)
    if not staging.read_bytes(path):
        return
    if may_be_in_use_elsewhere(staging.bundle, path):
        staging.put(path, "")
    else:
        staging.put(path, None)


def _all_folded(ledger: Ledger, new_entries: list[PendingEntry]) -> list[FoldedEntry]:
    """The folded entries once `new_entries` have joined them, each id once."""
    by_id = {folded.id: folded for folded in ledger.folded_entries}
    for entry in new_entries:
        line_hash = log_file.line_hash(log_file.log_line(entry.log_entry))
        by_id[entry.id] = FoldedEntry(entry.id, line_hash, entry.concept, entry.actor)
    return list(by_id.values())


def _put_table(staging: Staging, path: str, records: Iterable[tuple[str, ...]]) -> None:
    """Stage a file with a row for each record, in order. An empty table gets no file."""
    rows = [list(record) for record in sorted(records)]
    if rows:
        staging.put_own(path, write_rows(rows))


def _update_logs(
    staging: Staging, folded: list[FoldedEntry], new_entries: list[log_file.LogEntry]
) -> None:
    """Add `new_entries` to the root's log, and resolve the conflicts in any log."""
    # A line may stand in a log once for each folded entry that wrote it.
    line_counts = Counter(entry.line_hash for entry in folded)
    if folded or _has_conflict(staging, _ROOT_LOG):
        _update_log(staging, _ROOT_LOG, new_entries, line_counts)
    for path in staging.bundle.files.reserved:
        is_other_log = path.endswith("/log.md")
        if is_other_log and _has_conflict(staging, path):
            _update_log(staging, path, [], line_counts)


def _update_log(
    staging: Staging, path: str, new_entries: list[log_file.LogEntry], line_counts: Counter[str]
) -> None:
    old_text = staging.read(path) or ""
    text = log_file.without_conflicts(old_text)
    text = log_file.with_entries(text, new_entries, bundle_style(staging.bundle))
    text = log_file.without_repeats(text, line_counts)
    if text != old_text:
        staging.put(path, text)


def _resolve_table_conflicts(staging: Staging) -> None:
    """Each line of our tables stands alone, so a conflict becomes both sides, each line once."""
    for path in conflicted_tables(staging.bundle.path):
        both_sides = keep_both_sides(staging.read(path) or "")
        lines = set(lines_of(both_sides))
        staging.put(path, "".join(sorted(lines)))


def _has_conflict(staging: Staging, path: str) -> bool:
    if not staging.exists(path):
        return False
    return _CONFLICT_END in (staging.read_bytes(path) or b"")
