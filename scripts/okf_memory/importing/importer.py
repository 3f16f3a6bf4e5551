"""One import: read everything, stage every scope, then commit."""

import posixpath
from collections.abc import Collection, Iterator
from typing import Any

from okf_memory.errors import Refusal
from okf_memory.format.links import href_to
from okf_memory.importing import merging, origins
from okf_memory.importing.merging import Incoming, Merged
from okf_memory.importing.named_paths import NamedPaths
from okf_memory.importing.notes import Note, Source
from okf_memory.importing.outline import TRAIL, prose_lines
from okf_memory.importing.placing import Places
from okf_memory.importing.reader import Found, Reader
from okf_memory.locations import display_path
from okf_memory.progress import with_progress
from okf_memory.store.memory import Memory
from okf_memory.write.transaction import Author, Write, WriteOptions, open_writes

SCOPES = ("project", "local", "user")  # in the order that their locks are taken
OUTCOMES = ("created", "updated", "unchanged", "kept")


def import_source(
    memory: Memory,
    given: str,
    author: Author,
    *,
    kind: str | None = None,
    scope: str | None = None,
    overwrite: Collection[str] = (),
    dry_run: bool = False,
) -> dict[str, Any]:
    reader = reader_for(memory)
    found = reader.find(given, kind, scope)
    if not found:
        raise Refusal(
            " ".join(reader.skipped[:5])
            or f"'{given}' has nothing to import. Name a Markdown file, or a folder of them."
        )
    bundles = [memory.bundle(name) for name in SCOPES if any(f.scope == name for f in found)]
    with open_writes(memory, bundles, author, WriteOptions(dry_run=dry_run)) as writes:
        earlier = {bundle.scope: origins.imported_concepts(bundle) for bundle in bundles}
        notes = _notes_by_scope(memory, reader, found, earlier)
        if reader.skipped and not any(notes.values()):
            raise Refusal(" ".join(reader.skipped[:5]))
        concepts: list[dict[str, Any]] = []
        for write in writes:
            name = write.bundle.scope
            concepts += _stage(write, notes[name], earlier[name], overwrite)
        if unknown := set(overwrite) - {result["concept_id"] for result in concepts}:
            raise Refusal(f"'{min(unknown)}' does not come from {given}. Name a concept that does.")
    return {
        "status": "success",
        "dry_run": dry_run,
        "counts": {name: sum(c["outcome"] == name for c in concepts) for name in OUTCOMES},
        "concepts": concepts,
        "secrets": [
            {"file": display_path(source.file), "line": secret.line, "kind": secret.kind}
            for source, _, _ in found
            for secret in source.secrets
        ],
        "skipped": reader.skipped,
        "other_files": reader.other_files,
        "pending": any(write.awaits_fold for write in writes),
    }


def reader_for(memory: Memory) -> Reader:
    project = memory.project_if_any()  # personal notes need none
    return Reader(memory.root, memory.start, project.path if project else None)


def _notes_by_scope(
    memory: Memory, reader: Reader, found: list[Found], earlier: dict[str, list[origins.Imported]]
) -> dict[str, list[Note]]:
    scope_of = {source.file: scope for source, _, scope in found}
    sections: dict[tuple[str, str], set[str]] = {}
    for scope, concepts in earlier.items():
        for old in concepts:
            sections.setdefault((scope, old.get("source")), set()).add(old.get("section"))

    def known(source: Source) -> Collection[str]:
        scope = scope_of[source.file]
        return sections.get((scope, origins.source_key(source, memory.bundle(scope))), ())

    notes = reader.notes(found, known)
    return {scope: [n for n in notes if scope_of[n.source.file] == scope] for scope in earlier}


def _stage(
    write: Write, notes: list[Note], earlier: list[origins.Imported], overwrite: Collection[str]
) -> Iterator[dict[str, Any]]:
    bundle = write.bundle
    matcher, places = origins.Matcher(bundle, notes, earlier), Places(bundle)
    pairs = matcher.match()
    for old in earlier:
        if not old.get("section"):
            places.by_file[origins.file_of(old.get("source"), bundle)] = old.concept.id
    held = origins.lines_from_instructions(bundle, earlier)
    ids = {}
    for number, note in enumerate(notes):
        nearby = held.get(posixpath.dirname(matcher.keys[number]), set())
        is_held = note.can_be_slimmed and nearby.issuperset(prose_lines(note.body))
        if number in pairs or not is_held:
            ids[number] = pairs[number].concept.id if number in pairs else places.new_id(note)
            places.add(note, ids[number])
    # A path in one repository means nothing in the others that the user scope serves.
    paths = None if bundle.scope == "user" else NamedPaths(bundle.code)
    for number in with_progress(ids, "importing"):
        note, concept_id = notes[number], ids[number]
        mark = {"source": matcher.keys[number], "section": note.section}
        mark |= {"text": matcher.texts[number]}
        new = _incoming(note, concept_id, {k: v for k, v in mark.items() if v}, places, paths)
        address = bundle.address(concept_id)
        if number in pairs:
            merged = merging.merge(write, new, pairs[number], address in overwrite)
        else:
            merged = merging.create(write, new)
        yield _result(address, note.title, merged)
    sources = set(matcher.keys)
    for old in matcher.left.values():
        if old.get("source") in sources:
            gone = Merged("kept", "its section is no longer in the source")
            yield _result(bundle.address(old.concept.id), old.concept.title, gone)


def _incoming(
    note: Note, concept_id: str, mark: dict[str, str], places: Places, paths: NamedPaths | None
) -> Incoming:
    refs = list(note.refs or ())
    if paths and note.refs is None:
        refs = paths.of(note)
    elif not paths and note.source.path:
        refs = []
    successor = places.by_file.get(note.successor)
    parts = {
        "title": note.title,
        "description": note.description or note.title,
        "tags": list(note.tags),
        "status": note.status,
        "superseded_by": successor and href_to(concept_id, f"{successor}.md"),
        "governance": note.governance if refs else "",
        "code_refs": list(dict.fromkeys(refs)),
        "body": places.relinked(note, concept_id),
    }
    trail = TRAIL.join(filter(None, [note.source.path or note.source.name, note.section]))
    origin = {"resource": places.resource(note, concept_id), "title": trail}
    return Incoming(concept_id, note, parts, origin, mark)


def _result(address: str, title: str, merged: Merged) -> dict[str, Any]:
    return {"concept_id": address, "title": title, **merged._asdict()}
