"""Adding entries to an index, in the form that its other entries have."""

from typing import NamedTuple

from okf_memory.format.index_entries import cells_of, description_column, escape_cell, is_row
from okf_memory.format.text import escape_markdown, line_or_empty

_DEFAULT_BULLET = "* "


class NewEntry(NamedTuple):
    link: str  # as Markdown: [Title](file.md)
    description: str  # not yet escaped


def add_entries(lines: list[str], model: int | None, entries: list[NewEntry], newline: str) -> str:
    """The index's text with `entries` added.

    They follow the entry on the line `model` and take its form. With no model, they are bullets
    at the end of the file.
    """
    if model is None:
        position = len(lines)
        new_lines = [_format_bullet(_DEFAULT_BULLET, entry) for entry in entries]
    else:
        position = end_of_item(lines, model)
        new_lines = _format_like(lines, model, entries)
    previous = line_or_empty(lines, position - 1)
    gap = ""
    if previous and not previous.endswith("\n"):
        gap += newline
    follows_prose = bool(previous.strip()) and not previous.startswith(("#", _DEFAULT_BULLET))
    if model is None and follows_prose:
        gap += newline
    added = "".join(line + newline for line in new_lines)
    return "".join(lines[:position]) + gap + added + "".join(lines[position:])


def end_of_item(lines: list[str], number: int) -> int:
    """The number of the first line after an item and the indented lines that belong to it."""
    end = number + 1
    while end < len(lines) and lines[end].startswith((" ", "\t")) and lines[end].strip():
        end += 1
    return end


def _format_like(lines: list[str], model: int, entries: list[NewEntry]) -> list[str]:
    """A line for each entry, with the same bullet or columns as the line `model`."""
    if is_row(lines[model]):
        return _format_rows(_table_header(lines, model), lines[model], entries)
    bullet = lines[model][: len(_DEFAULT_BULLET)]
    return [_format_bullet(bullet, entry) for entry in entries]


def _format_bullet(bullet: str, entry: NewEntry) -> str:
    description = escape_markdown(entry.description)
    if description:
        return f"{bullet}{entry.link} - {description}"
    return f"{bullet}{entry.link}"


def _format_rows(header: str, model_row: str, entries: list[NewEntry]) -> list[str]:
    model_cells = cells_of(model_row)
    link_at = _link_column(model_cells)
    description_at = description_column(header)
    rows = []
    for entry in entries:
        # If both belong in one column, the link takes it.
        content = {description_at: escape_cell(entry.description), link_at: entry.link}
        cells = [content.get(column, "") for column in range(len(model_cells))]
        rows.append(f"| {' | '.join(cells)} |")
    return rows


def _table_header(lines: list[str], row: int) -> str:
    """The first line of the table that holds the line `row`."""
    top = row
    while is_row(line_or_empty(lines, top - 1)):
        top -= 1
    return lines[top]


def _link_column(cells: list[str]) -> int:
    for column, cell in enumerate(cells):
        if "](" in cell or "[[" in cell:
            return column
    return 0
