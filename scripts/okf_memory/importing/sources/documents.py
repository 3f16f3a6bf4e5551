"""Reading any Markdown file, as one note or as a note for each section."""

import posixpath
from collections.abc import Collection

from okf_memory.format.concept import STATUSES, as_list, as_text
from okf_memory.format.outline import headings_of, summarise
from okf_memory.importing.notes import Note
from okf_memory.importing.sections import TRAIL_SEPARATOR, cut_into_sections
from okf_memory.importing.source_file import Source

_TITLE_LINES = 3  # a heading in the first lines is the title, whatever its level
_HEADINGS_IN_TITLE = 2


def read(source: Source) -> Note:
    """The note for a Markdown file of no special kind. It keeps a type and status of its own."""
    name, _ = posixpath.splitext(source.name)
    note = note_for_whole_file(source, f"notes/{name}", source.field("type") or "Reference")
    status = source.field("status").lower()
    if status in STATUSES:
        return note._replace(status=status)
    return note


def note_for_whole_file(source: Source, concept_id: str, concept_type: str) -> Note:
    title = source.field("title") or _title_heading(source) or source.field("name") or source.stem
    body = source.body.strip("\n") + source.frontmatter_as_text
    return Note(
        source=source,
        id=concept_id,
        type=concept_type,
        title=title,
        description=source.field("description") or summarise(source.body),
        body=body.strip("\n"),
        tags=tuple(as_text(tag) for tag in as_list(source.fields.get("tags"))),
    )


def notes_by_section(
    source: Source, folder: str, concept_type: str, known_trails: Collection[str]
) -> list[Note]:
    """A note in `folder` for each section. The first also gets the file's frontmatter."""
    notes: list[Note] = []
    titles = [heading.text for heading in headings_of(source.body) if heading.level == 1]
    if len(titles) > 1:
        titles = []  # they are then in the sections' trails
    for section in cut_into_sections(source.body, known_trails):
        headings = [heading for heading in section.trail[-_HEADINGS_IN_TITLE:] if heading]
        title = ": ".join(headings) or posixpath.basename(source.name)
        body = section.text
        if not notes:
            body += source.frontmatter_as_text
        note = Note(
            source=source,
            id=posixpath.join(folder, title.replace("/", " ")),
            type=concept_type,
            title=title,
            description=summarise(section.text, [*titles, *section.trail[:-1]]),
            body=body,
            section=TRAIL_SEPARATOR.join(section.trail) or "(opening)",
        )
        notes.append(note)
    return notes


def _title_heading(source: Source) -> str:
    """The text of the file's first heading if that is its title, or else ""."""
    headings = headings_of(source.body)
    if not headings:
        return ""
    first = headings[0]
    if first.level == 1 or first.start < _TITLE_LINES:
        return first.text
    return ""
