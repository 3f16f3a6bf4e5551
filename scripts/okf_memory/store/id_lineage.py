"""Which concept an id meant at a given time, across moves and the reuse of ids.

A time here is the id of a pending entry, since those sort by time. "" is before them all.
"""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

NOW = "~"  # sorts after every entry's id


class Move(NamedTuple):
    """A concept's arrival at the id `new`."""

    at: str
    old: str  # empty when a new concept takes an id that another has left
    new: str


class Tenure(NamedTuple):
    """The period during which an id named one concept.

    It does not end when the concept moves away, but when another concept takes the id.
    """

    id: str
    since: str
    until: str

    def covers(self, at: str) -> bool:
        return self.since <= at < self.until


class Lineage:
    """Follows concepts through a bundle's moves, forwards or backwards."""

    def __init__(self, moves: list[Move]) -> None:
        # By id, the moves to it and the moves from it, earliest first.
        self._arrivals: dict[str, list[Move]] = {}
        self._departures: dict[str, list[Move]] = {}
        for move in _without_repeats(sorted(moves)):
            self._arrivals.setdefault(move.new, []).append(move)
            self._departures.setdefault(move.old, []).append(move)

    def tenures(self, concept_id: str) -> Iterator[Tenure]:
        """A tenure for each id that the concept now at `concept_id` has had, latest first."""
        before = NOW
        while concept_id:
            tenure, previous_id = self._last_tenure_before(concept_id, before)
            yield tenure
            concept_id = previous_id
            before = tenure.since

    def later_ids(self, concept_id: str, at: str = NOW) -> Iterator[str]:
        """Each id taken since by the concept that `concept_id` meant at the time `at`, in order."""
        while move := self._next_move(concept_id, at):
            yield move.new
            concept_id = move.new
            at = move.at

    def _next_move(self, concept_id: str, at: str) -> Move | None:
        """The move that took away the concept that `concept_id` meant at the time `at`."""
        departures = self._departures.get(concept_id)
        if not concept_id or not departures:
            return None
        just_after = f"{at}\0"
        tenure, _ = self._last_tenure_before(concept_id, just_after)
        earlier_count = _count_before(departures, tenure.until)
        if earlier_count == 0:
            return None
        last_departure = departures[earlier_count - 1]
        if last_departure.at <= tenure.since:
            return None  # That was an earlier holder of the id.
        return last_departure

    def _last_tenure_before(self, concept_id: str, before: str) -> tuple[Tenure, str]:
        """The id's last tenure to begin before a time, and the id that its concept came from."""
        arrivals = self._arrivals.get(concept_id, [])
        earlier_count = _count_before(arrivals, before)
        until = NOW
        if earlier_count < len(arrivals):
            until = arrivals[earlier_count].at
        if earlier_count == 0:
            return Tenure(concept_id, "", until), ""
        arrival = arrivals[earlier_count - 1]
        return Tenure(concept_id, arrival.at, until), arrival.old


def _without_repeats(moves: list[Move]) -> Iterator[Move]:
    """The moves, without any that only repeats the last move of both its ids.

    Two branches may make the same move, or one may make it again after a revert.
    """
    last_route: dict[str, tuple[str, str]] = {}
    for move in moves:
        route = (move.old, move.new)
        if move.old and last_route.get(move.old) == route and last_route.get(move.new) == route:
            continue
        last_route[move.old] = route
        last_route[move.new] = route
        yield move


def _count_before(moves: list[Move], time: str) -> int:
    """How many of the sorted `moves` came before `time`."""
    return bisect_left(moves, time, key=lambda move: move.at)
