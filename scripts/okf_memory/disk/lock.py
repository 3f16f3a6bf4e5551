"""A lock between processes that cannot outlive its holder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from okf_memory import limits
from okf_memory.errors import CannotRun


@contextmanager
def hold_lock(path: str, seconds: float = limits.LOCK_SECONDS) -> Iterator[None]:
    """Hold the lock file at `path`, whose folder must exist.

    SQLite's file lock is portable, is released by the system when the process dies, and needs no
    package, so the launcher can use it while it installs them.
    """
    try:
        connection = sqlite3.connect(path, timeout=seconds, isolation_level=None)
        connection.execute("PRAGMA journal_mode=OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            advice = "Another okf is writing; try again"
        else:
            advice = "Check that it can be written"
        raise CannotRun(f"Cannot lock {path}: {error}. {advice}.") from error
    with closing(connection):
        yield
