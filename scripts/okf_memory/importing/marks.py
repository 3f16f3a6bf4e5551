"""The mark that an imported concept carries in its frontmatter.

    x-okf-import: {format: 1, source: AGENTS.md, section: Testing, text: 1f0c…, title: 9ab2…, …}

`source`, `section` and `text` are the note's origin, by which a later import finds the concept.
Each other key holds the digest of one part of the concept, as import last wrote it. Users store
these marks, so the way that a digest is computed must never change.
"""

import os
from typing import NamedTuple

from okf_memory.errors import CannotRun
from okf_memory.format.concept import IMPORT_KEY, Concept, Frontmatter, as_text
from okf_memory.format.links import find_links, target_path
from okf_memory.format.text import apply_edits, short_hash
from okf_memory.importing.compared_lines import prose_lines
from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle

MARK_FORMAT = 1
OUTSIDE_PREFIX = "outside:"
_DIGEST_LENGTH = 10


class Origin(NamedTuple):
    """Where a note comes from. The fields are named as the mark's keys are."""

    source: str  # the file, as `source_key` names it
    section: str  # empty for a whole file
    text: str  # a digest of the prose, the same under another heading or in another place

    def as_mark(self) -> dict[str, str]:
        return {key: value for key, value in self._asdict().items() if value}


class Imported(NamedTuple):
    """A concept that an earlier import made."""

    concept: Concept
    origin: Origin
    mark: Frontmatter

    def recorded_digest(self, part: str) -> str:
        """The digest of a part, such as "title", as import last wrote it; "" if it wrote none."""
        return as_text(self.mark.get(part))


def imported_concepts(bundle: Bundle) -> list[Imported]:
    """The bundle's concepts that carry a mark."""
    imported = []
    for concept in bundle.concepts():
        mark = concept.fields.get(IMPORT_KEY)
        if not isinstance(mark, dict):
            continue
        if mark.get("format") != MARK_FORMAT:
            raise CannotRun(f"A newer okf imported {concept.path}. Upgrade this one.")
        origin = Origin(
            source=as_text(mark.get("source")),
            section=as_text(mark.get("section")),
            text=as_text(mark.get("text")),
        )
        imported.append(Imported(concept, origin, mark))
    return imported


def origin_of(note: Note, bundle: Bundle) -> Origin:
    prose = "\n".join(prose_lines(note.body))
    return Origin(source_key(note.source, bundle), note.section, _digest(prose or note.title))


def source_key(source: Source, bundle: Bundle) -> str:
    """The name that the marks in `bundle` have for a source file.

    The user scope serves many repositories, so it has full paths: `~/shop/CLAUDE.local.md`. The
    other scopes may hold no path of this machine: `docs/a.md`, or `outside:memory/a.md`.
    """
    if bundle.scope != "user":
        return source.path or OUTSIDE_PREFIX + source.name
    home = os.path.realpath(os.path.expanduser("~"))
    if is_inside(source.file, home):
        return f"~/{relative_path(source.file, home)}"
    return source.file.replace(os.sep, "/")


def file_for_key(key: str, bundle: Bundle) -> str:
    """The full path of the file that `source_key` named `key`."""
    return os.path.normpath(os.path.join(bundle.root, os.path.expanduser(key)))


def part_digest(bundle: Bundle, concept_id: str, part: str, value: object) -> str:
    """The digest of a concept's body or of one frontmatter value; "" if it is blank.

    It is the same after `move` has repaired links, and after a formatter has respaced the text.
    """
    text = as_text(value)
    if part == "superseded_by":
        text = _original_target(bundle, concept_id, text)
    elif part == "body":
        text = _with_original_targets(bundle, concept_id, text)
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    if not lines:
        return ""
    return _digest("\n".join(lines))


def _with_original_targets(bundle: Bundle, concept_id: str, body: str) -> str:
    """`body` with link targets that no move alters. A wikilink's target is left out."""
    edits = []
    for link, start, end in find_links(body):
        if link.kind == "wiki":
            edits.append((start, end, ""))
        else:
            edits.append((start, end, _original_target(bundle, concept_id, link.href)))
    return apply_edits(body, edits)


def _original_target(bundle: Bundle, concept_id: str, href: str) -> str:
    """The id that a link's target had before any move, or `href` if it names no path."""
    path = target_path(concept_id, href)
    if not path:
        return href
    ids_newest_first = bundle.ledger.ids_of(path.removesuffix(".md"))
    return ids_newest_first[-1]


def _digest(text: str) -> str:
    return short_hash(text)[:_DIGEST_LENGTH]
