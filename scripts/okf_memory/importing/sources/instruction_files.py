"""AGENTS.md, CLAUDE.md and their kind: a concept for each section."""

import posixpath
import re
from collections.abc import Collection, Iterator

from okf_memory.agents_md.managed_block import without_block
from okf_memory.importing.notes import Note, Source
from okf_memory.importing.outline import TRAIL, sections, summary


def read(source: Source, known: Collection[str]) -> Iterator[Note]:
    folder = re.sub(r"(^|/)\.(claude|github)$", "", posixpath.dirname(source.path))
    source = source._replace(body=without_block(source.body))
    for note in by_section(source, posixpath.join("instructions", folder), "Convention", known):
        yield note._replace(fallback_ref=folder and f"{folder}/", can_be_slimmed=True)


def by_section(
    source: Source, folder: str, concept_type: str, known: Collection[str]
) -> Iterator[Note]:
    for number, (trail, text) in enumerate(sections(source.body, known)):
        title = ": ".join(filter(None, trail[-2:])) or posixpath.basename(source.name)
        concept_id = posixpath.join(folder, title.replace("/", " "))
        body = text if number else text + source.frontmatter_as_text
        section = TRAIL.join(trail) or "(opening)"
        yield Note(source, concept_id, concept_type, title, summary(text), body, section)
