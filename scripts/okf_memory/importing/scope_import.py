"""The part of an import that goes to one scope: an id for each note, then a staged concept."""

import posixpath
from collections.abc import Collection
from typing import TypedDict

from okf_memory.importing.compared_lines import prose_lines
from okf_memory.importing.discover import is_instructions
from okf_memory.importing.marks import Imported, Origin, file_for_key
from okf_memory.importing.matching import Matcher
from okf_memory.importing.merging import (
    Citation,
    ImportOutcome,
    Incoming,
    Merged,
    Parts,
    create_concept,
    merge_into_concept,
)
from okf_memory.importing.named_paths import NamedPaths
from okf_memory.importing.notes import Note
from okf_memory.importing.placing import Places
from okf_memory.importing.sections import TRAIL_SEPARATOR
from okf_memory.progress import with_progress
from okf_memory.store.bundle import Bundle
from okf_memory.write.transaction import Write


class ConceptReport(TypedDict):
    """What an import did with one concept."""

    concept_id: str
    title: str
    outcome: ImportOutcome
    reason: str  # why it was kept
    differs: bool  # the source says something that the concept does not


def stage_notes(
    write: Write, notes: list[Note], earlier: list[Imported], overwrite: Collection[str]
) -> list[ConceptReport]:
    """Stage the notes in one bundle, and report on each concept of their files.

    `earlier` is what has been imported there before. `overwrite` has the addresses of the concepts
    that must take their source's text.
    """
    bundle = write.bundle
    matcher = Matcher(bundle, notes, earlier)
    matcher.pair_notes()
    places = Places(bundle)
    for old in earlier:
        if not old.origin.section:
            places.id_by_file[file_for_key(old.origin.source, bundle)] = old.concept.id
    ids = _assign_ids(notes, matcher, places, _imported_instruction_lines(bundle, earlier))
    named_paths = None
    # A path in one repository means nothing in the others that the user scope serves.
    if bundle.scope != "user":
        named_paths = NamedPaths(bundle.code)

    reports = []
    for position in with_progress(ids, "importing"):
        note = notes[position]
        refs = _refs_of(note, named_paths)
        new = _make_incoming(note, ids[position], matcher.origins[position], refs, places)
        address = bundle.address(new.id)
        if position in matcher.pairs:
            merged = merge_into_concept(write, new, matcher.pairs[position], address in overwrite)
        else:
            merged = create_concept(write, new)
        reports.append(_report(address, note.title, merged))
    for old in matcher.removed_sections():
        kept = Merged("kept", "its section is no longer in the source")
        reports.append(_report(bundle.address(old.concept.id), old.concept.title, kept))
    return reports


def _imported_instruction_lines(bundle: Bundle, earlier: list[Imported]) -> dict[str, set[str]]:
    """The lines of the concepts that came from instructions files, by the file's folder."""
    lines_by_folder: dict[str, set[str]] = {}
    for old in earlier:
        if is_instructions(old.origin.source):
            folder = posixpath.dirname(old.origin.source)
            lines = prose_lines(bundle.body(old.concept.id))
            lines_by_folder.setdefault(folder, set()).update(lines)
    return lines_by_folder


def _assign_ids(
    notes: list[Note], matcher: Matcher, places: Places, instruction_lines: dict[str, set[str]]
) -> dict[int, str]:
    """The concept id for each note's position. A note that would add nothing gets none."""
    ids = {}
    for position, note in enumerate(notes):
        if position in matcher.pairs:
            concept_id = matcher.pairs[position].concept.id
        elif _repeats_instructions(note, matcher.origins[position], instruction_lines):
            continue
        else:
            concept_id = places.new_id(note)
        places.add(note, concept_id)
        ids[position] = concept_id
    return ids


def _repeats_instructions(note: Note, origin: Origin, lines_by_folder: dict[str, set[str]]) -> bool:
    """Whether each line of the note was imported before, from instructions in the same folder.

    CLAUDE.md is often a copy of AGENTS.md, and slimming regroups lines.
    """
    if not note.can_be_slimmed:
        return False
    imported_lines = lines_by_folder.get(posixpath.dirname(origin.source), set())
    return imported_lines.issuperset(prose_lines(note.body))


def _refs_of(note: Note, named_paths: NamedPaths | None) -> list[str]:
    """The concept's `code_refs`. `named_paths` is None in the user scope."""
    if note.refs is None:
        if named_paths is None:
            return []
        return named_paths.refs_for(note)
    if named_paths is None and note.source.path:
        # These refs are about one repository, unlike those of the user's own rule files.
        return []
    return list(dict.fromkeys(note.refs))


def _make_incoming(
    note: Note, concept_id: str, origin: Origin, refs: list[str], places: Places
) -> Incoming:
    parts = Parts(
        title=note.title,
        description=note.description or note.title,
        tags=list(note.tags),
        status=note.status,
        superseded_by=places.link_to_successor(note, concept_id),
        governance=note.governance if refs else "",
        code_refs=refs,
        body=places.relinked_body(note, concept_id),
    )
    cited_title = note.source.path or note.source.name
    if note.section:
        cited_title += TRAIL_SEPARATOR + note.section
    citation = Citation(resource=places.link_to_source(note, concept_id), title=cited_title)
    return Incoming(concept_id, note, parts, citation, origin)


def _report(address: str, title: str, merged: Merged) -> ConceptReport:
    return ConceptReport(
        concept_id=address,
        title=title,
        outcome=merged.outcome,
        reason=merged.reason,
        differs=merged.differs,
    )
