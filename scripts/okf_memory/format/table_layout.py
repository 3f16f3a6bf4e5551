"""Keeping a table's columns in line, where a formatter has lined them up."""

import re
from itertools import groupby

from okf_memory.format.index_entries import cells_of, is_row
from okf_memory.format.text import display_width, lines_of, newline_of

_RULE_CELL = r":?-+:?"  # a cell of the row below the header
_NARROWEST_COLUMN = 3


def realign_tables(old_text: str, text: str) -> str:
    """`text` with each table lined up again that was lined up in `old_text`."""
    aligned_headers = set()
    for is_table, lines in groupby(lines_of(old_text), is_row):
        rows = [line.rstrip() for line in lines]
        if is_table and _align(rows) == rows:
            aligned_headers.add(rows[0])
    if not aligned_headers:
        return text
    newline = newline_of(text)
    pieces = []
    for _, group in groupby(lines_of(text), is_row):
        block = list(group)
        if block[0].rstrip() in aligned_headers and (aligned := _align(block)):
            block = [row + newline for row in aligned]
        pieces += block
    return "".join(pieces)


def _align(rows: list[str]) -> list[str] | None:
    """The rows as Prettier pads them, or None if they are not a regular table."""
    table = [[cell.strip() for cell in cells_of(row)] for row in rows]
    if len(table) < 2 or any(len(cells) != len(table[0]) for cells in table):
        return None
    rules = table.pop(1)
    if not all(re.fullmatch(_RULE_CELL, rule) for rule in rules):
        return None
    columns = []
    for rule, cells in zip(rules, zip(*table, strict=True), strict=True):
        width = max(_NARROWEST_COLUMN, *map(display_width, cells))
        column = [_pad(cell, width, rule) for cell in cells]
        column.insert(1, rule[0] + "-" * (width - 2) + rule[-1])
        columns.append(column)
    return [f"| {' | '.join(cells)} |" for cells in zip(*columns, strict=True)]


def _pad(cell: str, width: int, rule: str) -> str:
    """`cell` filled to `width`, on the side or sides that the colons of its `rule` ask for."""
    spare = width - display_width(cell)
    before = 0
    if rule.startswith(":") and rule.endswith(":"):
        before = spare // 2
    elif rule.endswith(":"):
        before = spare
    return " " * before + cell + " " * (spare - before)
