"""The checks of `okf doctor` that concern git and the disk. They report only faults."""

import os
import sqlite3
import tempfile
from contextlib import closing

from okf_memory.git.faults import git_fault, version_fault
from okf_memory.git.worktrees import git_folder, worktree_root
from okf_memory.install.diagnosis import Diagnosis
from okf_memory.locations import cache_folder, display_path
from okf_memory.store.database import delete_database, file_for
from okf_memory.store.discovery import advice_if_sparse, find_bundle

_PROBE_BYTES = 65_536


def examine_machine(launch_folder: str) -> list[Diagnosis]:
    diagnoses = [_check_git(launch_folder), _check_sparseness(launch_folder), _check_room()]
    if bundle := find_bundle(launch_folder):
        diagnoses.append(_check_cache(bundle))
    return [diagnosis for diagnosis in diagnoses if diagnosis]


def _check_git(launch_folder: str) -> Diagnosis | None:
    root = worktree_root(launch_folder)
    if root is None:
        return None
    if fault := git_fault(root) or version_fault(root):
        return Diagnosis("git", "fail", "freshness is unknown, and guard cannot run", fault)
    lock = os.path.join(git_folder(root), "index.lock")
    if os.path.exists(lock):
        fix = f"If no git command is running, delete {display_path(lock)}."
        return Diagnosis("git", "warn", "its index is locked, so nothing can be committed", fix)
    return None


def _check_sparseness(launch_folder: str) -> Diagnosis | None:
    if advice := advice_if_sparse(launch_folder):
        return Diagnosis("checkout", "warn", "search is incomplete, and writes are refused", advice)
    return None


def _check_room() -> Diagnosis | None:
    """Whether the cache and a conversation's notes can be saved. It really writes to see."""
    for name in ("bundles", "conversations"):
        folder = os.path.join(cache_folder(), name)
        try:
            os.makedirs(folder, mode=0o700, exist_ok=True)
            with tempfile.TemporaryFile(dir=folder) as probe:
                probe.write(bytes(_PROBE_BYTES))
        except OSError as error:
            detail = f"cannot write to {folder} ({error.strerror})"
            fix = "Free some space or mend that folder, or set OKF_CACHE_DIR to another."
            return Diagnosis("cache", "warn", detail, fix)
    return None


def _check_cache(bundle: str) -> Diagnosis | None:
    file = file_for(bundle)
    if not os.path.exists(file):
        return None
    if os.path.isdir(file) or not os.access(file, os.R_OK | os.W_OK):
        detail = f"{file} is not a file that can be written, so okf is slow"
        return Diagnosis("cache", "warn", detail, "Delete it.")
    try:
        with closing(sqlite3.connect(file, timeout=1)) as connection:
            (verdict,) = connection.execute("PRAGMA integrity_check").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            fix = "If this lasts, end the okf process that holds it."
            return Diagnosis("cache", "warn", f"{file} is locked, so okf is slow", fix)
        verdict = str(error)
    if verdict == "ok":
        return None
    delete_database(file)
    return Diagnosis("cache", "ok", "it was damaged, and is made anew")
