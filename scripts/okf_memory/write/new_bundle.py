"""Creating a bundle, or the files that one lacks."""

import os
from typing import Literal, TypedDict

from okf_memory.disk.durable import make_folders
from okf_memory.errors import Refusal
from okf_memory.format import log_file
from okf_memory.format.index_file import new_index
from okf_memory.format.times import format_time
from okf_memory.git.worktrees import worktree_root
from okf_memory.store.bundle_place import new_bundle_folder, refuse_foreign_folder
from okf_memory.store.discovery import find_bundle
from okf_memory.store.memory import Memory
from okf_memory.store.settings import SETTINGS, settings_text
from okf_memory.write.bundle_style import bundle_style
from okf_memory.write.index_rebuild import rebuild_indexes
from okf_memory.write.own_files import add_missing_own_files
from okf_memory.write.transaction import Author, Write, WriteOptions, open_write
from okf_memory.write.unmade_bundle import run_in_unmade_bundle


class InitResult(TypedDict):
    status: Literal["success"]
    bundle: str  # its folder, as the user would name it
    created: list[str]  # the Markdown files that were added


def default_place(start: str) -> str:
    """The folder of the bundle that is found from `start`, or else where a new one goes."""
    existing = find_bundle(start)
    if existing:
        return existing
    root = worktree_root(os.path.realpath(start)) or start
    return os.path.join(root, new_bundle_folder(root))


def init_bundle(path: str, name: str | None = None, *, adopt: bool = False) -> InitResult:
    """Add whichever of a bundle's files are missing. `name` is the heading of a new root index.

    With `adopt`, a folder that the project uses for something else becomes the bundle.
    """
    if os.path.lexists(path) and not os.path.isdir(path):
        raise Refusal(f"'{path}' is a file. Name a folder for the bundle.")
    if not adopt:
        refuse_foreign_folder(path)
    if not os.path.isdir(path):
        # A dry run first, so that a refusal leaves no folder behind.
        dry_run = WriteOptions(dry_run=True, adopts=True)
        run_in_unmade_bundle(path, ".", lambda memory: _add_missing_files(memory, name, dry_run))
        make_folders(path)
    options = WriteOptions(adopts=True)
    return Memory(path).run(lambda memory: _add_missing_files(memory, name, options))


def _add_missing_files(memory: Memory, name: str | None, options: WriteOptions) -> InitResult:
    with open_write(memory, memory.project, Author(), options) as write:
        _stage_missing_files(write, name)
    created = []
    for path, (old, _) in write.replacements.items():
        if old is None and path.endswith(".md"):
            created.append(path)
    return {"status": "success", "bundle": memory.label, "created": created}


def _stage_missing_files(write: Write, name: str | None) -> None:
    if not write.exists("index.md"):
        write.put("index.md", new_index("", name))
        rebuild_indexes(write, write.concepts(), folders=None)
    if not write.exists("log.md"):
        timestamp = format_time(write.moment)
        first_entry = log_file.LogEntry(timestamp, log_file.FIRST_OP, "Created the bundle.")
        write.put("log.md", log_file.with_entries("", [first_entry], bundle_style(write.bundle)))
    if not write.exists(SETTINGS):
        # The same bytes in every clone, so that two which both run init do not conflict.
        write.put(SETTINGS, settings_text({"fold_when_alone": True}))
    add_missing_own_files(write)
