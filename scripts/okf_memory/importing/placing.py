"""Where a note goes in the bundle, and how its links read from there."""

import os
import posixpath
import re
import unicodedata
from pathlib import Path

from okf_memory import limits
from okf_memory.errors import Refusal
from okf_memory.format.ids import check_new_id
from okf_memory.format.links import find_links, href_to, retarget, target_path
from okf_memory.format.text import apply_edits, slug
from okf_memory.importing.notes import Note
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle

_UNRESOLVED_PREFIX = "unresolved:"
_LONGEST_MENDED_NAME = 50
_FRAGMENT = "#.*"


class Places:
    """The ids that notes get in one bundle. Add every note before rewriting any links."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.id_by_file: dict[str, str] = {}  # the concept that holds a whole source file
        self._id_by_name: dict[str, str] = {}  # for wikilinks; "" if several notes have the name
        # An id that a concept has moved from still leads to it.
        former_ids = [old_id for old_id, _ in bundle.ledger.moves]
        taken = [*bundle.files.fingerprints, *former_ids]
        self._taken_ids = {path.removesuffix(".md").casefold() for path in taken}
        self._last_number: dict[str, int] = {}  # by the id that the number was put after

    def new_id(self, note: Note) -> str:
        """Take a free id for `note`: the one it proposes, or that with -2, -3 and so on."""
        wanted = self._portable_id(note)
        concept_id = wanted
        while concept_id.casefold() in self._taken_ids:
            number = self._last_number.get(wanted, 1) + 1
            self._last_number[wanted] = number
            concept_id = f"{wanted}-{number}"
        self._taken_ids.add(concept_id.casefold())
        return concept_id

    def add(self, note: Note, concept_id: str) -> None:
        """Make links to the note's file lead to its concept, if that holds the whole file."""
        if note.section:
            return
        self.id_by_file[note.source.file] = concept_id
        for name in {note.source.stem, note.source.field("name")}:
            if name in self._id_by_name:
                self._id_by_name[name] = ""
            else:
                self._id_by_name[name] = concept_id

    def link_to_source(self, note: Note, concept_id: str) -> str:
        """The `resource` by which the concept's `sources` names the note's file."""
        if self._bundle.scope != "project":
            return Path(note.source.file).as_uri()
        if not note.source.path:
            return f"{note.source.name} (outside the repository)"
        return href_to(concept_id, relative_path(note.source.file, self._bundle.path))

    def link_to_successor(self, note: Note, concept_id: str) -> str:
        """The concept's `superseded_by`, or "" if no concept here holds the note's successor."""
        successor_id = self.id_by_file.get(note.successor)
        if not successor_id:
            return ""
        return href_to(concept_id, f"{successor_id}.md")

    def relinked_body(self, note: Note, concept_id: str) -> str:
        """The note's body, with each link leading from the concept to where it led before."""
        edits = []
        for link, start, end in find_links(note.body):
            if link.kind == "wiki":
                href = self._rewrite_wikilink(note, link.href)
            else:
                href = self._rewrite_link(note, concept_id, link.href)
            edits.append((start, end, href))
        return apply_edits(note.body, edits)

    def _portable_id(self, note: Note) -> str:
        *folders, name = [_portable_name(part) for part in note.id.split("/")]
        if self._bundle.scope == "user" and note.source.path:
            # The user scope serves many repositories, so the id says which: notes/shop/ideas.
            repository = os.path.basename(self._bundle.root)
            folders.insert(1, _portable_name(repository))
        return "/".join([*folders[: limits.ID_DEPTH - 1], name])

    def _rewrite_wikilink(self, note: Note, href: str) -> str:
        """The id of the concept that `[[href]]` means, if the name alone would not find it."""
        if note.section:
            return href
        name = href.strip()
        target_id = self._id_by_name.get(name)
        if target_id and posixpath.basename(target_id) != name:
            return target_id
        return href

    def _rewrite_link(self, note: Note, concept_id: str, href: str) -> str:
        file = self._linked_file(note, href)
        if file is None:
            return href
        relative_href = href.lstrip("/")
        if file in self.id_by_file:
            return retarget(relative_href, concept_id, f"{self.id_by_file[file]}.md")
        if self._bundle.scope != "project":
            fragment = "".join(re.findall(_FRAGMENT, href))
            return Path(file).as_uri() + fragment
        if self._can_link_from_project(file, href):
            return retarget(relative_href, concept_id, relative_path(file, self._bundle.path))
        return _UNRESOLVED_PREFIX + href

    def _linked_file(self, note: Note, href: str) -> str | None:
        """The full path that a link in the note leads to, or None if it names no path."""
        path = target_path("", href)
        if path is None:
            return None
        from_root = os.path.normpath(os.path.join(self._bundle.root, path))
        if href.startswith("/"):
            return from_root
        from_source = os.path.normpath(os.path.join(os.path.dirname(note.source.file), path))
        if not os.path.exists(from_source) and os.path.exists(from_root):
            return from_root
        return from_source

    def _can_link_from_project(self, file: str, href: str) -> bool:
        """Whether a committed concept may have a relative link to `file`."""
        if href.startswith("~") or not is_inside(file, self._bundle.root):
            return False
        if os.path.exists(file):
            return True
        # A dead link that starts with a slash is a web site's route, or some machine's path.
        # A dead link into the bundle would be a broken link between concepts.
        return not href.startswith("/") and not is_inside(file, self._bundle.path)


def _portable_name(name: str) -> str:
    """`name` as one part of an id. One that ids forbid is mended: "index" gives "index-notes"."""
    name = slug(unicodedata.normalize("NFC", name)) or "untitled"
    try:
        check_new_id(name)
    except Refusal:
        return f"{name[:_LONGEST_MENDED_NAME]}-notes"
    return name
