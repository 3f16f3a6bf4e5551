"""Turning source files into notes, by handing each to the module for its kind."""

import posixpath
from collections.abc import Collection, Mapping

from okf_memory.errors import Refusal
from okf_memory.importing.notes import Note
from okf_memory.importing.reader import FoundFile
from okf_memory.importing.sources import (
    auto_memory,
    decision_records,
    documents,
    instruction_files,
    package_manifests,
    rule_files,
    skill_folders,
)
from okf_memory.locations import display_path


def cut_into_notes(
    files: list[FoundFile], trails_by_file: Mapping[str, Collection[str]]
) -> tuple[list[Note], list[str]]:
    """The notes that say something, and a message for each file that had to be skipped.

    `trails_by_file` has the sections that earlier imports cut each file into.
    """
    # Files of these two kinds refer to one another, so they are read together.
    records = [found.source for found in files if found.kind == "adr"]
    memories = [found.source for found in files if found.kind == "memory"]
    notes = decision_records.read(records) + auto_memory.read(memories)
    skipped = []
    for found in files:
        try:
            notes += _read_alone(found, trails_by_file[found.source.file])
        except Refusal as refusal:
            skipped.append(f"{display_path(found.source.file)}: {refusal}")
    return [note for note in notes if _says_something(note)], skipped


def _read_alone(found: FoundFile, known_trails: Collection[str]) -> list[Note]:
    """The notes of one file, or none if files of its kind are read together."""
    source = found.source
    if found.kind == "instructions":
        return instruction_files.read(source, known_trails)
    if found.kind == "rules":
        return [rule_files.read(source)]
    if found.kind == "skill":
        return [skill_folders.read(source)]
    if found.kind == "markdown":
        return [documents.read(source)]
    if found.kind == "starter":
        if package_manifests.is_manifest(posixpath.basename(source.name)):
            return [package_manifests.read(source)]
        return documents.notes_by_section(source, "project", "Reference", known_trails)
    return []


def _says_something(note: Note) -> bool:
    return bool(note.body.strip() or note.source.field("description"))
