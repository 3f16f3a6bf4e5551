"""A bundle's bookkeeping: pending entries, and what folds have made of earlier ones."""

import os
from functools import cached_property, lru_cache
from typing import NamedTuple

from okf_memory.disk.files import read_text
from okf_memory.disk.fingerprints import fingerprint_of, is_settled
from okf_memory.errors import Refusal
from okf_memory.format.baseline_file import Baseline, read_baselines
from okf_memory.format.pending_entries import PendingEntry, read_entry, read_rows
from okf_memory.locations import relative_path
from okf_memory.store.discovery import OWN_FOLDER
from okf_memory.store.id_lineage import NOW, Lineage, Move

PENDING = f"{OWN_FOLDER}/pending"
BASELINES = f"{OWN_FOLDER}/baselines"
FOLDED = f"{OWN_FOLDER}/folded.jsonl"
MOVES = f"{OWN_FOLDER}/moves.jsonl"
COPIED = f"{OWN_FOLDER}/listed.txt"


class FoldedEntry(NamedTuple):
    """What remains of a pending entry once it is folded: one row of folded.jsonl."""

    id: str
    line_hash: str  # of its line in the log
    concept: str
    actor: str


def baseline_path(concept_id: str) -> str:
    return f"{BASELINES}/{concept_id}.jsonl"


def conflicted_tables(bundle: str) -> list[str]:
    """The files that folds write here in which a merge has left conflict markers."""
    baselines = (
        relative_path(os.path.join(folder, name), bundle)
        for folder, _, names in os.walk(os.path.join(bundle, BASELINES))
        for name in names
    )
    paths = FOLDED, MOVES, COPIED, *sorted(baselines)
    return [path for path in paths if "\n>>>>>>>" in read_text(bundle, path)]


def _entry_at(bundle: str, path: str) -> PendingEntry | None:
    """None when a fold took it away just now. A server parses an unchanged entry once."""
    try:
        status = os.stat(f"{bundle}/{path}")
    except FileNotFoundError:
        return None
    parse = _parsed_entry if is_settled(status) else _parsed_entry.__wrapped__
    return parse(bundle, path, fingerprint_of(status))


@lru_cache(maxsize=2_000)
def _parsed_entry(bundle: str, path: str, stamp: int) -> PendingEntry | None:
    text = read_text(bundle, path)
    return read_entry(text) if text else None


class Ledger:
    def __init__(self, bundle: str) -> None:
        self._bundle = bundle
        self.files: dict[str, PendingEntry] = {}
        self.unreadable: dict[str, str] = {}
        self._read_entries()
        self.pending: list[PendingEntry] = []
        self._by_concept: dict[str, list[PendingEntry]] = {}
        self.arrivals = {Move(*row) for row in read_rows(self._read(MOVES), 3)}
        self._folded_arrivals = {move.at for move in self.arrivals}
        self._vacated = {move.old for move in self.arrivals}
        self._lineage: Lineage | None = None
        # A cherry-pick or stacked branch can bring back an entry that was folded.
        folded = self._read(FOLDED) if self.files else ""
        known = {line[2:].partition('"')[0] for line in folded.split("\n")}
        for entry in self.files.values():
            if entry.id not in known:
                known.add(entry.id)
                self.add(entry)

    def add(self, entry: PendingEntry) -> None:
        self.pending.append(entry)
        self._by_concept.setdefault(entry.concept, []).append(entry)
        if entry.moved_from or (entry.op == "Creation" and entry.concept in self._vacated):
            self.arrivals.add(Move(entry.id, entry.moved_from, entry.concept))
            self._vacated.add(entry.moved_from)
            self._lineage = None

    @cached_property
    def folded(self) -> list[list[str]]:
        """For each folded entry: its id, the hash of its log line, its concept and its actor."""
        return list(read_rows(self._read(FOLDED), 4))

    @cached_property
    def folded_entries(self) -> list[FoldedEntry]:
        rows = read_rows(self._read(FOLDED), len(FoldedEntry._fields))
        return [FoldedEntry._make(row) for row in rows]

    @property
    def moves(self) -> list[list[str]]:
        """Each old id and the new one, earliest first."""
        return [[old, new] for _, old, new in sorted(self.arrivals) if old]

    @property
    def lineage(self) -> Lineage:
        self._lineage = self._lineage or Lineage(list(self.arrivals))
        return self._lineage

    def ids_of(self, concept_id: str) -> list[str]:
        """`concept_id`, then every id that it has had."""
        ids = (tenure.id for tenure in self.lineage.tenures(concept_id))
        return list(dict.fromkeys([concept_id, *ids]))

    def later_ids(self, concept_id: str, at: str = NOW) -> list[str]:
        """Every id that the concept once at `concept_id` has had since, latest first."""
        return list(self.lineage.later_ids(concept_id, at))[::-1]

    def last_folded_arrival(self, concept_id: str) -> str:
        """Folded files that name `concept_id` mean the concept that had the id at this time."""
        folded = self._folded_arrivals
        times = (at for at, _, new in self.arrivals if new == concept_id and at in folded)
        return max(times, default="") if concept_id in self._vacated else NOW

    def pending_for(self, concept_id: str) -> list[PendingEntry]:
        entries = (
            entry
            for tenure in self.lineage.tenures(concept_id)
            for entry in self._by_concept.get(tenure.id, ())
            if tenure.covers(entry.id)
        )
        return sorted(entries, key=lambda entry: entry.id)

    def baselines(self, concept_id: str) -> dict[str, Baseline]:
        """The concept's baselines by digest of claims, the latest last."""
        found: dict[str, Baseline] = {}
        folded = self._folded_arrivals
        for known, since, until in reversed(list(self.lineage.tenures(concept_id))):
            # The file under an id belongs to whichever concept had the id at the last fold.
            if (not since or since in folded) and until not in folded:
                found |= read_baselines(self._read(baseline_path(known)))
        for entry in self.pending_for(concept_id):
            if entry.snapshot:
                baseline = found.pop(entry.snapshot.claims, None) or Baseline()
                baseline.apply(entry.snapshot)
                found[entry.snapshot.claims] = baseline
        return found

    def _read_entries(self) -> None:
        folder = os.path.join(self._bundle, PENDING)
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            path = f"{PENDING}/{name}"
            try:
                if name.endswith(".entry") and (entry := _entry_at(self._bundle, path)):
                    self.files[path] = entry
            except (ValueError, OSError, Refusal) as error:
                self.unreadable[path] = str(error)

    def _read(self, path: str) -> str:
        return read_text(self._bundle, path)
