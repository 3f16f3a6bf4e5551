"""Running one import: read everything, stage every scope, then commit."""

import os
from collections import defaultdict
from typing import Literal, TypedDict, get_args

from okf_memory.errors import Refusal
from okf_memory.format.refs import is_exclusion, parse_ref
from okf_memory.importing.marks import Imported, imported_concepts, source_key
from okf_memory.importing.merging import ImportOutcome
from okf_memory.importing.note_cutting import cut_into_notes
from okf_memory.importing.notes import Note
from okf_memory.importing.reader import FoundFile, Reader
from okf_memory.importing.scope_import import ConceptReport, stage_notes
from okf_memory.locations import display_path
from okf_memory.requests.imports import IMPORT_SCOPES, ImportRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, WriteOptions, open_writes

_MOST_REASONS_IN_REFUSAL = 5


class RedactedSecret(TypedDict):
    file: str
    line: int
    kind: str


class ImportWarning(TypedDict):
    """Something that a file may mean, and its concept does not."""

    file: str
    message: str


class ImportReport(TypedDict):
    status: Literal["success"]
    dry_run: bool
    counts: dict[ImportOutcome, int]
    concepts: list[ConceptReport]
    secrets: list[RedactedSecret]
    skipped: list[str]  # each names a file and says why
    warnings: list[ImportWarning]
    other_files: int  # those that are not Markdown
    pending: bool  # whether the log and the indexes have yet to show the import


def import_source(memory: Memory, request: ImportRequest) -> ImportReport:
    """Turn the file or folder that `request` names into concepts, and report on each."""
    reader = Reader(memory)
    files = reader.find(request.source, request.kind, request.scope)
    if not files:
        _refuse_if_skipped(reader.skipped)
        raise Refusal(
            f"'{request.source}' has nothing to import. Name a Markdown file, or a folder of them."
        )
    would_make_folder = any(not os.path.isdir(bundle.path) for bundle in _bundles_of(memory, files))
    if would_make_folder and not request.dry_run:
        # Locking a personal scope makes its folder, which a refused import must not leave behind.
        # So a dry run goes first, to raise any refusal. The real run will repeat its warnings.
        earlier_warnings = list(memory.warnings)
        _import_files(memory, request._replace(dry_run=True), files, reader)
        memory.warnings = earlier_warnings
    return _import_files(memory, request, files, reader)


def _import_files(
    memory: Memory, request: ImportRequest, files: list[FoundFile], reader: Reader
) -> ImportReport:
    """Stage the files that `reader` found in their scopes, and commit them all together."""
    bundles = _bundles_of(memory, files)
    scope_by_file = {found.source.file: found.scope for found in files}
    overwrite = set(request.overwrite or [])
    options = WriteOptions(dry_run=request.dry_run)

    with open_writes(memory, bundles, Author(request.actor), options) as writes:
        earlier = {bundle.scope: imported_concepts(bundle) for bundle in bundles}
        notes, unreadable = cut_into_notes(files, _earlier_trails(memory, files, earlier))
        skipped = reader.skipped + unreadable
        if not notes:
            _refuse_if_skipped(skipped)
        concepts = []
        warnings = []
        for write in writes:
            scope = write.bundle.scope
            own_notes = [note for note in notes if scope_by_file[note.source.file] == scope]
            concepts += stage_notes(write, own_notes, earlier[scope], overwrite)
            warnings += _list_warnings(own_notes, write.bundle)
        unknown = overwrite - {concept["concept_id"] for concept in concepts}
        if unknown:
            raise Refusal(
                f"'{min(unknown)}' does not come from {request.source}. Name a concept that does."
            )

    return ImportReport(
        status="success",
        dry_run=request.dry_run,
        counts=_count_outcomes(concepts),
        concepts=concepts,
        secrets=_list_secrets(files),
        skipped=skipped,
        warnings=warnings,
        other_files=reader.other_files,
        pending=any(write.awaits_fold for write in writes),
    )


def _bundles_of(memory: Memory, files: list[FoundFile]) -> list[Bundle]:
    """The bundles that the files go to, in the order in which they must be locked."""
    scopes = {found.scope for found in files}
    return [memory.bundle(scope) for scope in IMPORT_SCOPES if scope in scopes]


def _refuse_if_skipped(skipped: list[str]) -> None:
    """When nothing is left to import, refuse with the reasons for which files were skipped."""
    if skipped:
        raise Refusal(" ".join(skipped[:_MOST_REASONS_IN_REFUSAL]))


def _earlier_trails(
    memory: Memory, files: list[FoundFile], earlier_by_scope: dict[str, list[Imported]]
) -> dict[str, set[str]]:
    """For each file's real path, the sections that earlier imports cut it into."""
    trails: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for scope, concepts in earlier_by_scope.items():
        for old in concepts:
            trails[scope, old.origin.source].add(old.origin.section)
    trails_by_file = {}
    for found in files:
        key = source_key(found.source, memory.bundle(found.scope))
        trails_by_file[found.source.file] = trails[found.scope, key]
    return trails_by_file


def _count_outcomes(concepts: list[ConceptReport]) -> dict[ImportOutcome, int]:
    counts = dict.fromkeys(get_args(ImportOutcome), 0)
    for concept in concepts:
        counts[concept["outcome"]] += 1
    return counts


def _list_warnings(notes: list[Note], bundle: Bundle) -> list[ImportWarning]:
    warnings = []
    for note in notes:
        for message in [*note.warnings, *_unmatched_patterns(note, bundle)]:
            warnings.append(ImportWarning(file=display_path(note.source.file), message=message))
    return warnings


def _unmatched_patterns(note: Note, bundle: Bundle) -> list[str]:
    """A warning for each of a rule's patterns that matches no file, as it may be no glob at all."""
    if bundle.scope == "user":
        return []
    refs = [ref for ref in note.refs or () if ref != "**" and not is_exclusion(ref)]
    unmatched = [ref for ref in refs if bundle.code.lacks(parse_ref(ref))]
    return [f"the pattern '{ref}' matches no file, read as a glob" for ref in unmatched]


def _list_secrets(files: list[FoundFile]) -> list[RedactedSecret]:
    secrets = []
    for found in files:
        for secret in found.source.secrets:
            file = display_path(found.source.file)
            secrets.append(RedactedSecret(file=file, line=secret.line, kind=secret.kind))
    return secrets
