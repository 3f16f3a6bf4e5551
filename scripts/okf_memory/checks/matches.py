"""A match with enough of its surroundings to know it again after a change, and pairing them."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple

from okf_memory.format.concept import MARK
from okf_memory.format.text import one_line

_MARK_AND_NAME = rf"{MARK}[ \t]*([\w@.:/-]*\w)"
# What formatters add, drop or exchange.
_LAYOUT = dict.fromkeys(map(ord, " \t\n\f'\"`,;(){}\\"))
_CONTEXT = 200  # characters on each side of a match, as a minified file is all one line
_LONGEST_CALL = 2_000
_DEPTH_CHANGE = {"(": 1, ")": -1}
_TOP_LINES = 5
_SHOWN_WIDTH = _CONTEXT + 60  # so that the match is in what is shown
# An edit inside a match of this many lines, such as a call with a callback, leaves it the same one.
_TALL_LINES = 5
# Comparing each with each is only done among this many that nothing else has paired.
_MOST_COMPARED = 300
# A line that keeps this share of its text, at its two ends, has been edited and not replaced.
_KEPT_SHARE = 0.8


class Match(NamedTuple):
    """Every text from `core` on is without layout."""

    path: str
    line: int
    first_line: str
    offset: int  # where that starts in the text
    marked_for: tuple[str, ...]  # the rules that a mark names
    core: str  # what matched, and the rest of a call that it opens
    left: str  # the rest of its lines, unless `core` alone tells it from others
    right: str
    above: str  # the neighbouring lines
    below: str
    opening: str  # the first line of a tall match, or else empty

    def shown(self, text: str) -> str:
        """The first line, cut short and without secrets. `text` is all that was searched."""
        from okf_memory.secrets.source_files import quote_code  # only an offence needs it

        end = self.offset + len(self.first_line)
        return one_line(quote_code(text, self.path, self.offset, end), _SHOWN_WIDTH)


_Key = Callable[[Match], Hashable]


def describe(
    path: str, text: str, spans: Iterable[tuple[int, int]], *, tell_apart: bool
) -> Iterator[Match]:
    """The match at each span, in order. `tell_apart` says that their own text is distinctive."""
    line = 1
    counted_to = 0
    for start, end in spans:
        matched = text[start:end]
        if matched.strip():  # `^\s*print` also takes the blank lines above
            start += len(matched) - len(matched.lstrip())
        line += text.count("\n", counted_to, start)
        counted_to = start
        yield _describe_one(path, text, line, start, end, tell_apart)


def marked_at_top(text: str) -> tuple[str, ...]:
    """The rules that are named by marks on lines of their own, at the top of a file."""
    lines = text.split("\n", _TOP_LINES)[:_TOP_LINES]
    return tuple(name for line in lines for name in _marked_alone(line))


def _marked_alone(line: str) -> tuple[str, ...]:
    before, mark, _ = line.partition(MARK)
    if not mark or re.search(r"\w", before):
        return ()
    return marked_rules(line)


def marked_rules(text: str) -> tuple[str, ...]:
    """The rules that the marks in `text` name."""
    if MARK not in text:
        return ()
    return tuple(re.findall(_MARK_AND_NAME, text))


def without_old(now: list[Match], earlier: list[Match]) -> list[Match]:
    """Those of `now` that are not among `earlier`. Each earlier match accounts for just one."""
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
    return now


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


def _describe_one(path: str, text: str, line: int, start: int, end: int, tell_apart: bool) -> Match:
    has_arguments = False
    if not tell_apart:
        end, has_arguments = _end_of_call(text, start, end)
    matched = text[start:end].removesuffix("\n")
    end = start + len(matched)
    earlier, _, left = text[max(start - _CONTEXT, 0) : start].rpartition("\n")
    right, _, later = text[end : end + _CONTEXT].partition("\n")
    _, _, above = earlier.rpartition("\n")
    below, _, _ = later.partition("\n")
    lines = (left + matched + right).split("\n")
    offset = start - len(left)

    # A formatter may move a comment to the last line of a statement.
    marked_for = marked_rules(f"{lines[0]}\n{lines[-1]}") + _marked_alone(above)
    opening = ""
    if len(lines) >= _TALL_LINES:
        opening = _without_layout(lines[0])
    if tell_apart or has_arguments:
        left = right = ""
    elif lines[0].lstrip().startswith("."):  # a link of a chain says little by itself
        left = _start_of_chain(earlier) + left
    texts = map(_without_layout, (matched, left, right, above, below))
    return Match._make((path, line, lines[0], offset, marked_for, *texts, opening))


def _end_of_call(text: str, start: int, end: int) -> tuple[int, bool]:
    """Where a call that the match opens or names ends, and whether the match lacked arguments."""
    depth = max(text.count("(", start, end) - text.count(")", start, end), 0)
    if depth == 0 and not text.startswith("(", end):
        return end, False
    for bracket in re.finditer(r"[()]", text[end : end + _LONGEST_CALL]):
        depth += _DEPTH_CHANGE[bracket[0]]
        if depth == 0:
            call_end = end + bracket.end()
            return call_end, bool(_without_layout(text[end:call_end]))
    return end, False


def _start_of_chain(earlier: str) -> str:
    """The last lines of `earlier`, back to one that does not start with a dot."""
    chain = ""
    for line in reversed(earlier.split("\n")):
        chain = line + chain
        if not line.lstrip().startswith("."):
            break
    return chain


def _without_layout(text: str) -> str:
    return text.translate(_LAYOUT)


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
    return old.core == new.core and same_left and same_right


def _is_edited_in_place(old: Match, new: Match) -> bool:
    """Whether the same text matched at the same place, and only some of its line has changed."""
    if (old.path, old.core) != (new.path, new.core):
        return False
    is_in_place = old.above == new.above or old.below == new.below
    return is_in_place and _is_alike(old.left + old.right, new.left + new.right)


def _is_alike(one: str, other: str) -> bool:
    same_start = commonprefix([one, other])  # noqa: RUF071 (no path)
    same_end = commonprefix([one[::-1], other[::-1]])  # noqa: RUF071 (no path)
    return len(same_start) + len(same_end) >= _KEPT_SHARE * min(len(one), len(other))
