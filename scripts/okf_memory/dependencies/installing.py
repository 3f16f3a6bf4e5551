"""Installing a group of packages into the cache: once, whole, and with a record of any failure."""

import csv
import glob
import json
import os
import shutil
import sys
import time
from contextlib import suppress

from okf_memory.dependencies import (
    CORE,
    FAST_STEMS,
    SHELL_PARSER,
    Group,
    install_folder,
    is_installed,
)
from okf_memory.dependencies.installers import InstallError, find_installer, says_no_wheel_fits
from okf_memory.disk.files import replace_file
from okf_memory.disk.lock import hold_lock
from okf_memory.errors import CannotRun

_LOCK_SECONDS = 300
# After a failure, clients leave it for ten times as long as it took, within these bounds.
_PAUSE_PER_SECOND_SPENT = 10
_SHORTEST_PAUSE_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 600


def install(group: Group, *, backs_off: bool = False) -> None:
    """Install a group unless it is there. With `backs_off`, a recent failure is not retried."""
    try:
        folder = install_folder(group)
        with hold_lock(lock_file(folder), _LOCK_SECONDS):
            if is_installed(group, folder):
                return
            if backs_off:
                raise_recent_failure(folder)
            os.utime(lock_file(folder))  # tells those who wait when we began
            if group not in (FAST_STEMS, SHELL_PARSER):
                notice = f"installing Python packages for {group.purpose}, once, into {folder}"
                print(f"okf: {notice}", file=sys.stderr, flush=True)
            _install_or_record_failure(group, folder)
    except OSError as error:
        raise unusable_cache(group, error) from None
    if group is CORE:
        with suppress(CannotRun):  # the core has a slower stemmer
            install(FAST_STEMS)
        with suppress(CannotRun):  # without it, a command is read word by word
            install(SHELL_PARSER)


def lock_file(folder: str) -> str:
    return f"{folder}.lock"


def was_ever_tried(group: Group) -> bool:
    return os.path.exists(lock_file(install_folder(group)))


def unusable_cache(group: Group, error: OSError) -> CannotRun:
    return CannotRun(
        f"Could not install the Python packages for {group.purpose}: {error}. "
        "Set OKF_CACHE_DIR to a folder that can be written."
    )


def raise_recent_failure(folder: str) -> None:
    """Raise the last failure to install into `folder`, if it is too soon to try again."""
    with suppress(FileNotFoundError, ValueError):
        with open(_failure_file(folder), "rb") as file:
            problem, command, pause_seconds = json.load(file)
        if 0 <= time.time() - os.path.getmtime(_failure_file(folder)) < pause_seconds:
            raise InstallError(problem, command)


def remove_if_damaged(group: Group) -> None:
    """Remove an installed group that has lost a file, so that it is installed again."""
    with suppress(OSError):
        folder = install_folder(group)
        if not all(map(os.path.exists, _recorded_files(folder))):
            shutil.rmtree(folder)


def _recorded_files(folder: str) -> list[str]:
    files = []
    for record in glob.glob("*.dist-info/RECORD", root_dir=folder):
        with open(os.path.join(folder, record), encoding="utf-8", newline="") as rows:
            for path, *_ in csv.reader(rows):
                if not path.startswith(".."):  # scripts, which pip puts elsewhere than it says
                    files.append(os.path.join(folder, path))
    return files


def _install_or_record_failure(group: Group, folder: str) -> None:
    with suppress(FileNotFoundError):
        os.remove(_failure_file(folder))
    began = time.monotonic()
    try:
        _install_into(group, folder)
    except InstallError as error:
        pause_seconds = (time.monotonic() - began) * _PAUSE_PER_SECOND_SPENT
        pause_seconds = min(max(pause_seconds, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS)
        record = json.dumps([error.problem, error.command, pause_seconds])
        replace_file(_failure_file(folder), record.encode())
        raise


def _install_into(group: Group, folder: str) -> None:
    installer = find_installer()
    staging = f"{folder}.partial"
    shutil.rmtree(staging, ignore_errors=True)
    reason = installer.run(group.pins_file, staging)
    if reason and group is CORE and says_no_wheel_fits(reason, "pyyaml"):
        # PyYAML is the core's one compiled package, and each of its wheels has a pure Python
        # parser too. So another platform's will do.
        second_reason = installer.for_another_platform().run(group.pins_file, staging)
        if second_reason is None:
            reason = None
    if not reason and not is_installed(group, staging):
        reason = f"nothing is pinned for Python {sys.version.split()[0]}"
    if reason:
        raise InstallError(
            f"Could not install the Python packages for {group.purpose}. "
            f"{installer.name} said: {reason.rstrip('.')}. Mend that first.",
            installer.command_for_user(group.pins_file, folder),
        )
    shutil.rmtree(folder, ignore_errors=True)
    os.replace(staging, folder)


def _failure_file(folder: str) -> str:
    return f"{folder}.failure"
