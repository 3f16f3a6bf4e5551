"""Reading Claude Code's auto memory: an index, MEMORY.md, and a file for each fact."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from okf_memory.format.concept import as_text
from okf_memory.format.outline import without_markup
from okf_memory.importing.compared_lines import prose_lines
from okf_memory.importing.notes import Note
from okf_memory.importing.source_file import Source
from okf_memory.importing.sources.documents import note_for_whole_file

SOURCE_NAME = "auto-memory"  # what the user types in place of its folder
PERSONAL_TYPES = ("user", "feedback")
SHARED_TYPES = ("project", "reference")

_INDEX_FILE = "MEMORY.md"
_CONCEPT_TYPES = {"user": "Preference", "feedback": "Preference", "reference": "Reference"}
# "- [Merge freeze](freeze.md) — until March". The groups are the title, file and description.
_INDEX_ENTRY = r"(?m)^[-*] \[(.+?)\]\(([^()/]+\.md)\)[\s:—–-]*(.*)"
# The start of a heading or an entry, once `prose_lines` has taken the link's target out.
_HEADING_OR_ENTRY = r"#|[-*] \[.+?\]\(\)"


class _Listing(NamedTuple):
    """What the index says of one file."""

    title: str = ""
    description: str = ""


def type_of(source: Source) -> str:
    """The memory's type, such as "feedback", from `metadata.type` or else from `type`."""
    metadata = source.fields.get("metadata")
    nested_type = ""
    if isinstance(metadata, dict):
        nested_type = as_text(metadata.get("type"))
    memory_type = nested_type or source.field("type")
    return memory_type.strip().lower()


def is_memory(source: Source) -> bool:
    """Whether the file lies beside a MEMORY.md, or has the frontmatter of auto memory."""
    folder = os.path.dirname(source.file)
    if os.path.isfile(os.path.join(folder, _INDEX_FILE)):
        # Where the file system ignores case, a page named memory.md gets this far too.
        return _INDEX_FILE in os.listdir(folder)
    has_memory_type = type_of(source) in PERSONAL_TYPES + SHARED_TYPES
    return has_memory_type and ("name" in source.fields or "metadata" in source.fields)


def read(sources: Sequence[Source]) -> list[Note]:
    """A note for each fact, with the title that the index gives it."""
    listings: dict[str, _Listing] = {}
    for source in sources:
        if _is_index(source):
            listings.update(_read_index(source))
    notes = []
    for source in sources:
        if not _is_index(source) or _has_own_notes(source):
            notes.append(_read_fact(source, listings.get(source.file, _Listing())))
    return notes


def _is_index(source: Source) -> bool:
    return os.path.basename(source.file) == _INDEX_FILE


def _read_index(index: Source) -> dict[str, _Listing]:
    """The index's entries, by the full path of the file that each lists."""
    folder = os.path.dirname(index.file)
    listings = {}
    for title, name, description in re.findall(_INDEX_ENTRY, index.body):
        file = os.path.join(folder, name)
        listings[file] = _Listing(without_markup(title), without_markup(description))
    return listings


def _has_own_notes(index: Source) -> bool:
    """Whether the index has more than headings and entries, as an older one does."""
    return not all(re.match(_HEADING_OR_ENTRY, line) for line in prose_lines(index.body))


def _read_fact(source: Source, listing: _Listing) -> Note:
    concept_type = _CONCEPT_TYPES.get(type_of(source), "Fact")
    # The rest of its frontmatter is the client's bookkeeping, such as a conversation's id.
    without_head = source._replace(head="")
    note = note_for_whole_file(without_head, f"memory/{source.stem}", concept_type)
    return note._replace(
        title=listing.title or note.title,
        description=source.field("description") or listing.description or note.description,
    )
