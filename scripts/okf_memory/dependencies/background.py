"""Installing packages for a hook or the server, or for a command that can do without them.

A client kills a slow hook and lets the edit through with no word to anyone. So the install runs as
a process of its own, which goes on if we have to answer first.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress

import okf_memory
from okf_memory.dependencies import CORE, Group, install_folder, is_installed
from okf_memory.dependencies.installers import find_installer
from okf_memory.dependencies.installing import lock_file, raise_recent_failure, unusable_cache
from okf_memory.disk.lock import hold_lock
from okf_memory.errors import CannotRun
from okf_memory.locations import okf_command

# The shortest time that a client gives our hooks is 30 seconds.
WAIT_SECONDS = 20
_INSTALL = """\
import sys
sys.path.insert(0, sys.argv[1])
from okf_memory.dependencies import GROUPS
from okf_memory.dependencies.installing import install
install(GROUPS[sys.argv[2]], backs_off=True)
"""
# When this process last started each optional group's install.
_start_times: dict[Group, float] = {}


def install_in_background() -> None:
    """Install the core. Raises if that fails, has just failed, or is not done in time."""
    try:
        folder = install_folder(CORE)
    except OSError as error:
        raise unusable_cache(CORE, error) from None
    raise_recent_failure(folder)
    find_installer()  # quick to fail, so it needs no pause, and is mended as soon as there is a pip
    # Counted from the install's start, so that a hanging one does not delay every hook in turn.
    seconds_left = WAIT_SECONDS - _seconds_under_way(folder)
    if seconds_left > 0:
        with suppress(subprocess.TimeoutExpired):
            _start_install(CORE).wait(seconds_left)
    if not is_installed(CORE, folder):
        raise_recent_failure(folder)
        raise CannotRun(
            f"The Python packages for {CORE.purpose} are not installed yet. "
            f"To wait for them and see any error, run: {okf_command('doctor')}"
        )


def try_install_in_background(group: Group, waits: bool) -> None:
    """Start installing a group, unless that has just failed. `waits` gives it some time to end."""
    with suppress(OSError, CannotRun, subprocess.TimeoutExpired):
        folder = install_folder(group)
        raise_recent_failure(folder)
        find_installer()
        seconds_under_way = _seconds_under_way(folder)
        if waits and seconds_under_way < WAIT_SECONDS:
            _start_install(group).wait(WAIT_SECONDS - seconds_under_way)
        elif not seconds_under_way and time.time() - _start_times.get(group, 0) > WAIT_SECONDS:
            _start_times[group] = time.time()
            _start_install(group)


def _seconds_under_way(folder: str) -> float:
    """For how long another process has been installing into `folder`, or 0 if none is."""
    try:
        with hold_lock(lock_file(folder), seconds=0):
            os.utime(lock_file(folder))  # another hook may find it locked by this very look
            return 0
    except CannotRun:
        return max(0, time.time() - os.path.getmtime(lock_file(folder)))


def _start_install(group: Group) -> subprocess.Popen[bytes]:
    """Start a process that installs a group, or waits for the one that is doing so."""
    program_folder = os.path.dirname(okf_memory.__path__[0])
    return subprocess.Popen(
        [sys.executable, "-B", "-P", "-c", _INSTALL, program_folder, group.name],
        # A client waits until every holder of a hook's streams has closed them.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
