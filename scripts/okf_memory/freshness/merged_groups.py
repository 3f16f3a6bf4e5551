"""The sums that a broad ref's groups have once the work of clones that confirmed apart is merged.

Each confirm adds a step to a group's sum, and a merge has the steps of both sides, each once.
A baseline keeps only a group's latest changes, so the earlier ones come from git's history.
"""

from itertools import combinations

from okf_memory.format.baseline_changes import read_changes
from okf_memory.format.json_rows import read_rows
from okf_memory.format.pending_entries import HashChange
from okf_memory.freshness.file_groups import MODULUS, parse_digests
from okf_memory.git.line_history import line_changes
from okf_memory.store.bundle import Bundle
from okf_memory.store.ledger import baseline_path

_MOST_SIDES = 4
_MOST_LINKS_TRIED = 10


def all_changes(bundle: Bundle, concept_id: str, claims: str) -> dict[str, list[HashChange]]:
    """By key, the changes to the concept's baseline for `claims`, folded or not, in order."""
    paths = [f":(literal){baseline_path(each)}" for each in bundle.ledger.ids_of(concept_id)]
    lines = [line for change in line_changes(bundle.path, paths) for line in sorted(change.added)]
    changes: dict[str, list[HashChange]] = {}
    texts: dict[tuple[str, str], set[str]] = {}
    if folded := bundle.ledger.folded_baselines(concept_id).get(claims):
        texts = folded.changes
    for row_claims, kind, key, value in read_rows("\n".join(lines), 4):
        if row_claims == claims and kind == "file":
            changes.setdefault(key, [HashChange([], value)])  # the first one is where all began
        elif row_claims == claims and kind == "changed-file":
            texts.setdefault((kind, key), set()).add(value)
    for (_, key), of_key in texts.items():
        for _, was, now in read_changes(of_key):
            changes.setdefault(key, []).append(HashChange(was, now))
    for entry in bundle.ledger.pending_for(concept_id):
        if entry.snapshot and entry.snapshot.claims == claims:
            for key, change in entry.snapshot.files.items():
                changes.setdefault(key, []).append(change)
    return changes


def merged_id_sums(recorded: set[str], changes: list[HashChange]) -> set[int]:
    """The id sums that follow from a group's `recorded` digests and its `changes`."""
    sides: list[str] = []  # the digests that no later change builds on
    known: list[str] = []
    links = [""]
    for was, now in changes:
        # Changes are missing where one commit held many confirms. Any digest may have led to them.
        if not set(was) <= set(known):
            links = ["", *list(dict.fromkeys(known))[-_MOST_LINKS_TRIED:]]
        sides = [side for side in sides if side not in (*was, now)] + [now or ""]
        known += [*was, now or ""]
    # The baseline may have lost a side, or a later confirm may have taken it in unawares.
    others = [side for side in sides if side not in recorded][-_MOST_SIDES:]
    sums = set()
    for link in links:
        steps = _Steps(changes, link)
        for count in range(len(others) + 1):
            for chosen in combinations(others, count):
                sums.add(steps.merged_sum([*recorded, *chosen]))
    return sums


class _Steps:
    """The steps that led to each digest. One of unknown origin is taken to follow from `link`."""

    def __init__(self, changes: list[HashChange], link: str) -> None:
        self._link = link
        self._sizes: list[int] = []
        self._leading_to: dict[str, frozenset[int]] = {}
        # Two clones may have folded the same change.
        self._numbers: dict[tuple[frozenset[int], str], int] = {}
        for was, now in changes:
            self._add(self._steps_of(was), now or "")

    def merged_sum(self, digests: list[str]) -> int:
        return self._total(self._steps_of(digests))

    def _total(self, steps: frozenset[int]) -> int:
        return sum(self._sizes[step] for step in steps) % MODULUS

    def _steps_of(self, digests: list[str]) -> frozenset[int]:
        steps: frozenset[int] = frozenset()
        for digest in digests:
            if digest not in self._leading_to:
                self._add(self._leading_to.get(self._link, frozenset()), digest)
            steps |= self._leading_to[digest]
        return steps

    def _add(self, earlier: frozenset[int], digest: str) -> None:
        if (earlier, digest) not in self._numbers:
            [(id_sum, _)] = parse_digests({digest}) or [(0, 0)]
            self._numbers[earlier, digest] = len(self._sizes)
            self._sizes.append(id_sum - self._total(earlier))
        self._leading_to[digest] = earlier | {self._numbers[earlier, digest]}
