"""A skill folder: SKILL.md as a runbook, and the Markdown beside it as references."""

import os
import posixpath

from okf_memory.importing.notes import Note, Source
from okf_memory.importing.sources.documents import whole
from okf_memory.locations import relative_path

ENTRY = "SKILL.md"


def folder_of(source: Source) -> str | None:
    """The skill that holds `source`, looking no higher than the folder being imported."""
    folder = source.file
    for _ in range(max(source.name.count("/"), 1)):
        folder = os.path.dirname(folder)
        if os.path.isfile(os.path.join(folder, ENTRY)):
            return folder
    return None


def read(source: Source) -> Note:
    folder = folder_of(source) or os.path.dirname(source.file)
    name, within = os.path.basename(folder), relative_path(source.file, folder)
    if within == ENTRY:
        return whole(source, f"skills/{name}/{name}", "Runbook")
    return whole(source, f"skills/{name}/{posixpath.splitext(within)[0]}", "Reference")
