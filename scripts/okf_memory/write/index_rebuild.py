"""Rebuilding index.md files from the concepts."""

import posixpath
import re
from contextlib import suppress

from okf_memory.errors import Refusal
from okf_memory.format import index_file
from okf_memory.format.concept import Concept
from okf_memory.format.conflicts import keep_both_sides
from okf_memory.format.index_file import Listing, copy_hash
from okf_memory.format.links import target_path
from okf_memory.format.list_style import style_of
from okf_memory.format.refs import folders_above
from okf_memory.format.table_layout import realign_tables
from okf_memory.secrets.finding import names_with_secrets
from okf_memory.store.ignored_files import unshared_concepts
from okf_memory.store.ledger import LISTED
from okf_memory.write.bundle_style import bundle_style
from okf_memory.write.emptied_folders import may_be_in_use_elsewhere
from okf_memory.write.staging import Staging

# A line of the COPIED file, such as "0123456789abcdef". It passes over conflict markers.
_COPY_HASH_LINE = r"(?m)^\ufeff?([0-9a-f]{16})\s"

# What one index should list, by the path of each concept or folder.
_Listings = dict[str, Listing]


class _StagedContents:
    """Answers an index's questions about the staged bundle."""

    def __init__(self, staging: Staging, concepts: dict[str, Concept], reword: bool) -> None:
        self._staging = staging
        self._ledger = staging.bundle.ledger
        self._reword = reword
        # To an index, a concept that git ignores is gone, as it is for teammates.
        self._unshared_ids = unshared_concepts(staging.bundle, concepts)
        self.concepts = dict(concepts)
        for concept_id in self._unshared_ids:
            del self.concepts[concept_id]
        # Of each title and description that we ever copied into an index.
        self.copy_hashes = set(re.findall(_COPY_HASH_LINE, staging.read(LISTED) or ""))
        for entry in self._ledger.pending:
            self.copy_hashes.update(entry.copied)
        self.emptied_folders: set[str] = set()
        self.usual_style = bundle_style(staging.bundle)

    def listing_of(self, path: str) -> Listing | None:
        """The title and description of the concept at `path`, if there is one."""
        if not path.endswith(".md"):
            return None
        concept = self.concepts.get(path.removesuffix(".md"))
        if concept is None:
            return None
        return Listing(concept.title, concept.description)

    def is_gone(self, path: str) -> bool:
        """Whether `path` names a concept or folder of this bundle that is no longer there."""
        if path in self.emptied_folders or path.removesuffix(".md") in self._unshared_ids:
            return True
        _, extension = posixpath.splitext(path)
        if path.startswith("..") or extension not in ("", ".md"):
            return False
        if self.listing_of(path):
            return False
        meanings = (path, f"{path}.md", f"{path}/index.md")
        return not any(self._staging.exists(meaning) for meaning in meanings)

    def is_copy(self, path: str, text: str) -> bool:
        """Whether an entry's `text` may be replaced: we copied it, and nobody worded it by hand."""
        if self._reword:
            return True
        ids = self._ledger.ids_of(path.removesuffix(".md"))
        return any(copy_hash(f"{concept_id}.md", text) in self.copy_hashes for concept_id in ids)

    def moved_to(self, path: str) -> str | None:
        """Where the concept is now that an index means by `path`, if that is elsewhere."""
        if not path.endswith(".md"):
            return None
        old_id = path.removesuffix(".md")
        later_ids = self._ledger.later_ids(old_id, self._ledger.last_folded_arrival(old_id))
        if not later_ids:
            return None
        # The move was taken back if the file is there and no other concept has come since.
        if old_id in self.concepts and self._ledger.later_ids(old_id):
            return None
        for later_id in later_ids:
            if later_id not in self.concepts:
                continue
            if later_id == old_id:
                return None
            return f"{later_id}.md"
        return None


def rebuild_indexes(
    staging: Staging,
    concepts: dict[str, Concept],
    folders: set[str] | None,
    *,
    reword: bool = False,
    after_merge: bool = False,
) -> None:
    """Rebuild the indexes of `folders` and of those above them, or with None every index.

    `after_merge`, the other indexes gain no entry, but lose those that are repeated or outdated.
    """
    pending = staging.bundle.ledger.pending
    contents = _StagedContents(staging, concepts, reword)
    # `--no-index` keeps a concept out only until every index is rebuilt.
    unlisted_ids = set()
    if folders is not None:
        unlisted_ids = {entry.concept for entry in pending if entry.unlisted}
    unlisted_ids.update(names_with_secrets(concepts, staging.bundle.path))
    listed = [concept for concept in contents.concepts.values() if concept.id not in unlisted_ids]
    filled_folders = _with_folders_above({"", *map(_folder_of, listed)})

    to_rebuild = filled_folders | _folders_with_index(staging)
    # Any index may link to a concept that has moved.
    has_moves = any(entry.moved_from for entry in pending)
    if folders is not None and not has_moves:
        to_rebuild &= _with_folders_above(folders)
    in_those_folders = [concept for concept in listed if _folder_of(concept) in to_rebuild]
    listings = _listings_by_folder(in_those_folders, filled_folders)

    if after_merge:
        # A line from before an earlier move may have come back.
        has_moves = bool(staging.bundle.ledger.moves)
        listings = {folder: listings.get(folder, {}) for folder in to_rebuild}
        to_rebuild |= _drop_leftovers(staging, contents)

    # Deepest first, as a folder that loses its index loses its entry in the one above.
    for folder in sorted(to_rebuild, key=len, reverse=True):
        _rebuild_index(staging, contents, folder, listings.get(folder, {}), has_moves=has_moves)
    _record_copies(staging, contents, to_rebuild)


def repair_indexes(staging: Staging, paths: list[str]) -> None:
    """Resolve the conflicts in these indexes, and add no entry."""
    contents = _StagedContents(staging, staging.concepts(), reword=False)
    for path in paths:
        text = keep_both_sides(staging.read(path) or "")
        style = style_of(text, contents.usual_style)
        staging.put(path, index_file.refresh_entries(path, text, {}, contents, style))


def _drop_leftovers(staging: Staging, contents: _StagedContents) -> set[str]:
    """Take out of every index what a merge has doubled. Returns the folders of those indexes."""
    from okf_memory.format.index_leftovers import without_leftovers  # few writes follow a merge

    folders = set()
    for folder in _folders_with_index(staging):
        path = posixpath.join(folder, "index.md")
        # One that cannot be rewritten must not hold up a write to another folder.
        with suppress(Refusal):
            if text := staging.read(path):
                staging.put(path, without_leftovers(path, keep_both_sides(text), contents))
                folders.add(folder)
    return folders


def _rebuild_index(
    staging: Staging, contents: _StagedContents, folder: str, wanted: _Listings, *, has_moves: bool
) -> None:
    """Stage one folder's index, or its removal if this rebuild leaves nothing in it."""
    path = posixpath.join(folder, "index.md")
    blank_index = index_file.new_index(folder)
    old_text = staging.read(path)
    text = blank_index.replace("\n", contents.usual_style.newline)
    if old_text is not None:
        text = keep_both_sides(old_text)
    style = style_of(text, contents.usual_style)
    if has_moves:
        text = index_file.follow_moves(path, text, contents.moved_to, contents, style)
    text = index_file.refresh_entries(path, text, wanted, contents, style)
    if old_text and text != old_text:
        text = realign_tables(old_text, text)

    became_blank = text != old_text and text.split() == blank_index.split()
    if folder and became_blank and not _is_still_needed(staging, path, contents.concepts):
        contents.emptied_folders.add(folder)
        staging.put(path, None)
    else:
        staging.put(path, text)


def _record_copies(staging: Staging, contents: _StagedContents, folders: set[str]) -> None:
    """Remember the wording that these folders' indexes got, to tell it later from a person's."""
    hashes = set(contents.copy_hashes)
    for concept in contents.concepts.values():
        if _folder_of(concept) in folders:
            hashes.add(copy_hash(concept.path, concept.title))
            hashes.add(copy_hash(concept.path, concept.description))
    if hashes:
        staging.put_own(LISTED, "\n".join(sorted(hashes)) + "\n")


def _folder_of(concept: Concept) -> str:
    folder, _, _ = concept.id.rpartition("/")
    return folder


def _listings_by_folder(concepts: list[Concept], folders: set[str]) -> dict[str, _Listings]:
    """For each folder, those of the `concepts` and `folders` that its index should list."""
    listings: dict[str, _Listings] = {"": {}}
    for concept in concepts:
        in_folder = listings.setdefault(_folder_of(concept), {})
        in_folder[concept.path] = Listing(concept.title, concept.description)
    for folder in folders:
        if folder:
            in_parent = listings.setdefault(posixpath.dirname(folder), {})
            in_parent[folder] = Listing(index_file.folder_title(folder), "")
    return listings


def _folders_with_index(staging: Staging) -> set[str]:
    reserved = staging.bundle.files.reserved
    return {posixpath.dirname(path) for path in reserved if path.endswith("index.md")}


def _with_folders_above(folders: set[str]) -> set[str]:
    """The folders and all those that hold them: {"a/b"} gives {"a/b", "a", ""}."""
    found = set(folders)
    for folder in folders:
        found.update(folders_above(folder))
        found.add("")
    return found


def _is_still_needed(staging: Staging, path: str, concepts: dict[str, Concept]) -> bool:
    """Whether a concept links to the index at `path`, or another branch may be adding to it."""
    for concept in concepts.values():
        for link in concept.links:
            if target_path(concept.id, link.href) == path:
                return True
    return may_be_in_use_elsewhere(staging.bundle, path)
