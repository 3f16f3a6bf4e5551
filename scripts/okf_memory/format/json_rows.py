"""Bookkeeping files that hold one JSON list of strings on each line."""

import json
from collections.abc import Iterator


def write_rows(rows: list[list[str]]) -> str:
    """The text of a file of these rows. It is ASCII, so a name that is not UTF-8 survives too."""
    return "".join(json.dumps(row) + "\n" for row in rows)


def read_rows(text: str, *widths: int) -> Iterator[list[str]]:
    """The rows in `text` that have one of these numbers of strings. Any other line is passed over.

    Each row stands alone, so passing over conflict markers reads both sides of a merge.
    """
    for line in text.split("\n"):
        if not line.startswith("["):
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if len(row) in widths and all(isinstance(cell, str) for cell in row):
            yield row
