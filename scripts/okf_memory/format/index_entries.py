"""One entry of an index, which is a bullet or a table row: reading it, and rewording it."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.format.links import link_text, target_path
from okf_memory.format.list_items import WRAPPED_LINE
from okf_memory.format.list_style import ListStyle
from okf_memory.format.text import Edit, apply_edits, escape_markdown, line_or_empty

# [Title](file.md)
_LINK = r"\[(?P<title>(?>[^\[\]\\]|\\.|\[[^\[\]]*\])*+)\]\((?P<href>(?>[^\n()]|\([^\n()]*\))++)\)"
# * [Title](file.md) - description. mdformat escapes the dash if it wraps the line before it.
_BULLET = re.compile(
    rf"[ \t]*[-*+] {{1,3}}{_LINK}(?:(?P<separator> \\?[-—–] |: )(?P<description>.*))?"
)
# The start of the tooltip in `(file.md "tooltip")`.
_TOOLTIP = r"""\s["']"""
_CELL = re.compile(r"\|(?P<content>(?>[^|\\]|\\.)*+)")
_DESCRIPTION_HEADER = "(?i)descr|summary"
_ESCAPE_OR_PIPE = r"\\.|\|"


class IndexEntry(NamedTuple):
    """An entry as the index has it. `title` and `description` are slices of `text`."""

    text: str  # on one line, though the index may wrap it, and without its line end
    lines: range  # the lines that it takes, counted from 0
    path: str  # what it links to, from the bundle's root
    title: slice
    description: slice | None  # None where a table has no column for one
    separator: str  # to put before a description, where the entry has none
    has_more: bool  # other cells, or items nested below

    @property
    def wording(self) -> tuple[str, str]:
        """The title and the description that the entry shows."""
        if self.description is None:
            return self.text[self.title], ""
        return self.text[self.title], self.text[self.description]

    def reword(self, title: str | None, description: str | None, style: ListStyle) -> str:
        """The entry's lines with a new title and description. None keeps that part as it is."""
        edits: list[Edit] = []
        if title is not None:
            edits.append((self.title.start, self.title.stop, style.spell(link_text(title))))
        if description is not None and self.description is not None:
            start, end, markdown = self._replace_description(self.description, description)
            edits.append((start, end, style.spell(markdown)))
        text = apply_edits(self.text, edits)
        if is_row(text):
            return text
        return style.wrap(text)

    def _replace_description(self, place: slice, description: str) -> Edit:
        if is_row(self.text):
            return place.start, place.stop, escape_cell(description)
        if escaped := escape_markdown(description):
            return place.start, place.stop, self.separator + escaped
        # With no description left, the separator goes too.
        link_end = self.text.rindex(")", 0, place.start) + 1
        return link_end, place.stop, ""


def read_entries(index_path: str, lines: list[str], linking: set[int]) -> Iterator[IndexEntry]:
    """The entries of an index. Only the lines in `linking`, which have links, can start one."""
    column = None
    for number, line in enumerate(lines):
        is_header = is_row(line) and not is_row(line_or_empty(lines, number - 1))
        if is_header:
            column = description_column(line)
        if number not in linking:
            continue
        if is_row(line):
            entry = _read_row(index_path, line, number, column)
        else:
            entry = _read_bullet(index_path, lines, number)
        if entry:
            yield entry


def named_path(index_path: str, href: str) -> str | None:
    """The bundle path that a link names. A link to a folder's index gives the folder."""
    path = target_path(index_path, href.removeprefix("<").removesuffix(">"))
    if path and posixpath.basename(path) == "index.md":
        return posixpath.dirname(path) or "."
    return path


def is_row(line: str) -> bool:
    return line.startswith("|")


def cells_of(row: str) -> list[str]:
    """The text of each cell of a table row."""
    return [cell["content"] for cell in _match_cells(row)]


def description_column(header: str) -> int | None:
    """The number, from 0, of the column that a table's header marks as the description."""
    for number, title in enumerate(cells_of(header)):
        if re.search(_DESCRIPTION_HEADER, title):
            return number
    return None


def escape_cell(text: str) -> str:
    """`text` as one line of Markdown that can open no link and cannot end a table's cell."""
    return re.sub(_ESCAPE_OR_PIPE, _escape_if_pipe, escape_markdown(text))


def _escape_if_pipe(match: re.Match[str]) -> str:
    if match[0] == "|":
        return r"\|"
    return match[0]


def _read_bullet(index_path: str, lines: list[str], number: int) -> IndexEntry | None:
    """The entry in the bullet that starts at line `number`, if it is one."""
    if not _BULLET.match(lines[number]):
        return None
    pieces = [lines[number].rstrip()]
    end = number + 1
    while end < len(lines) and WRAPPED_LINE.match(lines[end]):
        pieces.append(lines[end].strip())
        end += 1
    text = " ".join(pieces)
    bullet = _BULLET.fullmatch(text)
    if bullet is None or re.search(_TOOLTIP, bullet["href"]):
        return None
    path = _listed_path(index_path, bullet["href"])
    if path is None:
        return None
    if bullet["separator"]:
        description = _slice_of(bullet, "description")
        separator = ""
    else:
        description = slice(len(text), len(text))
        separator = " - "
    following = line_or_empty(lines, end)
    has_nested_items = bool(following.strip()) and _indent_of(following) > _indent_of(text)
    return IndexEntry(
        text=text,
        lines=range(number, end),
        path=path,
        title=_slice_of(bullet, "title"),
        description=description,
        separator=separator,
        has_more=has_nested_items,
    )


def _read_row(index_path: str, line: str, number: int, column: int | None) -> IndexEntry | None:
    """The entry in a table row, if it is one. `column` is where the table keeps descriptions."""
    text = line.rstrip()
    cells = [_content_slice(cell) for cell in _match_cells(text)]
    description = None
    if column is not None and column < len(cells):
        description = cells.pop(column)
    link = _find_link_cell(text, cells)
    if link is None:
        return None
    path = _listed_path(index_path, link["href"])
    if path is None:
        return None
    filled_cells = [cell for cell in cells if text[cell]]
    return IndexEntry(
        text=text,
        lines=range(number, number + 1),
        path=path,
        title=_slice_of(link, "title"),
        description=description,
        separator="",
        has_more=len(filled_cells) > 1,
    )


def _find_link_cell(row: str, cells: list[slice]) -> re.Match[str] | None:
    """The first link that has a cell to itself."""
    for cell in cells:
        if link := re.compile(_LINK).fullmatch(row, cell.start, cell.stop):
            return link
    return None


def _listed_path(index_path: str, href: str) -> str | None:
    """The bundle path that an entry with this link lists, if any."""
    if "#" in href:
        return None  # a link to one section of a concept is not the concept's entry
    return named_path(index_path, href)


def _match_cells(row: str) -> list[re.Match[str]]:
    cells = list(_CELL.finditer(row.rstrip()))
    if not cells[-1]["content"]:
        cells.pop()  # the pipe that closes the row opens no cell
    return cells


def _content_slice(cell: re.Match[str]) -> slice:
    """Where a cell's text lies in its row, without padding. For an empty cell, its middle."""
    padded = cell["content"]
    content = padded.strip()
    start = cell.start("content")
    if content:
        start += _indent_of(padded)
    else:
        start += len(padded) // 2
    return slice(start, start + len(content))


def _slice_of(match: re.Match[str], group: str) -> slice:
    return slice(match.start(group), match.end(group))


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
