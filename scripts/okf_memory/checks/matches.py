"""A match with enough of its surroundings to know it again after a change."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from okf_memory.format.concept import MARK
from okf_memory.format.text import one_line

_NAME = r"[\w@.:/-]*\w"
_MARK_AND_NAMES = rf"{MARK}[ \t`'\"]*({_NAME}(?:[`'\"]?,[ \t`'\"]*{_NAME})*)"
# What formatters add, drop or exchange.
_LAYOUT = str.maketrans("'`", '""', " \t\n\f,;(){}\\")
_COMMENT_SIGNS = ("//", "/*", "<!--", "{/*", "# ", "-- ")
_CONTEXT = 200  # characters on each side of a match, as a minified file is all one line
_SURROUNDINGS = 400  # the same, for the lines over which a formatter may spread a statement
_LONGEST_COMMENT = 4_000
_LONGEST_CALL = 2_000
_DEPTH_CHANGE = {"(": 1, ")": -1}
_TOP_LINES = 5
_SHOWN_WIDTH = _CONTEXT + 60  # so that the match is in what is shown
# An edit inside a match of this many lines, such as a call with a callback, leaves it the same one.
_TALL_LINES = 5


class Match(NamedTuple):
    """Every text from `core` on is without layout."""

    path: str
    line: int
    first_line: str
    offset: int  # where that starts in the text
    marked_for: tuple[str, ...]  # the rules that a mark names
    is_commented_out: bool
    surroundings: str
    core: str  # what matched, and the rest of a call that it opens
    left: str  # the rest of its lines, unless `core` alone tells it from others
    right: str
    above: str  # the nearest lines that are not blank
    below: str
    # A tall match has one of these.
    opening: str  # its first line
    arguments: tuple[str, ...]  # its other lines, if the first only opens a call

    def shown(self, texts: list[str]) -> str:
        """The first line and any mark above it, cut short and without secrets.

        It was found in one of `texts`.
        """
        from okf_memory.secrets.source_files import quote_code  # only an offence needs it

        end = self.offset + len(self.first_line)
        text = next((each for each in texts if each[self.offset : end] == self.first_line), "")
        shown = one_line(quote_code(text, self.path, self.offset, end), _SHOWN_WIDTH)
        above_end = max(self.offset - 1, 0)
        above_start = text.rfind("\n", 0, above_end) + 1
        if self.marked_for and _marked_alone(text[above_start:above_end]):
            mark = one_line(quote_code(text, self.path, above_start, above_end), _SHOWN_WIDTH)
            shown += f" (below {mark})"
        return shown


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
    """The rules that are named by a mark with no code on its line, not even a closing bracket."""
    before, mark, after = line.partition(MARK)
    if not mark or not re.fullmatch(r"[^\w\s)\]}>,]*", before.strip()):
        return ()
    if re.search(r"(\*/|-->).*\w", after):
        return ()
    return marked_rules(line)


def marked_rules(text: str) -> tuple[str, ...]:
    """The rules that the marks in `text` name."""
    if MARK not in text:
        return ()
    return tuple(re.findall(_NAME, " ".join(re.findall(_MARK_AND_NAMES, text))))


def _describe_one(path: str, text: str, line: int, start: int, end: int, tell_apart: bool) -> Match:
    has_arguments = False
    if not tell_apart:
        end, has_arguments = _end_of_call(text, start, end)
    matched = text[start:end].removesuffix("\n")
    end = start + len(matched)
    _, _, left = text[max(start - _CONTEXT, 0) : start].rpartition("\n")
    right, _, _ = text[end : end + _CONTEXT].partition("\n")
    lines = (left + matched + right).split("\n")
    offset = start - len(left)
    first = max(start - _SURROUNDINGS, 0)
    lines_above = text[first:offset].removesuffix("\n").split("\n")[::-1]
    lines_below = text[end + len(right) : end + _SURROUNDINGS].split("\n")[1:]

    opening = ""
    arguments: tuple[str, ...] = ()
    if len(lines) >= _TALL_LINES and re.search(r"\([\s{\[]*$", lines[0]):
        arguments = tuple(filter(None, map(_without_layout, lines[1:-1])))
    elif len(lines) >= _TALL_LINES:
        opening = _without_layout(lines[0])
    is_commented_out = _is_commented_out(text, offset, left)
    if tell_apart or has_arguments:
        left = right = ""
    elif lines[0].lstrip().startswith("."):  # a link of a chain says little by itself
        left = _start_of_chain(lines_above) + left
    return Match(
        path=path,
        line=line,
        first_line=lines[0],
        offset=offset,
        # A formatter may move a comment to the last line of a statement.
        marked_for=marked_rules(f"{lines[0]}\n{lines[-1]}") + _marked_alone(lines_above[0]),
        is_commented_out=is_commented_out,
        surroundings=text[first : end + _SURROUNDINGS],
        core=_without_layout(matched),
        left=_without_layout(left),
        right=_without_layout(right),
        above=_first_with_text(lines_above),
        below=_first_with_text(lines_below),
        opening=opening,
        arguments=arguments,
    )


def _first_with_text(lines: list[str]) -> str:
    return next(filter(None, map(_without_layout, lines)), "")


def _is_commented_out(text: str, offset: int, left: str) -> bool:
    """Whether a comment opens just before the match, or takes its whole line, at `offset`."""
    if left.lstrip().startswith(_COMMENT_SIGNS) and "*/" not in left:
        return True
    if left.rstrip().endswith(("//", "/*", "#")):
        return True
    opener = text.rfind("/*", max(offset - _LONGEST_COMMENT, 0), offset)
    if opener < 0 or text.find("*/", opener, offset) >= 0:
        return False
    # Further along a line, these signs may be part of a glob.
    _, _, before = text[max(opener - _CONTEXT, 0) : opener].rpartition("\n")
    return not before.strip(" \t{")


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


def _start_of_chain(lines_above: list[str]) -> str:
    """The lines, of which the nearest is first, back to one that does not start with a dot."""
    chain = ""
    for line in lines_above:
        chain = line + chain
        if not line.lstrip().startswith("."):
            break
    return chain


def _without_layout(text: str) -> str:
    """Quotes stay, as "password" is not password. A formatter may join texts, or unquote a key."""
    if not text:
        return ""
    text = text.translate(_LAYOUT).replace('""', "")
    if '":' in text:
        return re.sub(r'"(\w+)":', r"\1:", text)
    return text
