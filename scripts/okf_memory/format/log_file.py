"""log.md: reading a log of any shape, adding to it without changing a byte, and merging it."""

import re
from collections import Counter, deque
from collections.abc import Container, Iterable
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code
from okf_memory.format.conflicts import keep_both_sides, without_twins
from okf_memory.format.inline_marks import earlier_spellings
from okf_memory.format.list_items import item_text, split_into_items
from okf_memory.format.list_style import OUR_STYLE, ListStyle, style_of
from okf_memory.format.text import BOM, line_or_empty, lines_of, short_hash, split_bom

HEADER = "# Update Log\n"
FIRST_OP = "Initialization"

_DATE = r"\d{4}-\d\d-\d\d"
_DATE_LENGTH = len("2026-09-28")
# A date, and perhaps a time and a zone.
_TIMESTAMP = rf"{_DATE}(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)?)?"
# `## 2026-09-28` or `## [2026-09-28]`, and then anything.
_DATED_HEADING = re.compile(rf"#{{1,4}}\s+\[?(?P<at>{_TIMESTAMP})")
_BULLETS = ("* ", "- ", "+ ")
_ITEM_STARTS = (*_BULLETS, "|")
_LEADING_BULLET = r"^\s*[-*+] +"
_CONFLICT_MARKER_OR_COMMENT = r"[<=>|]{7}|<!--"
# What may stand before an entry's text: `2026-09-28: `, `**Update**: `, or as we write it,
# `**Update** [2026-09-28T21:40:02Z]: `. mdformat escapes those brackets.
_ENTRY_PREFIX = (
    rf"(?:(?P<leading_at>{_TIMESTAMP})[\s:|—–-]*)?"
    rf"(?:\*\*(?P<op>\w+):?\*\*(?: \\?\[(?P<at>{_TIMESTAMP})\\?\])?:? *)?"
)
# The time in an entry that we wrote.
_OUR_TIME = re.compile(rf"{_DATE}T[\d:]+Z")
_ESCAPED_TIME = rf"\*\* \\\[{_OUR_TIME.pattern}\\\]:"
_MARKS_AND_SPACES = bytes(code for code in range(128) if not chr(code).isalnum())


class LogEntry(NamedTuple):
    at: str  # as exact as the log gives it; empty when it gives none
    op: str
    text: str


def log_line(entry: LogEntry) -> str:
    """The line that records `entry`, without a line end."""
    return f"* **{entry.op}** [{entry.at}]: {entry.text}"


def line_hash(line: str) -> str:
    """The digest of a log line that folded.jsonl stores."""
    return short_hash(line.rstrip())


def as_folded(entry: LogEntry, folded: Container[str]) -> tuple[LogEntry, str] | None:
    """The entry as a fold wrote it, before any formatter, and its `line_hash`.

    None if it is not among the digests in `folded`, as when a person or another tool wrote it.
    """
    if not entry.op or not _OUR_TIME.fullmatch(entry.at):
        return None
    for text in earlier_spellings(entry.text):
        original = entry._replace(text=text)
        digest = line_hash(log_line(original))
        if digest in folded:
            return original, digest
    return None


def read_log(text: str) -> list[LogEntry]:
    """A log's bullets, table rows and paragraphs that are dated, by themselves or by a heading."""
    entries = []
    for heading_date, lines in _split_into_blocks(text):
        entry = _parse_entry(" ".join(lines), heading_date)
        if entry.at:
            entries.append(entry)
    return entries


def _split_into_blocks(text: str) -> list[tuple[str, list[str]]]:
    """For each bullet, table row or paragraph: the date of the heading above it, and its lines."""
    blocks = []
    date = ""
    open_block: list[str] = []  # the lines of the block that the next line may continue
    for line_with_end in lines_of(text.removeprefix(BOM)):
        line = line_with_end.rstrip()
        if line.startswith("#"):
            open_block = []
            if heading := _DATED_HEADING.match(line):
                date = heading["at"]
                # In `## 2026-09-28 - Released`, the words after the date are an entry too.
                if title := line[heading.end() :].strip(" \xa0-—–:]"):
                    blocks.append((date, [title]))
        elif not line or re.match(_CONFLICT_MARKER_OR_COMMENT, line):
            open_block = []
        elif open_block and not line.startswith(_ITEM_STARTS):
            open_block.append(line.strip())
        else:
            open_block = [re.sub(_LEADING_BULLET, "", line).strip("| ")]
            blocks.append((date, open_block))
    return blocks


def _parse_entry(text: str, heading_date: str) -> LogEntry:
    prefix = re.match(_ENTRY_PREFIX, text)
    assert prefix  # every part of the pattern is optional
    return LogEntry(
        at=prefix["at"] or prefix["leading_at"] or heading_date,
        op=prefix["op"] or "",
        text=text[prefix.end() :],
    )


def with_entries(text: str, entries: Iterable[LogEntry], usual: ListStyle = OUR_STYLE) -> str:
    """The log with each of `entries` under the heading for its date, newest first.

    They take the style of the log's own lists, or `usual` if it has none.
    """
    bom, log = split_bom(text)
    style = style_of(log, usual)
    listings = _list_by_date(entries, style, escapes_time=bool(re.search(_ESCAPED_TIME, log)))
    if not listings:
        return text
    if not log:
        log = HEADER.replace("\n", style.newline)
    return bom + with_listings(log, listings, style)


def with_listings(log: str, listings: dict[str, str], style: ListStyle) -> str:
    """The log with the lines for each date at the top of that date's section."""
    lines = lines_of(log)
    insertions = _plan_insertions(lines, _find_dated_headings(log), listings, style)
    at_end = insertions.get(len(lines), "")
    if at_end and not log.endswith("\n"):
        at_end = style.newline + at_end
    pieces = [insertions.get(number, "") + line for number, line in enumerate(lines)]
    return "".join(pieces) + at_end


def _list_by_date(
    entries: Iterable[LogEntry], style: ListStyle, *, escapes_time: bool
) -> dict[str, str]:
    """The text of the new lines for each date. Both the dates and the lines are newest first."""
    oldest_first = sorted(entries, key=lambda entry: entry.at)
    texts_by_date: dict[str, list[str]] = {}
    for entry in reversed(oldest_first):
        text = log_line(entry).removeprefix(OUR_STYLE.bullet)
        if escapes_time:
            text = text.replace(f"[{entry.at}]", rf"\[{entry.at}\]", 1)
        texts_by_date.setdefault(entry.at[:_DATE_LENGTH], []).append(text)
    return {date: style.listing(texts) for date, texts in texts_by_date.items()}


def _find_dated_headings(log: str) -> dict[int, str]:
    """The date of each dated heading outside code, by its line, counted from 0."""
    dates = {}
    for number, line in enumerate(lines_of(without_code(log))):
        if heading := _DATED_HEADING.match(line):
            dates[number] = heading["at"][:_DATE_LENGTH]
    return dates


def _plan_insertions(
    lines: list[str], heading_dates: dict[int, str], listings: dict[str, str], style: ListStyle
) -> dict[int, str]:
    """The text to insert, by the number of the line that it goes before."""
    line_of_heading: dict[str, int] = {}
    for number in heading_dates:
        line_of_heading.setdefault(" ".join(lines[number].split()), number)
    insertions: dict[int, str] = {}
    for date, listing in listings.items():
        heading = f"## {date}"
        if heading in line_of_heading:
            number, addition = _place_below_heading(lines, line_of_heading[heading], listing, style)
        else:
            section = heading + style.newline + style.below_heading + listing
            number, addition = _place_new_section(
                lines, heading_dates, date, section, style.newline
            )
        insertions[number] = insertions.get(number, "") + addition
    return insertions


def _place_below_heading(
    lines: list[str], heading: int, listing: str, style: ListStyle
) -> tuple[int, str]:
    """The line before which `listing` goes to open an existing section, and the text to insert."""
    first = line_or_empty(lines, heading + 1)
    second = line_or_empty(lines, heading + 2)
    if first.isspace() and second.startswith(_BULLETS):
        return heading + 2, listing + style.between_items
    if first.strip() and not first.startswith(_BULLETS):
        # A paragraph right below would become part of the last entry.
        return heading + 1, listing + style.newline
    if first.strip():
        return heading + 1, listing + style.between_items
    return heading + 1, style.below_heading + listing


def _place_new_section(
    lines: list[str], heading_dates: dict[int, str], date: str, section: str, newline: str
) -> tuple[int, str]:
    """The line before which a section for `date` goes, and the section with its blank line."""
    for number, heading_date in heading_dates.items():
        if heading_date <= date:
            return number, section + newline
    return len(lines), newline + section


def without_conflicts(text: str) -> str:
    """The log with both sides of each conflict kept, every line under the date that it had."""
    return keep_both_sides(text, _merge_by_date)


def _merge_by_date(ours: list[str], theirs: list[str]) -> list[str]:
    """The lines of both sides, with the newer section first and equal headings made one."""
    our_opening, our_sections = _split_into_sections(without_twins(ours, theirs))
    their_opening, their_sections = _split_into_sections(without_twins(theirs, ours))
    lines = _join_lists(our_opening, their_opening)
    while our_sections and their_sections:
        our_next = our_sections[0]
        their_next = their_sections[0]
        if _heading_of(our_next) == _heading_of(their_next):
            _same_heading, *their_lines = their_sections.popleft()
            lines += _join_lists(our_sections.popleft(), their_lines)
        elif _heading_of(our_next) > _heading_of(their_next):
            lines += our_sections.popleft()
        else:
            lines += their_sections.popleft()
    for section in our_sections + their_sections:
        lines += section
    return lines


def _split_into_sections(lines: list[str]) -> tuple[list[str], deque[list[str]]]:
    """The lines above the first dated heading, and the lines of each section, heading first."""
    opening: list[str] = []
    sections: deque[list[str]] = deque()
    for line in lines:
        if _DATED_HEADING.match(line):
            sections.append([line])
        elif sections:
            sections[-1].append(line)
        else:
            opening.append(line)
    return opening, sections


def _heading_of(section: list[str]) -> str:
    return section[0]


def _join_lists(ours: list[str], theirs: list[str]) -> list[str]:
    """Our lines and then theirs. A blank line that would split the list moves to its end."""
    if not ours or not theirs:
        return ours + theirs
    our_last = ours[-1]
    would_split_list = our_last.isspace() and theirs[0].startswith(_BULLETS)
    if not would_split_list:
        return ours + theirs
    joined = ours[:-1] + theirs
    if not joined[-1].isspace():
        joined.append(our_last)
    return joined


def without_repeats(text: str, folded: Counter[str]) -> str:
    """The log without surplus copies of our own lines, as a merge can leave behind.

    `folded` counts the folded entries by `line_hash`, which is how often each line may appear.
    """
    seen: Counter[str] = Counter()
    kept = []
    items = split_into_items(lines_of(text))
    # Reading an entry is slow, and one whose letters and digits no other has cannot be a copy.
    skeletons = list(map(skeleton_of, items))
    counts = Counter(skeletons)
    for item, skeleton in zip(items, skeletons, strict=True):
        if skeleton and counts[skeleton] > 1 and (digest := _folded_digest(item, folded)):
            seen[digest] += 1
            if seen[digest] > max(folded[digest], 1):
                continue
        kept.append(item)
    return "".join(kept)


def skeleton_of(text: str) -> bytes:
    """The letters and digits of `text`, which no formatter changes."""
    return text.encode().translate(None, _MARKS_AND_SPACES)


def _folded_digest(item: str, folded: Container[str]) -> str | None:
    """The digest in `folded` of the entry in a list's `item`, if a fold wrote it."""
    entry = _parse_entry(item_text(item) or "", heading_date="")
    if entry.op == FIRST_OP:  # which has no pending entry
        return line_hash(log_line(entry))
    if found := as_folded(entry, folded):
        _, digest = found
        return digest
    return None
