"""Rebuilding index.md files from the concepts."""

import posixpath
import re

from okf_memory.format import index_file
from okf_memory.format.concept import Concept
from okf_memory.format.conflicts import keep_both_sides
from okf_memory.format.index_file import Listing, copy_hash
from okf_memory.format.links import target_path
from okf_memory.format.refs import folders_above
from okf_memory.store.ledger import COPIED
from okf_memory.write.staging import Staging


class _Contents:
    """Answers an index's questions about the staged bundle."""

    def __init__(self, staging: Staging, concepts: dict[str, Concept], reword: bool) -> None:
        self._staging, self._concepts, self._reword = staging, concepts, reword
        self._ledger = staging.bundle.ledger
        self.copied = set(re.findall(r"(?m)^\ufeff?([0-9a-f]{16})\s", staging.read(COPIED) or ""))
        self.copied.update(known for entry in self._ledger.pending for known in entry.copied)
        self.emptied: set[str] = set()

    def listing_of(self, path: str) -> Listing | None:
        concept = self._concepts.get(path.removesuffix(".md")) if path.endswith(".md") else None
        return Listing(concept.title, concept.description) if concept else None

    def is_gone(self, path: str) -> bool:
        if path in self.emptied:
            return True
        if path.startswith("..") or posixpath.splitext(path)[1] not in ("", ".md"):
            return False
        return not (
            self.listing_of(path)
            or self._staging.exists(path)
            or self._staging.exists(f"{path}.md")
            or self._staging.exists(f"{path}/index.md")
        )

    def is_copy(self, path: str, text: str) -> bool:
        ids = self._ledger.ids_of(path.removesuffix(".md"))
        return self._reword or any(copy_hash(f"{known}.md", text) in self.copied for known in ids)

    def moved_to(self, path: str) -> str | None:
        """Where the concept is now that an index means by `path`, if that is elsewhere."""
        old = path.removesuffix(".md")
        later = self._ledger.later_ids(old, self._ledger.last_folded_arrival(old))
        # The move was taken back if the file is there and no other concept has come since.
        if not later or old == path or (old in self._concepts and self._ledger.later_ids(old)):
            return None
        new = next((known for known in later if known in self._concepts), old)
        return None if new == old else f"{new}.md"


def rebuild_indexes(
    staging: Staging,
    concepts: dict[str, Concept],
    folders: set[str] | None,
    *,
    reword: bool = False,
) -> None:
    """Rebuild the indexes of `folders` and of those above them, or with None every index."""
    ledger, contents = staging.bundle.ledger, _Contents(staging, concepts, reword)
    unlisted = set() if folders is None else {e.concept for e in ledger.pending if e.unlisted}
    children = _children([concept for concept in concepts.values() if concept.id not in unlisted])
    indexes = (path for path in staging.bundle.files.reserved if path.endswith("index.md"))
    chosen = children.keys() | map(posixpath.dirname, indexes)
    # Any index may link to a concept that has moved.
    follows_moves = any(entry.moved_from for entry in ledger.pending)
    if folders is not None and not follows_moves:
        chosen &= {above for folder in folders for above in _with_parents(folder)}
    # Deepest first, as a folder that loses its index loses its entry in the one above.
    for folder in sorted(chosen, key=len, reverse=True):
        path, wanted = posixpath.join(folder, "index.md"), children.get(folder, {})
        old = staging.read(path)
        text = index_file.new_index(folder) if old is None else keep_both_sides(old)
        if follows_moves:
            text = index_file.with_moves(path, text, contents.moved_to, contents)
        text = index_file.refresh_entries(path, text, wanted, contents)
        is_bare = text.split() == index_file.new_index(folder).split()
        if folder and is_bare and text != old and not _is_linked(path, concepts):
            contents.emptied.add(folder)
        staging.put(path, None if folder in contents.emptied else text)
    listed = (concept for concept in concepts.values() if posixpath.dirname(concept.id) in chosen)
    copied = contents.copied | {
        copy_hash(concept.path, text)
        for concept in listed
        for text in (concept.title, concept.description)
    }
    if copied:
        staging.put_own(COPIED, "".join(f"{known}\n" for known in sorted(copied)))


def repair_indexes(staging: Staging, paths: list[str]) -> None:
    """Resolve the conflicts in these indexes, and add no entry."""
    contents = _Contents(staging, staging.concepts(), reword=False)
    for path in paths:
        text = keep_both_sides(staging.read(path) or "")
        staging.put(path, index_file.refresh_entries(path, text, {}, contents))


def _children(concepts: list[Concept]) -> dict[str, dict[str, Listing]]:
    """For each folder, the concepts and folders that its index should list."""
    children: dict[str, dict[str, Listing]] = {"": {}}
    for concept in concepts:
        folder = posixpath.dirname(concept.path)
        children.setdefault(folder, {})[concept.path] = Listing(concept.title, concept.description)
    for folder in {above for known in children for above in _with_parents(known) if above}:
        listing = Listing(index_file.folder_title(folder), "")
        children.setdefault(posixpath.dirname(folder), {})[folder] = listing
    return children


def _is_linked(path: str, concepts: dict[str, Concept]) -> bool:
    links = ((concept.id, link) for concept in concepts.values() for link in concept.links)
    return any(target_path(source, link.href) == path for source, link in links)


def _with_parents(folder: str) -> list[str]:
    return ["", *folders_above(folder), folder]
