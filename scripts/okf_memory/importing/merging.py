"""Staging a note: as a new concept, or into the one that an earlier import made.

A concept's mark has a digest of each part as import last wrote it. A part that still has that
digest follows the source. One that does not was edited, and stays.
"""

import posixpath
from typing import Literal, NamedTuple, TypedDict

from okf_memory.format.code_blocks import without_code_blocks
from okf_memory.format.concept import IMPORT_KEY, Concept, Frontmatter, as_list, as_text
from okf_memory.format.links import related_section
from okf_memory.format.splice import compose_concept, set_body, set_fields
from okf_memory.format.text import escape_markdown
from okf_memory.importing.compared_lines import was_shortened
from okf_memory.importing.marks import MARK_FORMAT, OUTSIDE_PREFIX, Imported, Origin, part_digest
from okf_memory.importing.notes import Note
from okf_memory.store.bundle import Bundle
from okf_memory.write.rewording import baseline_for_new_text
from okf_memory.write.transaction import Write

ImportOutcome = Literal["created", "updated", "unchanged", "kept"]

_DERIVED_FROM_BODY = {"description", "code_refs"}


class Parts(NamedTuple):
    """The parts of a concept that follow its source: frontmatter keys in order, and the body."""

    title: str
    description: str
    tags: list[str]
    status: str
    superseded_by: str
    governance: str
    code_refs: list[str]
    body: str


class Citation(TypedDict):
    """An item of a concept's `sources`."""

    resource: str
    title: str


class Incoming(NamedTuple):
    """A note as it would be written under the id `id`."""

    id: str
    note: Note
    parts: Parts
    citation: Citation
    origin: Origin


class Merged(NamedTuple):
    """What became of one concept."""

    outcome: ImportOutcome
    reason: str = ""  # why it was kept
    differs: bool = False  # the source says something that the concept does not


class _Changes(NamedTuple):
    """The names of the parts that have changed since the last import, on each side."""

    in_source: set[str]
    in_concept: set[str]

    @property
    def conflicts(self) -> set[str]:
        return self.in_source & self.in_concept

    @property
    def to_take(self) -> set[str]:
        """The parts that the concept will take from the source."""
        parts = self.in_source - self.in_concept
        if "body" in self.conflicts:
            return parts - _DERIVED_FROM_BODY
        return parts


def create_concept(write: Write, new: Incoming) -> Merged:
    """Stage a note that no earlier import has made a concept of."""
    fields: Frontmatter = {"type": new.note.type}
    mark: Frontmatter = {"format": MARK_FORMAT, **new.origin.as_mark()}
    for part, value in new.parts._asdict().items():
        if not value:
            continue
        mark[part] = part_digest(write.bundle, new.id, part, value)
        if part != "body":
            fields[part] = value
    fields["generated"] = write.authorship
    fields["sources"] = [new.citation]
    fields[IMPORT_KEY] = mark
    draft = write.save(new.id, compose_concept(fields, new.parts.body), None)
    log_line = f"Imported concept `{draft.concept.path}` ({escape_markdown(draft.concept.title)})."
    write.record("Creation", new.id, log_line, snapshot=write.snapshot(draft))
    return Merged("created")


def merge_into_concept(write: Write, new: Incoming, old: Imported, overwrite: bool) -> Merged:
    """Stage what the source has changed in a concept. With `overwrite`, the source's text wins."""
    problem = old.concept.problem
    if problem:
        return Merged("kept", f"line {problem.line}: {problem.message}")
    draft = write.open(new.id)
    body, relations = _split_off_relations(write.bundle, old, draft.body)
    new_digests = _digest_parts(write.bundle, new.id, new.parts._asdict())
    current_digests = _digest_parts(write.bundle, new.id, {**old.concept.fields, "body": body})
    changes = _find_changes(new, old, new_digests, current_digests)
    if overwrite:
        changes = _favour_source(changes)

    if changes.in_source and old.concept.holds:
        return Merged("kept", "it is a hold now, and its source has changed")
    if changes.in_source and old.concept.has_checks:
        return Merged("kept", "it has checks now, and its source has changed")
    may_lose_text = new.note.can_be_slimmed and "body" in changes.to_take and not overwrite
    if may_lose_text and was_shortened(body, new.parts.body):
        return Merged("kept", "it has text that the source has dropped", differs=True)

    text = set_fields(draft.text, _fields_to_set(new, old, changes, new_digests))
    if "body" in changes.to_take:
        text = set_body(text, f"{new.parts.body}\n\n{relations}")
    is_updated = text != draft.text
    if is_updated:
        if changes.to_take:
            text = write.with_authorship(text, old.concept)
        _save_update(write, old.concept, text)
    return _describe_merge(changes, is_updated)


def _split_off_relations(bundle: Bundle, old: Imported, body: str) -> tuple[str, str]:
    """The imported text in a concept's body, and what `relate` has put after it."""
    body = body.replace("\r\n", "\n")
    span = related_section(without_code_blocks(body))
    if span:
        start, _ = span
        imported_text = body[:start]
        if part_digest(bundle, old.concept.id, "body", imported_text) == old.recorded_digest(
            "body"
        ):
            return imported_text, body[start:]
    return body, ""


def _digest_parts(bundle: Bundle, concept_id: str, values: Frontmatter) -> dict[str, str]:
    """The digest of each part's value, by the part's name."""
    return {part: part_digest(bundle, concept_id, part, values.get(part)) for part in Parts._fields}


def _find_changes(
    new: Incoming, old: Imported, new_digests: dict[str, str], current_digests: dict[str, str]
) -> _Changes:
    in_source = set()
    in_concept = set()
    for part in Parts._fields:
        recorded = old.recorded_digest(part)
        if new_digests[part] != recorded:
            in_source.add(part)
        # An edit that agrees with the source is no conflict.
        if current_digests[part] not in (recorded, new_digests[part]):
            in_concept.add(part)
    refs_come_from_text = new.note.refs is None
    if refs_come_from_text and new.origin.text == old.origin.text:
        # Only the code differs. Dropping a ref now would hide that the concept is broken.
        in_source.discard("code_refs")
    return _Changes(in_source, in_concept)


def _favour_source(changes: _Changes) -> _Changes:
    """The changes as an overwrite sees them: the source wins each conflict, and the body."""
    in_source = set(changes.in_source)
    if "body" in changes.in_concept:
        in_source.add("body")
    return _Changes(in_source, in_concept=set())


def _fields_to_set(
    new: Incoming, old: Imported, changes: _Changes, new_digests: dict[str, str]
) -> Frontmatter:
    """The frontmatter keys to write, the mark among them. None removes a key."""
    mark = {**old.mark, **new.origin.as_mark()}
    if "body" in changes.conflicts:
        mark["text"] = old.origin.text
    fields: Frontmatter = {}
    for part in sorted(changes.to_take):
        mark[part] = new_digests[part]
        if part != "body":
            fields[part] = getattr(new.parts, part) or None
    fields[IMPORT_KEY] = {key: value for key, value in mark.items() if value}
    if new.origin.source != old.origin.source or new.origin.section != old.origin.section:
        fields["sources"] = [new.citation, *_sources_added_since(old)]
    return fields


def _sources_added_since(old: Imported) -> list[object]:
    """The concept's `sources` without the citation that import wrote, which stands first."""
    sources = as_list(old.concept.fields.get("sources"))
    first_title = ""
    if sources and isinstance(sources[0], dict):
        first_title = as_text(sources[0].get("title"))
    file_name = posixpath.basename(old.origin.source.removeprefix(OUTSIDE_PREFIX))
    if file_name in first_title:
        return sources[1:]
    return sources


def _save_update(write: Write, before: Concept, text: str) -> None:
    """Stage and log a concept's new text, with a new baseline if it says something new."""
    draft = write.save(before.id, text, before)
    snapshot = None
    if draft.concept.claims != before.claims or draft.concept.refs != before.refs:
        snapshot = baseline_for_new_text(write, before, draft).snapshot
    log_line = f"Updated concept `{before.path}` from its source."
    write.record("Update", before.id, log_line, before=before, snapshot=snapshot)


def _describe_merge(changes: _Changes, is_updated: bool) -> Merged:
    if changes.conflicts:
        parts = " and ".join(sorted(changes.conflicts))
        return Merged("kept", f"its {parts} changed both here and in the source", differs=True)
    if is_updated:
        return Merged("updated")
    if "body" in changes.in_concept:
        return Merged("kept", "edited since it was imported")
    return Merged("unchanged")
