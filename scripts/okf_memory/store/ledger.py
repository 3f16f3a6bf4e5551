"""A bundle's bookkeeping: pending entries, and what folds have made of earlier ones.

docs/format.md describes the files.
"""

import os
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from okf_memory.disk.files import read_limited, read_text
from okf_memory.disk.fingerprints import fingerprint_of, is_settled
from okf_memory.errors import Refusal
from okf_memory.format.baseline_file import Baseline, read_baselines
from okf_memory.format.json_rows import read_rows
from okf_memory.locations import relative_path
from okf_memory.store.bundle_signs import OWN_FOLDER
from okf_memory.store.id_lineage import NOW, Lineage, Move, Tenure

if TYPE_CHECKING:
    from okf_memory.format.pending_entries import PendingEntry

PENDING = f"{OWN_FOLDER}/pending"
BASELINES = f"{OWN_FOLDER}/baselines"
FOLDED = f"{OWN_FOLDER}/folded.jsonl"
MOVES = f"{OWN_FOLDER}/moves.jsonl"
LISTED = f"{OWN_FOLDER}/listed.txt"
_CONFLICT_END = "\n>>>>>>>"
_ROW_OPENING = '["'
_ENTRIES_REMEMBERED = 2_000


class FoldedEntry(NamedTuple):
    """What remains of a pending entry once it is folded: one row of folded.jsonl."""

    id: str
    line_hash: str  # of its line in the log
    concept: str
    actor: str


def baseline_path(concept_id: str) -> str:
    return f"{BASELINES}/{concept_id}.jsonl"


def conflicted_tables(bundle: str) -> list[str]:
    """The paths of the bookkeeping files in which a merge has left conflict markers."""
    tables = [path for path in (FOLDED, MOVES, LISTED) if _CONFLICT_END in read_text(bundle, path)]
    baselines = []
    # There may be thousands. The walk enters no link, so each path need not be resolved.
    for folder, _, names in os.walk(os.path.join(bundle, BASELINES)):
        for name in names:
            file = os.path.join(folder, name)
            if _CONFLICT_END.encode() in (read_limited(file, name) or b""):
                baselines.append(relative_path(file, bundle))
    return tables + sorted(baselines)


class Ledger:
    """The bookkeeping as it was when it was read, with the entries that a write has added since."""

    def __init__(self, bundle: str) -> None:
        self._bundle = bundle
        self.files: dict[str, PendingEntry] = {}  # every entry in the pending folder, by path
        self.unreadable: dict[str, str] = {}  # the paths there that hold no entry, and why
        self._read_entry_files()

        rows = read_rows(self._read(MOVES), len(Move._fields))
        self.arrivals = {Move._make(row) for row in rows}  # `add` brings in the pending ones
        self._folded_arrival_times = {move.at for move in self.arrivals}
        self._vacated_ids = {move.old for move in self.arrivals}
        self._lineage: Lineage | None = None

        self.pending: list[PendingEntry] = []  # the entries that have yet to be folded
        self._pending_by_concept: dict[str, list[PendingEntry]] = {}
        self._add_unfolded_entries()

    def add(self, entry: "PendingEntry") -> None:
        """Count `entry` as pending."""
        self.pending.append(entry)
        self._pending_by_concept.setdefault(entry.concept, []).append(entry)
        reuses_id = entry.op == "Creation" and entry.concept in self._vacated_ids
        if entry.moved_from or reuses_id:
            self.arrivals.add(Move(entry.id, entry.moved_from, entry.concept))
            self._vacated_ids.add(entry.moved_from)
            self._lineage = None

    @cached_property
    def folded_entries(self) -> list[FoldedEntry]:
        rows = read_rows(self._read(FOLDED), len(FoldedEntry._fields))
        # A merge can repeat a row.
        return list(dict.fromkeys(FoldedEntry._make(row) for row in rows))

    @property
    def moves(self) -> list[tuple[str, str]]:
        """The old id and the new id of each move, earliest first."""
        return [(move.old, move.new) for move in sorted(self.arrivals) if move.old]

    @property
    def lineage(self) -> Lineage:
        if self._lineage is None:
            self._lineage = Lineage(list(self.arrivals))
        return self._lineage

    def ids_of(self, concept_id: str) -> list[str]:
        """`concept_id`, then every other id that its concept has had, latest first."""
        ids = [concept_id]
        for tenure in self.lineage.tenures(concept_id):
            ids.append(tenure.id)
        return list(dict.fromkeys(ids))

    def later_ids(self, concept_id: str, at: str = NOW) -> list[str]:
        """Every id that the concept once at `concept_id` has had since, latest first."""
        ids = list(self.lineage.later_ids(concept_id, at))
        ids.reverse()
        return ids

    def last_folded_arrival(self, concept_id: str) -> str:
        """When the concept that a folded file calls `concept_id` came to have that id.

        Say `a` was moved to `b` after the last fold. The folded baseline still says `a`, and means
        the concept that is now `b`, even if a new `a` has been made since.
        """
        if concept_id not in self._vacated_ids:
            return NOW
        latest = ""
        for move in self.arrivals:
            if move.new == concept_id and move.at in self._folded_arrival_times:
                latest = max(latest, move.at)
        return latest

    def pending_for(self, concept_id: str) -> list["PendingEntry"]:
        """The concept's pending entries, under any id that it has had, earliest first."""
        entries = []
        for tenure in self.lineage.tenures(concept_id):
            for entry in self._pending_by_concept.get(tenure.id, []):
                if tenure.covers(entry.id):
                    entries.append(entry)
        return sorted(entries, key=lambda entry: entry.id)

    def folded_baselines(self, concept_id: str) -> dict[str, Baseline]:
        """The concept's baselines by digest of claims, as the last fold left them."""
        texts = []
        tenures = list(self.lineage.tenures(concept_id))
        for tenure in reversed(tenures):
            # The file under an id belongs to whichever concept had the id at the last fold.
            # Under an id that it has left, a merge may have put another clone's confirm.
            if self._covers_last_fold(tenure):
                texts.append(self._read(baseline_path(tenure.id)))
        return read_baselines("\n".join(texts))

    def baselines(self, concept_id: str) -> dict[str, Baseline]:
        """The concept's baselines by digest of claims, the latest last."""
        baselines = self.folded_baselines(concept_id)
        for entry in self.pending_for(concept_id):
            if snapshot := entry.snapshot:
                # Taken out and put back, so that it comes last.
                baseline = baselines.pop(snapshot.claims, None) or Baseline()
                baseline.apply(snapshot)
                baselines[snapshot.claims] = baseline
        return baselines

    def _covers_last_fold(self, tenure: Tenure) -> bool:
        had_begun = not tenure.since or tenure.since in self._folded_arrival_times
        had_ended = tenure.until in self._folded_arrival_times
        return had_begun and not had_ended

    def _read_entry_files(self) -> None:
        folder = os.path.join(self._bundle, PENDING)
        if not os.path.isdir(folder):
            return
        for name in sorted(os.listdir(folder)):
            if not name.endswith(".entry"):
                continue
            path = f"{PENDING}/{name}"
            try:
                if entry := _entry_at(self._bundle, path):
                    self.files[path] = entry
            except (ValueError, OSError, Refusal) as error:
                self.unreadable[path] = str(error)

    def _add_unfolded_entries(self) -> None:
        if not self.files:
            return
        # A cherry-pick or stacked branch can bring back an entry that was folded.
        seen = self._folded_ids()
        for entry in self.files.values():
            if entry.id not in seen:
                seen.add(entry.id)
                self.add(entry)

    def _folded_ids(self) -> set[str]:
        """The id that opens each row of folded.jsonl. Parsing whole rows would be far slower."""
        ids = set()
        for line in self._read(FOLDED).split("\n"):
            entry_id, _, _ = line[len(_ROW_OPENING) :].partition('"')
            ids.add(entry_id)
        return ids

    def _read(self, path: str) -> str:
        return read_text(self._bundle, path)


def _entry_at(bundle: str, path: str) -> "PendingEntry | None":
    """The entry in a file, or None if a fold took the file away just now."""
    try:
        status = os.stat(f"{bundle}/{path}")
    except FileNotFoundError:
        return None
    if is_settled(status):
        return _parse_entry_once(bundle, path, fingerprint_of(status))
    return _parse_entry(bundle, path)


@lru_cache(maxsize=_ENTRIES_REMEMBERED)
def _parse_entry_once(bundle: str, path: str, fingerprint: int) -> "PendingEntry | None":
    """Spare a server parsing a file again until its `fingerprint` changes."""
    return _parse_entry(bundle, path)


def _parse_entry(bundle: str, path: str) -> "PendingEntry | None":
    from okf_memory.format.pending_entries import read_entry  # a folded bundle has none

    text = read_text(bundle, path)
    if not text:
        return None
    return read_entry(text)
