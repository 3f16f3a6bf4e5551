"""Any Markdown file, as one concept."""

import posixpath

from okf_memory.format.concept import STATUSES, as_list, as_text
from okf_memory.importing.notes import Note, Source
from okf_memory.importing.outline import headings, summary


def whole(source: Source, concept_id: str, concept_type: str) -> Note:
    opening = [h.text for h in headings(source.body)[:1] if h.level == 1 or h.start < 3]
    title = source.field("title") or "".join(opening) or source.field("name") or source.stem
    description = source.field("description") or summary(source.body)
    body = (source.body.strip("\n") + source.frontmatter_as_text).strip("\n")
    tags = tuple(as_text(tag) for tag in as_list(source.fields.get("tags")))
    return Note(source, concept_id, concept_type, title, description, body, tags=tags)


def read(source: Source) -> Note:
    concept_id = f"notes/{posixpath.splitext(source.name)[0]}"
    note = whole(source, concept_id, source.field("type") or "Reference")
    status = source.field("status").lower()
    return note._replace(status=status) if status in STATUSES else note
