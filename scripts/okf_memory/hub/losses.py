"""Noticing a large loss before it is sent, and keeping what a sync replaces."""

import os
import re
import tempfile
from collections import Counter

from okf_memory.disk.durable import flush_folders, make_folders, save_file
from okf_memory.format.times import now
from okf_memory.hub.changes import Files, changed_paths
from okf_memory.hub.history import History, Snapshot
from okf_memory.hub.merge_generated import LOG, is_generated
from okf_memory.hub.moves import moves_in
from okf_memory.hub.state import PRIVATE_FOLDER
from okf_memory.locations import data_folder

_FEW = 3
_ENTRY_TIME = rb"\d\dT\d\d:\d\d:\d\dZ"  # which outlasts a rewording of the log


def large_loss(files: Files, base: Snapshot, history: History) -> list[str]:
    """The paths that `files` has lost or set back since `base`, or none if the loss is small."""
    notes = {path for path in base.files if not is_generated(path)}
    touched = notes.intersection(changed_paths(base.files, files))
    lost = touched - files.keys() - moves_in(files, base.files).keys()
    is_large = len(lost) > min(_FEW, len(notes) / 2)
    if len(touched) > 1:  # One note alone may go back, as when a box is unticked.
        edited = {path: files[path] for path in touched & files.keys()}
        old_versions = history.once_held(edited, base.commit)
        lost |= old_versions
        is_large |= bool(old_versions) and len(lost) > 1
    entries = Counter(re.findall(_ENTRY_TIME, files.get(LOG, b"")))
    if Counter(re.findall(_ENTRY_TIME, base.files.get(LOG, b""))) - entries:
        return sorted({*lost, LOG})
    return sorted(lost) if is_large else []


def keep_copies(files: Files) -> str:
    """Save `files` in a new folder, and return it. That is outside hub/, which may be deleted."""
    parent = os.path.abspath(os.path.join(data_folder(), "hub-replaced"))
    make_folders(parent, mode=PRIVATE_FOLDER)
    folder = tempfile.mkdtemp(prefix=f"{now():%Y%m%d-%H%M%S}-", dir=parent)
    flush_folders([parent])
    for path, content in files.items():
        file = os.path.join(folder, path)
        make_folders(os.path.dirname(file))
        save_file(file, content)
    return folder
