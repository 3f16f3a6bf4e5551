"""The freshness of a concept: a state, which docs/freshness.md explains, and its reasons."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from okf_memory.format.concept import Concept
from okf_memory.format.text import first_few

if TYPE_CHECKING:
    from datetime import datetime

FreshnessState = Literal["fresh", "changed", "broken", "expired", "unknown"]
# The states that ask for a second look, most pressing first.
FLAGGED_STATES = ("broken", "expired", "changed")
MOST_REASONS = 3
UNCOMMITTED = "uncommitted"
# A file, and how its change bears on the concept.
Doubt = tuple[str, str]


class Freshness(NamedTuple):
    """How the code has changed since a concept was last checked against it."""

    state: FreshnessState
    files: tuple[str, ...] = ()  # edited, added, moved or removed
    moves: tuple[tuple[str, str], ...] = ()  # the old and the new baseline key
    lost_refs: tuple[str, ...] = ()  # they matched something, and now match nothing
    gone_refs: tuple[str, ...] = ()  # the lost refs whose files did not merely move
    gone_names: tuple[str, ...] = ()  # quoted by the concept, and no longer in the code
    reworded: bool = False  # the baseline was made for other text
    keys: tuple[str, ...] = ()  # `files` as the baseline names them, with any definition
    removed: tuple[str, ...] = ()  # those of `files` that are no longer there
    edited_definitions: tuple[str, ...] = ()  # those of `keys` in which a parser saw the change
    lost_quotes: tuple[str, ...] = ()  # a quoted path that is gone, or a span that lost its uses
    doubts: tuple[Doubt, ...] = ()  # the first few
    commit: str = ""  # behind the first reason to be suspect; or UNCOMMITTED, or "" if not known

    @property
    def suspect(self) -> bool:
        """Whether the change bears on what the concept says. Only such a concept is raised."""
        return self.state in ("broken", "expired") or bool(self.doubts)

    @property
    def reason(self) -> str:
        """The first few causes of the state, such as "a.py is gone; b.py changed"."""
        return first_few(self.reasons, MOST_REASONS, "; ")

    @property
    def reasons(self) -> list[str]:
        """Every cause of the state, most pressing first."""
        reasons = [f"{ref} is gone" for ref in self.gone_refs]
        reasons += [f"`{name}` is gone from the code" for name in self.gone_names]
        reasons += [bearing for _, bearing in self.doubts]
        if self.commit:
            reasons[0] += f" ({self.commit})"
        if self.state == "expired":
            reasons.append("its stale_after has passed or is not a date")
        reasons += [f"{old} moved to {new}" for old, new in self.moves]
        reasons += map(self._change_to, self._files_without_other_reason())
        if self.reworded:
            reasons.append("its text was edited without a check against the code")
        return reasons

    def _change_to(self, path: str) -> str:
        if path in self.removed:
            return f"{path} was removed"
        definitions = [key for key in self.edited_definitions if key.startswith(f"{path}#")]
        return f"{', '.join(definitions) or path} changed"

    def _files_without_other_reason(self) -> list[str]:
        explained = {path for path, _ in self.doubts}
        for ref in self.gone_refs:
            path, _, _ = ref.partition("#")
            explained.update([ref, path])
        for old, new in self.moves:
            explained.update([old, new])
        return [path for path in self.files if path not in explained]


def is_expired(concept: Concept, by: "datetime | None" = None) -> bool:
    """Whether the concept's `stale_after` has passed, now or `by` then, or is not a date."""
    stale_after = concept.text("stale_after")
    if not stale_after:
        return False
    from okf_memory.format.times import now, parse_time  # loads datetime, which few searches need

    deadline = parse_time(stale_after)
    if deadline is None:
        return True
    return deadline <= (by or now())
