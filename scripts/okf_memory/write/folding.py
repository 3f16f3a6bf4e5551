"""Folding pending entries into the log, the indexes and the baselines; and when to."""

import posixpath
from collections import Counter
from enum import Enum

from okf_memory.errors import CannotRun
from okf_memory.format import log_file
from okf_memory.format.baseline_file import write_baseline
from okf_memory.format.concept import Concept
from okf_memory.format.conflicts import keep_both_sides
from okf_memory.format.pending_entries import PendingEntry, write_rows
from okf_memory.format.text import lines_of
from okf_memory.git.branches import read_branches
from okf_memory.git.run import git
from okf_memory.store.bundle import Bundle
from okf_memory.store.ledger import FOLDED, MOVES, PENDING, Ledger, baseline_path, conflicted_tables
from okf_memory.store.settings import SETTINGS, bundle_settings, settings_text
from okf_memory.write.index_rebuild import rebuild_indexes, repair_indexes
from okf_memory.write.staging import Staging


class Folding(Enum):
    ON_WRITE = "with each write"
    ON_INDEX = "when asked"
    NEVER = "on the default branch only"


def folding_of(bundle: Bundle) -> Folding:
    if bundle.scope != "project":
        return Folding.ON_WRITE
    setting, default_branch = _fold_settings(bundle)
    if not bundle.in_git:
        return Folding.ON_WRITE

    def is_on(revision: str) -> bool:
        return bool(git(bundle.root, "ls-tree", revision, "--", bundle.folder))

    branches = read_branches(bundle.root, default_branch)
    # Where the default branch cannot be seen, as in a one-branch clone, the bundle may be on it.
    if not any(map(is_on, branches.default_refs or ["HEAD"])):
        return Folding.ON_WRITE
    if not branches.current or branches.current != branches.default:
        return Folding.NEVER
    is_alone = setting == "on-write" or not branches.has_remote
    return Folding.ON_WRITE if is_alone else Folding.ON_INDEX


def _fold_settings(bundle: Bundle) -> tuple[str, str]:
    settings = bundle_settings(bundle.path)
    setting, default_branch = settings.get("fold", "on-index"), settings.get("default_branch", "")
    if setting not in ("on-write", "on-index"):
        raise CannotRun(f'"fold" in {SETTINGS} must be "on-write" or "on-index". Mend it.')
    if not isinstance(default_branch, str):
        raise CannotRun(f'"default_branch" in {SETTINGS} must be a name in quotes. Mend it.')
    return setting, default_branch


def awaiting_fold(bundle: Bundle) -> set[str]:
    """Paths whose index entries may lag until the next fold."""
    ledger = bundle.ledger
    ids = _affected(ledger)
    if ledger.folded and folding_of(bundle) is not Folding.ON_WRITE:
        # A revert takes a change back without leaving a pending entry.
        ids |= {concept_id for _, _, concept_id, _ in ledger.folded}
        ids |= {old for old, _ in ledger.moves}
    return {f"{concept_id}.md" for concept_id in ids}


def _affected(ledger: Ledger) -> set[str]:
    """Every id that pending entries name, and those to which their concepts have moved since."""
    ids = set()
    for entry in ledger.pending:
        ids |= {entry.concept, entry.moved_from, *ledger.later_ids(entry.concept, entry.id)}
    return ids - {""}


def keep_own_files(staging: Staging) -> None:
    """The same bytes on every branch, so that adding them twice merges."""
    if not staging.exists(SETTINGS):
        staging.put(SETTINGS, settings_text({}))
    # Were a fold to empty the folder, git would see the folder itself as renamed or removed.
    if not staging.exists(f"{PENDING}/.keep"):
        staging.put(f"{PENDING}/.keep", "")


def fold(staging: Staging, *, whole: bool, reword: bool = False) -> None:
    """Fold every pending entry. Unless `whole`, only their own folders' indexes are rebuilt."""
    ledger, concepts = staging.bundle.ledger, staging.concepts()
    entries = sorted(ledger.pending, key=lambda entry: entry.id)
    affected = _affected(ledger)
    keep_own_files(staging)
    if whole:
        _repair_own_files(staging)
    for entry in entries:
        if entry.moved_from:
            staging.put(baseline_path(entry.moved_from), None)
    for concept_id in sorted(affected & concepts.keys()):
        _fold_baseline(staging, concepts[concept_id])
    folded = {row[0]: row for row in ledger.folded + list(map(_folded_row, entries))}
    logged = [entry.log_entry for entry in entries if entry.text]
    _fold_log(staging, list(folded.values()), logged)
    folders = None if whole else {posixpath.dirname(concept_id) for concept_id in affected}
    rebuild_indexes(staging, concepts, folders, reword=reword)
    for path, table in ((MOVES, list(map(list, ledger.arrivals))), (FOLDED, folded.values())):
        if table:
            staging.put_own(path, write_rows(sorted(table)))
    for path in ledger.files:
        staging.put(path, None)


def repair(staging: Staging) -> None:
    """Resolve conflicts in generated files, and fold nothing."""
    _repair_own_files(staging)
    _fold_log(staging, staging.bundle.ledger.folded, [])
    indexes = [path for path in staging.bundle.files.reserved if path.endswith("index.md")]
    repair_indexes(staging, [path for path in indexes if _has_conflict(staging, path)])


def _repair_own_files(staging: Staging) -> None:
    """Each line of ours stands alone, so a conflict's resolution is both sides, each line once."""
    for path in conflicted_tables(staging.bundle.path):
        lines = lines_of(keep_both_sides(staging.read(path) or ""))
        staging.put(path, "".join(sorted(set(lines))))


def _has_conflict(staging: Staging, path: str) -> bool:
    return staging.exists(path) and b"\n>>>>>>>" in (staging.read_bytes(path) or b"")


def _folded_row(entry: PendingEntry) -> list[str]:
    return [
        entry.id,
        log_file.line_hash(log_file.log_line(entry.log_entry)),
        entry.concept,
        entry.actor,
    ]


def _fold_baseline(staging: Staging, concept: Concept) -> None:
    path, baselines = baseline_path(concept.id), staging.bundle.ledger.baselines(concept.id)
    if not baselines:
        staging.put(path, None)  # any file there is that of the id's last concept
        return
    # One made for other text is kept only when it is all there is: it marks a hand edit.
    claims = concept.claims if concept.claims in baselines else list(baselines)[-1]
    staging.put_own(path, write_baseline(claims, baselines[claims]))


def _fold_log(staging: Staging, folded: list[list[str]], entries: list[log_file.LogEntry]) -> None:
    counts = Counter({row[0]: row[1] for row in folded}.values())
    for path in {"log.md", *(p for p in staging.bundle.files.reserved if p.endswith("log.md"))}:
        is_ours = path == "log.md"
        if (is_ours and folded) or _has_conflict(staging, path):
            old = staging.read(path) or ""
            text = log_file.with_entries(
                log_file.without_conflicts(old), entries if is_ours else []
            )
            if (text := log_file.without_repeats(text, counts)) != old:
                staging.put(path, text)
