"""Adding entries to an index, in the form that its other entries have."""

import re
from typing import NamedTuple

from okf_memory.format.index_entries import cells_of, description_column, escape_cell, is_row
from okf_memory.format.list_items import BULLET, split_into_items
from okf_memory.format.list_style import ListStyle
from okf_memory.format.text import escape_markdown, line_or_empty


class NewEntry(NamedTuple):
    link: str  # as Markdown: [Title](file.md)
    description: str  # not yet escaped


def add_entries(
    lines: list[str], model: int | None, entries: list[NewEntry], style: ListStyle
) -> str:
    """The index's text with `entries` added.

    They follow the entry on the line `model` and take its form. With no model, they are bullets
    at the end of the file.
    """
    if model is None:
        position = len(lines)
        added = _gap_at_end(lines, style) + _format_bullets(entries, style)
    else:
        position = end_of_item(lines, model)
        added = _format_like(lines, model, entries, style)
    previous = line_or_empty(lines, position - 1)
    if previous and not previous.endswith("\n"):
        added = style.newline + added
    return "".join(lines[:position]) + added + "".join(lines[position:])


def end_of_item(lines: list[str], number: int) -> int:
    """The number of the first line after an item and the indented lines that belong to it."""
    end = number + 1
    while end < len(lines) and lines[end].startswith((" ", "\t")) and lines[end].strip():
        end += 1
    return end


def _gap_at_end(lines: list[str], style: ListStyle) -> str:
    """The blank line, if one is needed, between the end of the file and new bullets."""
    if not lines or lines[-1].isspace():
        return ""
    last_block = split_into_items(lines)[-1]
    if last_block.startswith("#"):
        return style.below_heading
    if last_block.startswith(style.bullet):
        return style.between_items
    return style.newline


def _format_like(lines: list[str], model: int, entries: list[NewEntry], style: ListStyle) -> str:
    """The lines for the entries, with the same bullet or columns as the line `model`."""
    if is_row(lines[model]):
        rows = _format_rows(_table_header(lines, model), lines[model], entries)
        return "".join(style.spell(row) + style.newline for row in rows)
    if bullet := re.match(BULLET, lines[model]):
        style = style._replace(bullet=bullet[0])
    return style.between_items + _format_bullets(entries, style)


def _format_bullets(entries: list[NewEntry], style: ListStyle) -> str:
    texts = []
    for entry in entries:
        if description := escape_markdown(entry.description):
            texts.append(f"{entry.link} - {description}")
        else:
            texts.append(entry.link)
    return style.listing(texts)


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
