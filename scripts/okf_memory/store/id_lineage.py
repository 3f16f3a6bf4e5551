"""Which concept an id meant at a given time, across moves and the reuse of ids.

A time here is an entry's id, as those sort by time.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

NOW = "~"  # sorts after every entry's id


class Move(NamedTuple):
    at: str
    old: str  # empty when a new concept takes an id that another has left
    new: str


class Tenure(NamedTuple):
    """While an id stood for one concept. It lasts past a move, until the id is taken again."""

    id: str
    since: str
    until: str

    def covers(self, at: str) -> bool:
        return self.since <= at < self.until


class Lineage:
    def __init__(self, moves: list[Move]) -> None:
        self._arrivals: dict[str, list[Move]] = {}
        self._departures: dict[str, list[Move]] = {}
        latest: dict[str, tuple[str, str]] = {}
        for move in sorted(moves):
            # Two branches may make the same move, or one may make it again after a revert.
            if move.old and latest.get(move.old) == latest.get(move.new) == move[1:]:
                continue
            latest[move.old] = latest[move.new] = move[1:]
            self._arrivals.setdefault(move.new, []).append(move)
            self._departures.setdefault(move.old, []).append(move)

    def tenures(self, concept_id: str) -> Iterator[Tenure]:
        """Those of the concept now at `concept_id`, latest first."""
        before = NOW
        while concept_id:
            tenure, came_from = self._tenure(concept_id, before)
            yield tenure
            concept_id, before = came_from, tenure.since

    def later_ids(self, concept_id: str, at: str = NOW) -> Iterator[str]:
        """Where the concept that `concept_id` meant at the time `at` went, step by step."""
        while departures := self._departures.get(concept_id):
            tenure, _ = self._tenure(concept_id, f"{at}\0")  # just after `at`
            count = bisect_left(departures, (tenure.until,))
            if not (concept_id and count and departures[count - 1].at > tenure.since):
                return
            at, _, concept_id = departures[count - 1]
            yield concept_id

    def _tenure(self, concept_id: str, before: str) -> tuple[Tenure, str]:
        """The last tenure to begin before `before`, and the id that its concept came from."""
        arrivals = self._arrivals.get(concept_id, [])
        count = bisect_left(arrivals, (before,))
        since, came_from, _ = arrivals[count - 1] if count else ("", "", "")
        until = arrivals[count].at if count < len(arrivals) else NOW
        return Tenure(concept_id, since, until), came_from
