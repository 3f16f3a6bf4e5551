"""Word on stderr for work that takes more than a second."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")


def with_progress(items: Collection[T], doing: str) -> Iterator[T]:
    """Yield `items`, with a running count on a terminal and a single line elsewhere."""
    next_report = time.monotonic() + 1
    on_terminal, reported = sys.stderr.isatty(), False
    for done, item in enumerate(items):
        if time.monotonic() > next_report and (on_terminal or not reported):
            end = "\r" if on_terminal else "\n"
            print(f"okf: {doing} {done:,}/{len(items):,}", end=end, file=sys.stderr, flush=True)
            next_report, reported = time.monotonic() + 0.2, True
        yield item
    if reported and on_terminal:
        print("\x1b[K", end="", file=sys.stderr, flush=True)
