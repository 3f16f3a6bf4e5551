"""Creating a bundle."""

import os
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.format import log_file
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.format.index_file import new_index
from okf_memory.format.times import format_time
from okf_memory.git.branches import has_single_author
from okf_memory.git.worktrees import worktree_root
from okf_memory.store.discovery import find_bundle
from okf_memory.store.memory import Memory
from okf_memory.store.settings import SETTINGS, settings_text
from okf_memory.write.folding import keep_own_files
from okf_memory.write.index_rebuild import rebuild_indexes
from okf_memory.write.transaction import Author, open_write


def default_place(start: str) -> str:
    """The bundle that is there, or where a new one goes."""
    root = worktree_root(os.path.realpath(start)) or start
    return find_bundle(start) or os.path.join(root, BUNDLE_NAMES[0])


def init_bundle(path: str, name: str | None = None) -> dict[str, Any]:
    """Add whichever of a bundle's files are missing."""
    if os.path.lexists(path) and not os.path.isdir(path):
        raise Refusal(f"'{path}' is a file. Name a folder for the bundle.")
    os.makedirs(path, exist_ok=True)
    return Memory(path).run(lambda memory: _fill(memory, name))


def _fill(memory: Memory, name: str | None) -> dict[str, Any]:
    bundle = memory.project
    with open_write(memory, bundle, Author()) as write:
        if not write.exists("index.md"):
            write.put("index.md", new_index("", name))
            rebuild_indexes(write, write.concepts(), None)
        if not write.exists("log.md"):
            first = log_file.LogEntry(
                format_time(write.moment), "Initialization", "Created the bundle."
            )
            write.put("log.md", log_file.with_entries("", [first]))
        if not write.exists(SETTINGS):
            alone = bundle.in_git and has_single_author(bundle.root)
            write.put(SETTINGS, settings_text({"fold": "on-write"} if alone else {}))
        keep_own_files(write)
    added = (path for path, (old, _) in write.replacements.items() if old is None)
    created = [path for path in added if path.endswith(".md")]
    return {"status": "success", "bundle": memory.label, "created": created}
