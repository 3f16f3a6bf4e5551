#!/usr/bin/env python3
"""Starts okf-memory, which keeps the memory of coding agents in this repository.

The program is the archive beside this file, which is unpacked once into the user's cache. In a
checkout of okf-memory it is the folder okf_memory/. This file runs on Python 3.6 and up.
"""

import gc
import os
import sys

LAUNCHER = os.path.realpath(__file__)
ARCHIVE = os.path.join(os.path.dirname(LAUNCHER), "okf-memory.tar.gz")


def cache_folder() -> str:
    variable = "LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME"
    default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    caches = os.environ.get(variable) or os.path.expanduser(default)
    return os.path.abspath(os.environ.get("OKF_CACHE_DIR") or os.path.join(caches, "okf-memory"))


def spare_cache_folder() -> str:
    import tempfile

    if sys.platform == "win32":  # where each user has a temporary folder of their own
        return os.path.join(tempfile.gettempdir(), "okf-memory")
    folder = os.path.join(tempfile.gettempdir(), f"okf-memory-{os.getuid()}")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.lstat(folder).st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
    return folder


def unpacked_program(cache: str) -> str:
    """The archive's folder in the cache. It is named by the SHA-256 that we compute here."""
    programs = os.path.join(cache, "programs")
    # A small file remembers the hash for as long as the archive's status stays the same.
    status = os.stat(ARCHIVE)
    name = f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}.txt"
    known_hash = os.path.join(programs, name)
    if os.path.exists(known_hash):
        with open(known_hash, "rb") as file:
            digest = file.read().decode()
        if is_unpacked(os.path.join(programs, digest)):
            return os.path.join(programs, digest)
    import hashlib

    with open(ARCHIVE, "rb") as file:
        content = file.read()
    digest = hashlib.sha256(content).hexdigest()
    os.makedirs(programs, mode=0o700, exist_ok=True)
    if not is_unpacked(os.path.join(programs, digest)):
        unpack(content, os.path.join(programs, digest))
    with open(known_hash, "wb") as record:
        record.write(digest.encode())
    return os.path.join(programs, digest)


def is_unpacked(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, "scripts", "okf_memory", "launch.py"))


def unpack(content: bytes, folder: str) -> None:
    import gzip
    import io
    import shutil
    import tarfile
    import tempfile

    try:
        archive = tarfile.TarFile(fileobj=io.BytesIO(gzip.decompress(content)))
    except Exception as error:  # each library has errors of its own
        give_up(f"{ARCHIVE} is damaged ({error}). Restore it from git, or run install.py again.")
    archive.extraction_filter = getattr(tarfile, "data_filter", None)
    with tempfile.TemporaryDirectory(dir=os.path.dirname(folder)) as scratch:
        archive.extractall(scratch)
        if os.path.isdir(folder) and not is_unpacked(folder):  # a cleaner took its files
            shutil.rmtree(folder)
        try:
            os.rename(os.path.join(scratch, "okf-memory"), folder)
        except OSError:
            if not is_unpacked(folder):  # or another process was first
                raise


def find_program() -> str:
    """The folder from which okf_memory is imported."""
    here = os.path.dirname(LAUNCHER)
    cache = cache_folder()
    if os.path.exists(ARCHIVE):
        try:
            program = unpacked_program(cache)
        except OSError:
            cache = spare_cache_folder()
            program = unpacked_program(cache)
        here = os.path.join(program, "scripts")
    elif here.endswith(os.path.join("okf_memory", "pack", "scripts")):  # in an installed wheel
        here = os.path.normpath(os.path.join(here, "..", "..", ".."))
    elif not is_unpacked(os.path.dirname(here)):
        give_up(f"{ARCHIVE} is missing. Restore it from git, or run install.py again.")
    keep_bytecode_in(os.path.join(cache, "bytecode"))
    return here


def keep_bytecode_in(folder: str) -> None:
    """Or nowhere, if it cannot be written: a work tree must never get any."""
    try:  # noqa: SIM105 (contextlib would be imported for this alone)
        os.makedirs(folder, exist_ok=True)
    except OSError:
        pass
    sys.dont_write_bytecode = sys.version_info < (3, 8) or not os.access(folder, os.W_OK)
    if not sys.dont_write_bytecode:
        sys.pycache_prefix = folder


def give_up(problem: str) -> None:
    """Exit. A hook tells both the person and the agent, at the start and at each edit."""
    message = f"okf cannot run, so holds are not being enforced. {problem}"
    if sys.argv[1:] != ["hook"]:
        print(f"okf: {message}", file=sys.stderr)
        sys.exit(2)
    import json

    payload = json.loads(sys.stdin.buffer.read())
    event = payload.get("hook_event_name")
    is_edit = event == "PreToolUse" and payload.get("tool_name") not in ("Read", "Bash")
    if is_edit or event == "SessionStart":
        for_agent = {"hookEventName": event, "additionalContext": message}
        print(json.dumps({"systemMessage": message, "hookSpecificOutput": for_agent}))
    sys.exit(0)


# Looking for cycles as often as Python does by default takes a tenth of a short command's time.
gc.set_threshold(100000)
# Every import searches the folders on this path, so ours are there no longer than they must be.
sys.path = [folder for folder in sys.path if folder != os.path.dirname(LAUNCHER)]
try:
    sys.path.insert(0, find_program())
except OSError as error:
    give_up(f"It has no folder to unpack into ({error}). Set OKF_CACHE_DIR to one.")
__import__("okf_memory")
del sys.path[0]
if sys.version_info < (3, 11):  # noqa: UP036
    from okf_memory.newer_python import restart_in_newer_python

    give_up(restart_in_newer_python(LAUNCHER))

from okf_memory.launch import launch  # noqa: E402

launch(LAUNCHER, sys.argv[1:])
