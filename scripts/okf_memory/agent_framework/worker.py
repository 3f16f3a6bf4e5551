"""The one thread that does all blocking work, since a SQLite connection stays with its thread."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from okf_memory.agent_framework.session_workspace import workspace_for

T = TypeVar("T")

_worker = ThreadPoolExecutor(1, "okf-memory")
# A fork waits for the work in hand, so that the child inherits no open transaction or lock.
_working = threading.RLock()


async def in_worker(work: Callable[[], T]) -> T:
    def work_between_forks() -> T:
        with _working:
            return work()

    return await asyncio.get_running_loop().run_in_executor(_worker, work_between_forks)


def _start_afresh() -> None:
    """A forked child lacks the thread, and must not use its parent's connections."""
    global _worker
    _worker = ThreadPoolExecutor(1, "okf-memory")
    workspace_for.cache_clear()
    _working.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_working.acquire, after_in_parent=_working.release, after_in_child=_start_afresh
    )
