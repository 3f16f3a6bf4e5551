"""The entries of an index, as bullets or table rows: reading one, and wording one."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.format.links import link_text, target_path
from okf_memory.format.text import escape_markdown

_LINK = r"\[(?P<title>(?:[^\[\]\\]|\\.|\[[^\[\]]*\])*+)\]\((?P<href>(?:[^\n()]|\([^\n()]*\))++)\)"
_BULLET = re.compile(rf"[ \t]*[-*+] {_LINK}(?:(?P<separator> [-—–] |: )(?P<description>.*))?")
_CELL = re.compile(r"\|((?:[^|\\]|\\.)*+)")
_WRAPPED = re.compile(r"[ \t]++(?![-*+] |\d+[.)] )\S")


class IndexEntry(NamedTuple):
    text: str  # on one line, though the index may wrap it, and without its line end
    lines: range
    path: str
    title: slice
    description: slice | None  # None where a table has no column for one
    separator: str  # to put before a description, where the entry has none
    has_more: bool  # other cells, or items nested below

    @property
    def wording(self) -> tuple[str, str]:
        return self.text[self.title], self.text[self.description] if self.description else ""

    def reworded(self, title: str | None, description: str | None) -> str:
        """The entry's text with the parts that are given replaced."""
        edits = [] if title is None else [(self.title, link_text(title))]
        is_row = self.text.startswith("|")
        if description is not None and self.description:
            place, new = self.description, described(description, is_row)
            if not new and not is_row:
                place = slice(self.text.rindex(")", 0, place.start) + 1, place.stop)
            edits.append((place, self.separator + new if new else ""))
        text = self.text
        for place, new in sorted(edits, key=lambda edit: -edit[0].start):
            text = text[: place.start] + new + text[place.stop :]
        return text


def index_entries(index_path: str, lines: list[str], linking: set[int]) -> Iterator[IndexEntry]:
    """The entries among the lines numbered in `linking`."""
    column = None
    for number, line in enumerate(lines):
        is_row = line.startswith("|")
        if is_row and not (number and lines[number - 1].startswith("|")):
            column = description_column(line)
        if number in linking:
            entry = _row(lines, number, column) if is_row else _bullet(lines, number)
            # A link to one section of a concept is not the concept's entry.
            if entry and "#" not in entry.path and (path := named_path(index_path, entry.path)):
                yield entry._replace(path=path)


def named_path(index_path: str, href: str) -> str | None:
    """The bundle path that a link names. A folder stands for its index."""
    path = target_path(index_path, href.removeprefix("<").removesuffix(">"))
    if path and posixpath.basename(path) == "index.md":
        return posixpath.dirname(path) or "."
    return path


def described(description: str, in_table: bool) -> str:
    text = escape_markdown(description)
    return re.sub(r"\\.|\|", lambda m: m[0].rjust(2, "\\"), text) if in_table else text


def cells_of(row: str) -> list[re.Match[str]]:
    cells = list(_CELL.finditer(row.rstrip()))
    return cells if cells[-1][1] else cells[:-1]


def description_column(header: str) -> int | None:
    titles = enumerate(cell[1] for cell in cells_of(header))
    return next((n for n, title in titles if re.search("(?i)descr|summary", title)), None)


def _bullet(lines: list[str], number: int) -> IndexEntry | None:
    if not _BULLET.match(lines[number]):
        return None
    end = number + 1
    while end < len(lines) and _WRAPPED.match(lines[end]):
        end += 1
    text = " ".join([lines[number].rstrip(), *(line.strip() for line in lines[number + 1 : end])])
    match = _BULLET.fullmatch(text)
    if match is None or re.search(r"""\s["']""", match["href"]):
        return None
    description = match.span("description") if match["separator"] else (len(text), len(text))
    following = lines[end] if end < len(lines) else ""
    return IndexEntry(
        text,
        range(number, end),
        match["href"],
        slice(*match.span("title")),
        slice(*description),
        separator="" if match["separator"] else " - ",
        has_more=bool(following.strip()) and _indent(following) > _indent(text),
    )


def _row(lines: list[str], number: int, column: int | None) -> IndexEntry | None:
    text = lines[number].rstrip()
    spans = [_trimmed(cell) for cell in cells_of(text)]
    description = spans.pop(column) if column is not None and column < len(spans) else None
    for start, end in spans:
        if link := re.compile(_LINK).fullmatch(text, start, end):
            return IndexEntry(
                text,
                range(number, number + 1),
                link["href"],
                slice(*link.span("title")),
                slice(*description) if description else None,
                separator="",
                has_more=sum(start < end for start, end in spans) > 1,
            )
    return None


def _trimmed(cell: re.Match[str]) -> tuple[int, int]:
    content = cell[1].strip()
    start = cell.start(1) + (_indent(cell[1]) if content else len(cell[1]) // 2)
    return start, start + len(content)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
