"""Claude Code's auto memory: an index, MEMORY.md, and a file for each fact."""

import glob
import os
import re
from collections.abc import Sequence

from okf_memory.format.concept import as_text
from okf_memory.git.worktrees import common_folder
from okf_memory.importing.notes import Note, Source
from okf_memory.importing.outline import plain, prose_lines
from okf_memory.importing.sources.documents import whole
from okf_memory.locations import claude_folder
from okf_memory.store.settings import client_settings

NAME = "auto-memory"
INDEX = "MEMORY.md"
PERSONAL_TYPES = ("user", "feedback")
SHARED_TYPES = ("project", "reference")
_CONCEPT_TYPES = {"user": "Preference", "feedback": "Preference", "reference": "Reference"}
_ENTRY = r"[-*] \[(.+?)\]\(([^()/]+\.md)\)[\s:—–-]*(.*)"
_SLUG_LENGTH = 200


def find_folder(root: str) -> str | None:
    """Where Claude Code keeps this repository's memory. All worktrees share it."""
    if os.path.isfile(os.path.join(root, ".git")):
        main, name = os.path.split(common_folder(root))
        main = main if name == ".git" else root
    else:
        main = root
    # Not the committed settings: a repository must not choose what we read outside it.
    local = os.path.join(root, ".claude", "settings.local.json")
    for settings in (local, os.path.join(claude_folder(), "settings.json")):
        if isinstance(chosen := client_settings(settings).get("autoMemoryDirectory"), str):
            chosen = os.path.expanduser(chosen)
            return os.path.realpath(chosen) if os.path.isdir(chosen) else None
    # The client counts in UTF-16, where a character past U+FFFF is two.
    slug = re.sub("[^A-Za-z0-9]", lambda match: "--" if match[0] > "\uffff" else "-", main)
    pattern = slug if len(slug) <= _SLUG_LENGTH else f"{slug[:_SLUG_LENGTH]}*"
    found = glob.glob(os.path.join(glob.escape(claude_folder()), "projects", pattern, "memory"))
    return os.path.realpath(found[0]) if len(found) == 1 else None


def type_of(source: Source) -> str:
    metadata = source.fields.get("metadata")
    nested = as_text(metadata.get("type")) if isinstance(metadata, dict) else ""
    return (nested or source.field("type")).strip().lower()


def is_memory(source: Source) -> bool:
    if os.path.isfile(os.path.join(os.path.dirname(source.file), INDEX)):
        return INDEX in os.listdir(os.path.dirname(source.file))
    is_typed = type_of(source) in PERSONAL_TYPES + SHARED_TYPES
    return is_typed and ("name" in source.fields or "metadata" in source.fields)


def read(sources: Sequence[Source]) -> list[Note]:
    entries, topics = {}, []
    for source in sources:
        folder, name = os.path.split(source.file)
        if name != INDEX:
            topics.append(source)
            continue
        for title, file, said in re.findall(f"(?m)^{_ENTRY}", source.body):
            entries[os.path.join(folder, file)] = plain(title), plain(said)
        # An older index holds notes of its own.
        if not all(re.match(r"#|[-*] \[.+?\]\(\)", line) for line in prose_lines(source.body)):
            topics.append(source)
    notes = []
    for source in topics:
        concept_type = _CONCEPT_TYPES.get(type_of(source), "Fact")
        # The rest of its frontmatter is the client's bookkeeping, such as a conversation's id.
        note = whole(source._replace(head=""), f"memory/{source.stem}", concept_type)
        title, said = entries.get(source.file, ("", ""))
        description = source.field("description") or said or note.description
        notes.append(note._replace(title=title or note.title, description=description))
    return notes
