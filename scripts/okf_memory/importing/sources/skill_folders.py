"""Reading a skill folder: SKILL.md as a runbook, and the Markdown beside it as references."""

import os
import posixpath

from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources.documents import note_for_whole_file
from okf_memory.locations import relative_path

ENTRY_FILE = "SKILL.md"


def folder_of(source: Source) -> str | None:
    """The skill folder that holds `source`, looking no higher than the folder being imported."""
    levels = max(source.name.count("/"), 1)
    folder = source.file
    for _ in range(levels):
        folder = os.path.dirname(folder)
        if os.path.isfile(os.path.join(folder, ENTRY_FILE)):
            return folder
    return None


def read(source: Source) -> Note:
    """The note for one file of a skill."""
    folder = folder_of(source) or os.path.dirname(source.file)
    skill = os.path.basename(folder)
    path_in_skill = relative_path(source.file, folder)
    if path_in_skill == ENTRY_FILE:
        return note_for_whole_file(source, f"skills/{skill}/{skill}", "Runbook")
    name, _ = posixpath.splitext(path_in_skill)
    return note_for_whole_file(source, f"skills/{skill}/{name}", "Reference")
