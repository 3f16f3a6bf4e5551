"""Doing work in a child process that ends itself when a step takes too long.

A regular expression can backtrack for years, and a parser can be slow or crash on odd text. Neither
can be interrupted from Python on every system. `faulthandler` has a timer that can: it runs in a
thread of C, and ends the process whatever the interpreter is doing.
"""

import faulthandler
import marshal
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from io import BytesIO
from typing import Any, BinaryIO, NoReturn, TypeVar

import okf_memory

Job = TypeVar("Job")

# Setting the timer starts a thread, so steps that follow each other this closely share one.
_SHARED_TIMER_SECONDS = 0.05
_START_CHILD = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from okf_memory.checks.child_process import serve; "
    "serve(*pickle.load(sys.stdin.buffer), sys.stdout.buffer)"
)


class Channel:
    """The child's way to report. A message holds only what `marshal` can write."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._nowhere = os.open(os.devnull, os.O_WRONLY)  # for the timer's traceback
        self._timer_seconds = 0.0
        self._timer_set_at = 0.0

    def send(self, message: tuple[Any, ...]) -> None:
        self._stream.write(marshal.dumps(message))
        self._stream.flush()

    def allow(self, seconds: float) -> None:
        """End this process in `seconds`, unless this is called again before then."""
        now = time.monotonic()
        if seconds != self._timer_seconds or now - self._timer_set_at > _SHARED_TIMER_SECONDS:
            faulthandler.dump_traceback_later(seconds, exit=True, file=self._nowhere)
            self._timer_seconds = seconds
            self._timer_set_at = now


def run_in_child(work: Callable[[Job, Channel], None], job: Job) -> list[Any]:
    """The messages that `work` sent before it finished or was ended."""
    output = b""
    with suppress(OSError):  # no process can be started, which the lack of messages tells
        if _can_fork():
            output = _fork(work, job)
        else:
            output = _spawn(work, job)
    messages = []
    stream = BytesIO(output)
    with suppress(EOFError, ValueError):  # the last message may be cut short
        while True:
            messages.append(marshal.load(stream))
    return messages


def serve(work: Callable[[Job, Channel], None], job: Job, stream: BinaryIO) -> NoReturn:
    """The whole life of the child. It must never return into a copy of its parent."""
    try:
        work(job, Channel(stream))
    finally:
        os._exit(0)


def _can_fork() -> bool:
    """A fork takes a millisecond, but is not safe while other threads may hold locks."""
    threading = sys.modules.get("threading")
    return hasattr(os, "fork") and (threading is None or threading.active_count() == 1)


def _fork(work: Callable[[Job, Channel], None], job: Job) -> bytes:
    assert sys.platform != "win32"
    reader, writer = os.pipe()
    with open(reader, "rb") as from_child, open(writer, "wb") as to_parent:
        child = os.fork()
        if child == 0:
            from_child.close()  # or it would outlive a parent that is killed
            serve(work, job, to_parent)
        to_parent.close()
        output = from_child.read()
    with suppress(ChildProcessError):  # whoever started us may have children reaped at once
        os.waitpid(child, 0)
    return output


def _spawn(work: Callable[[Job, Channel], None], job: Job) -> bytes:
    import pickle
    import subprocess

    # -I keeps the working folder, which is the user's repository, off the module path.
    command = [sys.executable, "-I", "-S"]
    if sys.pycache_prefix:
        command += ["-X", f"pycache_prefix={sys.pycache_prefix}"]
    else:
        command.append("-B")
    module_path = [os.path.dirname(okf_memory.__path__[0]), *sys.path]
    request = pickle.dumps(module_path) + pickle.dumps((work, job))
    return subprocess.run([*command, "-c", _START_CHILD], input=request, capture_output=True).stdout
