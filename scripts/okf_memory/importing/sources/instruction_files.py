"""Reading AGENTS.md, CLAUDE.md and their kind, as a note for each section."""

import posixpath
import re
from collections.abc import Collection

from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources.documents import notes_by_section

# Instructions in one of these are about the folder above it.
_CLIENT_FOLDER = r"(^|/)\.(claude|github|kiro/steering|clinerules)$"


def read(source: Source, known_trails: Collection[str]) -> list[Note]:
    """The file's sections.

    A section of web/AGENTS.md that names no path is bound to web/.
    """
    subject_folder = re.sub(_CLIENT_FOLDER, "", posixpath.dirname(source.path))
    fallback_ref = ""
    if subject_folder:
        fallback_ref = f"{subject_folder}/"
    concept_folder = posixpath.join("instructions", subject_folder)
    notes = notes_by_section(source, concept_folder, "Convention", known_trails)
    return [note._replace(fallback_ref=fallback_ref, can_be_slimmed=True) for note in notes]
