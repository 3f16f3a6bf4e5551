"""A progress line on stderr, for work that takes more than a second."""

import sys
import time
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.2
_ERASE_LINE = "\x1b[K"
# Takes the line in place of stderr, where that belongs to a program that has imported okf.
log: Callable[[str], None] | None = None


def with_progress(items: Collection[T], doing: str) -> Iterator[T]:
    """Yield `items`, with a running count on a terminal and a single line elsewhere."""
    next_report = time.monotonic() + 1
    on_terminal = log is None and sys.stderr.isatty()
    # On `sys.stderr`, our own control characters would be escaped like any others.
    stream = sys.__stderr__ if on_terminal else sys.stderr
    reported = False
    for done, item in enumerate(items):
        if time.monotonic() > next_report and (on_terminal or not reported):
            line = f"okf: {doing} {done:,}/{len(items):,}"
            if log:
                log(line)
            else:
                print(line, end="\r" if on_terminal else "\n", file=stream, flush=True)
            next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            reported = True
        yield item
    if reported and on_terminal:
        print(_ERASE_LINE, end="", file=stream, flush=True)
