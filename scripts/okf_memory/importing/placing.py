"""Where a note goes in the bundle, and how its links read from there."""

import os
import posixpath
import re
import unicodedata
from pathlib import Path

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.ids import check_new_id
from okf_memory.format.links import Link, find_links, href_to, retarget, target_path
from okf_memory.format.text import apply_edits, slug
from okf_memory.importing.notes import Note
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle

UNRESOLVED = "unresolved:"


class Places:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.by_file: dict[str, str] = {}  # the concept that holds a whole file
        self._by_name: dict[str, str] = {}
        # An id that a concept has moved from still leads to it.
        taken = [*bundle.files.fingerprints, *(old for old, _ in bundle.ledger.moves)]
        self._taken = {path.removesuffix(".md").casefold() for path in taken}
        self._last_number: dict[str, int] = {}

    def new_id(self, note: Note) -> str:
        *folders, name = map(_portable, note.id.split("/"))
        if self.bundle.scope == "user" and note.source.path:
            folders.insert(1, _portable(os.path.basename(self.bundle.root)))
        stem = concept_id = "/".join([*folders[: limits.ID_DEPTH - 1], name])
        while concept_id.casefold() in self._taken:
            self._last_number[stem] = self._last_number.get(stem, 1) + 1
            concept_id = f"{stem}-{self._last_number[stem]}"
        self._taken.add(concept_id.casefold())
        return concept_id

    def add(self, note: Note, concept_id: str) -> None:
        if not note.section:
            self.by_file[note.source.file] = concept_id
            for name in {note.source.stem, note.source.field("name")}:
                self._by_name[name] = "" if name in self._by_name else concept_id

    def resource(self, note: Note, concept_id: str) -> str:
        """The note's origin for `sources`."""
        if self.bundle.scope != "project":
            return Path(note.source.file).as_uri()
        if not note.source.path:
            return f"{note.source.name} (outside the repository)"
        return href_to(concept_id, relative_path(note.source.file, self.bundle.path))

    def relinked(self, note: Note, concept_id: str) -> str:
        spans = find_links(note.body)
        edits = [(start, end, self._href(note, concept_id, link)) for link, start, end in spans]
        return apply_edits(note.body, edits)

    def _href(self, note: Note, concept_id: str, link: Link) -> str:
        if link.kind == "wiki":
            name = link.href.strip()
            target = "" if note.section else self._by_name.get(name, "")
            return target if target and posixpath.basename(target) != name else link.href
        path, root = target_path("", link.href), self.bundle.root
        if path is None:
            return link.href
        folder = root if link.href.startswith("/") else os.path.dirname(note.source.file)
        file = os.path.normpath(os.path.join(folder, path))
        from_root = os.path.normpath(os.path.join(root, path))
        if not os.path.exists(file) and os.path.exists(from_root):
            file = from_root
        href = link.href.lstrip("/")
        if file in self.by_file:
            return retarget(href, concept_id, f"{self.by_file[file]}.md")
        if self.bundle.scope != "project":
            return Path(file).as_uri() + "".join(re.findall("#.*", href))
        if is_inside(file, root) and not link.href.startswith("~"):
            is_dead = not os.path.exists(file)
            # A dead link that starts with a slash is a web site's route, or some machine's path.
            if not (is_dead and (href != link.href or is_inside(file, self.bundle.path))):
                return retarget(href, concept_id, relative_path(file, self.bundle.path))
        return UNRESOLVED + link.href


def _portable(name: str) -> str:
    name = slug(unicodedata.normalize("NFC", name)) or "untitled"
    try:
        check_new_id(name)
    except Refusal:
        return f"{name[:50]}-notes"
    return name
