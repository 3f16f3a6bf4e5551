"""log.md: reading entries from a log of any shape, and adding to it without changing a byte."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from okf_memory.format.code_blocks import without_code
from okf_memory.format.conflicts import keep_both_sides
from okf_memory.format.text import BOM, lines_of, newline_of, short_hash

HEADER = "# Update Log\n"
_DATE = r"\d{4}-\d\d-\d\d"
_TIME = rf"{_DATE}(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d)?)?"
_DATED_HEADING = re.compile(rf"#{{1,4}} +\[?({_TIME})")
_BULLETS = ("* ", "- ", "+ ")
_OURS = re.compile(rf"\* \*\*\w+\*\* \[({_DATE})T[\d:]+Z\]: ")


class LogEntry(NamedTuple):
    at: str  # as exact as the log gives it; empty when it gives none
    op: str
    text: str


def log_line(entry: LogEntry) -> str:
    return f"* **{entry.op}** [{entry.at}]: {entry.text}"


def read_log(text: str) -> list[LogEntry]:
    """Bullets, table rows and paragraphs, each dated by itself or by the heading above it."""
    blocks: list[tuple[str, list[str]]] = []
    date, is_open = "", False
    for line in lines_of(text.removeprefix(BOM)):
        line = line.rstrip()
        if line.startswith("#"):
            heading = _DATED_HEADING.match(line)
            date, is_open = heading[1] if heading else date, False
            if heading and (title := line[heading.end() :].strip(" -—–:]")):
                blocks.append((date, [title]))
        elif not line.strip() or re.match(r"[<=>|]{7}|<!--", line):
            is_open = False
        elif is_open and not re.match(r"[-*+] |\|", line):
            blocks[-1][1].append(line.strip())
        else:
            blocks.append((date, [re.sub(r"^\s*[-*+] +", "", line).strip("| ")]))
            is_open = True
    entries = (_entry(date, " ".join(lines)) for date, lines in blocks)
    return [entry for entry in entries if entry.at]


def _entry(date: str, text: str) -> LogEntry:
    head = re.match(rf"(?:({_TIME})[\s:|—–-]*)?(?:\*\*(\w+):?\*\*(?: \[({_TIME})\])?:? *)?", text)
    assert head  # every part of the pattern is optional
    return LogEntry(head[3] or head[1] or date, head[2] or "", text[head.end() :])


def with_entries(text: str, entries: Iterable[LogEntry]) -> str:
    """Put each entry under its date, newest first."""
    newline = newline_of(text)
    by_date: dict[str, list[str]] = {}
    for entry in sorted(entries, key=lambda entry: entry.at)[::-1]:
        by_date.setdefault(entry.at[:10], []).append(log_line(entry) + newline)
    if not by_date:
        return text
    mark = BOM if text.startswith(BOM) else ""
    text = text.removeprefix(BOM) or HEADER
    lines = lines_of(text)
    headings = {
        number: match[1][:10]
        for number, line in enumerate(lines_of(without_code(text)))
        if (match := _DATED_HEADING.match(line))
    }
    own_headings = {lines[number].strip(): number for number in reversed(headings)}
    additions: dict[int, str] = {}
    for date, new_lines in by_date.items():
        heading, listing = f"## {date}", "".join(new_lines)
        if heading in own_headings:
            at, section = _below(lines, own_headings[heading], listing, newline)
        else:
            at = next((number for number, day in headings.items() if day <= date), len(lines))
            section = heading + newline + listing
            section = section + newline if at < len(lines) else newline + section
        additions[at] = additions.get(at, "") + section
    if len(lines) in additions and not lines[-1].endswith("\n"):
        lines[-1] += newline
    return mark + "".join(additions.get(n, "") + line for n, line in enumerate([*lines, ""]))


def _below(lines: list[str], heading: int, listing: str, newline: str) -> tuple[int, str]:
    """Where `listing` goes to open a section, and the text to put there."""
    first, second, *_ = [*lines[heading + 1 : heading + 3], "", ""]
    if first.isspace() and second.startswith(_BULLETS):
        return heading + 2, listing
    # A paragraph right below would become part of the last entry.
    is_prose = first.strip() and not first.startswith(_BULLETS)
    return heading + 1, listing + newline if is_prose else listing


def without_conflicts(text: str) -> str:
    """Keep both sides of each conflict, every line under the date that it had."""
    return keep_both_sides(text, _interleaved)


def _interleaved(ours: list[str], theirs: list[str]) -> list[str]:
    (our_lead, our_days), (their_lead, their_days) = _by_date(ours), _by_date(theirs)
    lines = _joined(our_lead, their_lead)
    while our_days and their_days:
        our_day, their_day = our_days[-1], their_days[-1]
        if our_day[0] == their_day[0]:
            lines += _joined(our_days.pop(), their_days.pop()[1:])
        else:
            lines += (our_days if our_day[0] > their_day[0] else their_days).pop()
    return lines + [line for day in reversed(our_days + their_days) for line in day]


def _by_date(lines: list[str]) -> tuple[list[str], list[list[str]]]:
    """The lines above the first dated heading, and the dated sections, last first."""
    sections: list[list[str]] = [[]]
    for line in lines:
        if _DATED_HEADING.match(line):
            sections.append([])
        sections[-1].append(line)
    return sections[0], sections[:0:-1]


def _joined(ours: list[str], theirs: list[str]) -> list[str]:
    """One list of both sides' lines, with no gap left in its middle."""
    if ours and theirs and ours[-1].isspace() and theirs[0].startswith(_BULLETS):
        return ours[:-1] + theirs + ([] if theirs[-1].isspace() else ours[-1:])
    return ours + theirs


def line_hash(line: str) -> str:
    return short_hash(line.rstrip())


def without_repeats(text: str, folded: Counter[str]) -> str:
    """Drop copies of our own lines beyond the number of entries folded with that wording."""
    seen: Counter[str] = Counter()
    kept = []
    for line in lines_of(text):
        key = line_hash(line) if _OURS.match(line) else ""
        seen[key] += 1
        if key not in folded or seen[key] <= folded[key]:
            kept.append(line)
    return "".join(kept)
