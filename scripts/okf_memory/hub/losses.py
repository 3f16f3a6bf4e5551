"""Guarding against loss: noticing a wiped or restored scope, and keeping what a sync replaces."""

import os
import re
import tempfile
from collections import Counter

from okf_memory.disk.durable import flush_folders, make_folders, save_file
from okf_memory.format.list_items import split_into_items
from okf_memory.format.log_file import skeleton_of
from okf_memory.format.text import lines_of
from okf_memory.format.times import now
from okf_memory.hub.changes import Files
from okf_memory.hub.merge_generated import LOG
from okf_memory.hub.state import PRIVATE_FOLDER
from okf_memory.locations import data_folder

_LOG_ENTRY = r"[-*+] +\*\*\w+\*\* \\?\["


def has_gone_back(files: Files, base: Files) -> bool:
    """Whether a scope that held `base` has since been wiped or restored, and not just edited."""
    shown = {path for path in base if not path.startswith(".")}
    if shown and shown.isdisjoint(files):
        return True
    # The log only grows.
    return files.get(LOG) != base.get(LOG) and bool(_log_entries(base) - _log_entries(files))


def _log_entries(files: Files) -> Counter[bytes]:
    items = split_into_items(lines_of(files.get(LOG, b"").decode(errors="replace")))
    return Counter(skeleton_of(item) for item in items if re.match(_LOG_ENTRY, item))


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
