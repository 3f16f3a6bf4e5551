"""Telling the matches that a change adds from those that it only keeps, moves or reformats."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from os.path import commonprefix

from okf_memory.checks.matches import Match
from okf_memory.checks.rules import CheckedRule, Offence, Verdict
from okf_memory.format.checks import Check

# Comparing each with each is only done among this many that nothing else has paired.
_MOST_COMPARED = 300
# A line that keeps this share of its text, at its two ends, has been edited and not replaced.
_KEPT_SHARE = 0.8

_Key = Callable[[Match], Hashable]


def judge_matches(
    rule: CheckedRule,
    check: Check,
    now: list[Match],
    earlier: list[Match],
    texts: dict[str, list[str]],
    verdict: Verdict,
) -> None:
    """Add the new offences and marks among the matches `now`. They are quoted from `texts`."""
    marked = [match for match in now if rule.is_named_by(match.marked_for)]
    unmarked = [match for match in now if not rule.is_named_by(match.marked_for)]
    marked_earlier = [match for match in earlier if rule.is_named_by(match.marked_for)]
    new_marks = without_old(marked, marked_earlier)
    # A line that has kept its mark cannot also account for a copy without one.
    kept_marks = set(marked) - set(new_marks)
    earlier = without_old(earlier, list(kept_marks))
    for match in without_old(unmarked, earlier):
        shown = match.shown(texts.get(match.path, []))
        verdict.offences.append(Offence(rule, check, match.path, match.line, shown))
    for match in new_marks:
        shown = match.shown(texts.get(match.path, []))
        verdict.marks.append(Offence(rule, check, match.path, match.line, shown))


def without_old(now: list[Match], earlier: list[Match]) -> list[Match]:
    """Those of `now` that are not among `earlier`. Each earlier match accounts for just one."""
    # Code may be commented out, but a comment that becomes code is new.
    live, live_earlier = _left_over(_in_code(now), _in_code(earlier))
    commented, _ = _left_over(_in_comments(now), _in_comments(earlier) + live_earlier)
    return sorted(live + commented)


def after_merge(ours: list[Match], theirs: list[Match], ancestors: list[Match]) -> list[Match]:
    """The matches of both sides of a merge. One that both have inherited counts once."""
    dropped = set(without_old(ancestors, ours))
    inherited = [match for match in ancestors if match not in dropped]
    return ours + without_old(theirs, inherited)


def _in_code(matches: list[Match]) -> list[Match]:
    return [match for match in matches if not match.is_commented_out]


def _in_comments(matches: list[Match]) -> list[Match]:
    return [match for match in matches if match.is_commented_out]


def _left_over(now: list[Match], earlier: list[Match]) -> tuple[list[Match], list[Match]]:
    """What is left of both lists once the same matches are paired."""
    # The surest pairs come first, so that of a match and its copy, the copy is left.
    in_place: list[_Key] = [
        lambda match: (match.path, _wording(match), match.above, match.below),
        lambda match: (match.path, _wording(match), match.above),
        lambda match: (match.path, _wording(match), match.below),
    ]
    elsewhere: list[_Key] = [
        lambda match: (match.path, _wording(match)),
        _wording,
        lambda match: match.opening and (match.path, match.above, match.opening),
    ]
    for keys, is_same in ((in_place, _is_edited_in_place), (elsewhere, _is_rewrapped)):
        for key in keys:
            now, earlier = _unpaired(now, earlier, key)
        if len(now) * len(earlier) <= _MOST_COMPARED**2:
            now = _without_twins(now, earlier, is_same)
    return now, earlier


def _without_twins(
    now: list[Match], earlier: list[Match], is_same: Callable[[Match, Match], bool]
) -> list[Match]:
    """Those of `now` that have no twin. Each twin is removed from `earlier`."""
    new = []
    for match in now:
        twin = next((old for old in earlier if is_same(old, match)), None)
        if twin is None:
            new.append(match)
        else:
            earlier.remove(twin)
    return new


def _wording(match: Match) -> tuple[str, str, str]:
    return match.left, match.core, match.right


def _unpaired(now: list[Match], earlier: list[Match], key: _Key) -> tuple[list[Match], list[Match]]:
    """What is left of both lists once matches with the same key, if not empty, are paired."""
    waiting: dict[Hashable, deque[Match]] = defaultdict(deque)
    for match in earlier:
        waiting[key(match)].append(match)
    left_now = []
    for match in now:
        if key(match) and waiting[key(match)]:
            waiting[key(match)].popleft()
        else:
            left_now.append(match)
    return left_now, [match for matches in waiting.values() for match in matches]


def _is_rewrapped(old: Match, new: Match) -> bool:
    """Whether the two differ only in how much of the text around them shares their line."""
    same_left = old.left.endswith(new.left) or new.left.endswith(old.left)
    same_right = old.right.startswith(new.right) or new.right.startswith(old.right)
    if not (old.core == new.core and same_left and same_right):
        return False
    return _has_words_near(old, new) and _has_words_near(new, old)


def _has_words_near(match: Match, other: Match) -> bool:
    """Whether every word on the line of `match` is in or around `other`."""
    nearby = set(re.findall(r"\w+", other.surroundings))
    return nearby.issuperset(re.findall(r"\w+", match.first_line))


def _is_edited_in_place(old: Match, new: Match) -> bool:
    """Whether both are at the same place, and only some of the line or arguments has changed."""
    if old.path != new.path or (old.above != new.above and old.below != new.below):
        return False
    if old.arguments and new.arguments:
        kept = set(old.arguments).intersection(new.arguments)
        return 2 * len(kept) > min(len(old.arguments), len(new.arguments))
    return old.core == new.core and _is_alike(old.left + old.right, new.left + new.right)


def _is_alike(one: str, other: str) -> bool:
    same_start = commonprefix([one, other])  # noqa: RUF071 (no path)
    same_end = commonprefix([one[::-1], other[::-1]])  # noqa: RUF071 (no path)
    return len(same_start) + len(same_end) >= _KEPT_SHARE * min(len(one), len(other))
