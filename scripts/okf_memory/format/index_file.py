"""index.md: keeping its entries right and leaving all else alone.

People often word an entry by hand, and that wording is prose. So a title or description is
replaced or removed only when it is known to be a copy of the concept's own.
"""

import posixpath
from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from okf_memory.errors import Refusal
from okf_memory.format.concept import Link
from okf_memory.format.index_additions import NewEntry, add_entries, end_of_item
from okf_memory.format.index_entries import IndexEntry, named_path, read_entries
from okf_memory.format.inline_marks import earlier_spellings
from okf_memory.format.links import find_links, href_to, link_text, retarget
from okf_memory.format.list_items import item_text, split_into_items
from okf_memory.format.list_style import ListStyle
from okf_memory.format.text import (
    BOM,
    apply_edits,
    escape_markdown,
    line_or_empty,
    lines_of,
    one_line,
    short_hash,
    split_bom,
)

# How a bullet or a table row starts.
_ITEM_STARTS = ("* ", "- ", "+ ", "|")

# Given a bundle path, it returns where that concept is now, or None if it has not moved.
MovedTo = Callable[[str], str | None]


class Listing(NamedTuple):
    """What an entry should say."""

    title: str
    description: str


class Contents(Protocol):
    """What an index needs to know of the bundle."""

    def listing_of(self, path: str) -> Listing | None:
        """What the entry for `path` should say, or None if no concept is there."""

    def is_gone(self, path: str) -> bool:
        """Whether what was at `path` no longer exists."""

    def is_copy(self, path: str, text: str) -> bool:
        """Whether `text` is, or once was, the title or description of the concept at `path`."""


class Mention(NamedTuple):
    """A link in an index, and the bundle path it names. A folder stands for its index."""

    path: str
    link: Link


def copy_hash(path: str, text: str) -> str:
    """The digest which records that the concept at `path` had `text` as title or description."""
    return short_hash(f"{path} {plain_wording(text)}")


def plain_wording(text: str) -> str:
    """`text` on one line and without backslashes, so that it equals its escaped copy."""
    return one_line(text).replace("\\", "")


def new_index(folder: str, name: str | None = None) -> str:
    """The text of an index with no entries. The root's, whose folder is "", is titled `name`."""
    if folder:
        return f"# {folder_title(folder)}\n"
    title = escape_markdown(name or "Knowledge")
    return f'---\nokf_version: "0.2"\n---\n\n# {title}\n'


def folder_title(folder: str) -> str:
    """The folder's name with a capital letter, as Markdown."""
    name = escape_markdown(posixpath.basename(folder))
    return name[:1].upper() + name[1:]


def find_mentions(index_path: str, text: str) -> list[Mention]:
    """Every link in an index that names a path, whether it is in an entry or in prose."""
    found = []
    for span in find_links(text):
        if path := _linked_path(index_path, span.link):
            found.append(Mention(path, span.link))
    return found


def entries_of(index_path: str, text: str, found: list[Mention]) -> list[IndexEntry]:
    """The entries of an index. `found` is what `mentions` gave for the same text."""
    lines = lines_of(text.removeprefix(BOM))
    return list(read_entries(index_path, lines, _lines_with(found)))


def refresh_entries(
    index_path: str, text: str, wanted: Mapping[str, Listing], contents: Contents, style: ListStyle
) -> str:
    """`text` with an entry for every path in `wanted`, and no copy that is dead or outdated."""
    found = find_mentions(index_path, text)
    updated = _update_copies(index_path, text, found, contents, style)
    updated = _drop_repeated_entries(index_path, updated)
    if updated != text:
        found = find_mentions(index_path, updated)
    return _add_missing_entries(index_path, updated, found, wanted, style)


def follow_moves(
    index_path: str, text: str, moved_to: MovedTo, contents: Contents, style: ListStyle
) -> str:
    """`text` with its links following the concepts that have moved."""
    text = _drop_departed_entries(index_path, text, moved_to, contents)
    edits = []
    for link, start, end in find_links(text):
        new_path = moved_to(_linked_path(index_path, link) or "")
        if not new_path:
            continue
        if link.kind == "wiki":
            href = new_path.removesuffix(".md")
        else:
            href = retarget(link.href, index_path, new_path)
        edits.append((start, end, href))
    return _wrap_changed_items(text, apply_edits(text, edits), style)


def _wrap_changed_items(old_text: str, text: str, style: ListStyle) -> str:
    """`text` with each bullet wrapped afresh that `old_text` does not have."""
    if style.width is None:
        return text
    old_items = set(split_into_items(lines_of(old_text)))
    items = split_into_items(lines_of(text))
    for number, item in enumerate(items):
        if item not in old_items and item_text(item):
            items[number] = style.wrap(item) + item.removeprefix(item.rstrip())
    return "".join(items)


def _linked_path(index_path: str, link: Link) -> str | None:
    """The bundle path that a link in an index names."""
    if link.kind != "wiki":
        return named_path(index_path, link.href)
    name = link.href.strip().removesuffix(".md")
    folder = posixpath.dirname(index_path)
    if not folder and "/" in name:
        return f"{name.lstrip('/')}.md"
    # In a folder's index, a wiki link is taken to mean that folder's concept of the name.
    return posixpath.join(folder, f"{posixpath.basename(name)}.md")


def _lines_with(found: list[Mention]) -> set[int]:
    """The lines that hold these mentions, counted from 0."""
    return {mention.link.line - 1 for mention in found}


def _split_lines(text: str) -> tuple[str, list[str]]:
    """The text's byte order mark, if any, and its lines."""
    bom, rest = split_bom(text)
    return bom, lines_of(rest)


def _update_copies(
    index_path: str, text: str, found: list[Mention], contents: Contents, style: ListStyle
) -> str:
    """`text` with outdated copies reworded, and with the copies of deleted concepts removed."""
    bom, lines = _split_lines(text)
    for entry in entries_of(index_path, text, found):
        if listing := contents.listing_of(entry.path):
            if reworded := _reword_if_outdated(entry, listing, contents, style):
                _replace_entry(lines, entry, reworded)
        elif contents.is_gone(entry.path) and is_only_a_copy(entry, contents):
            _remove_lines(lines, entry.lines)
    return bom + "".join(lines)


def _reword_if_outdated(
    entry: IndexEntry, listing: Listing, contents: Contents, style: ListStyle
) -> str | None:
    """The entry's new lines, or None if it needs no change."""
    shown_title, shown_description = entry.wording
    new_title = None
    if _is_outdated_copy(entry.path, shown_title, listing.title, contents):
        new_title = listing.title
    new_description = None
    if _is_outdated_copy(entry.path, shown_description, listing.description, contents):
        new_description = listing.description
    if new_title is None and new_description is None:
        return None
    return entry.reword(new_title, new_description, style)


def _is_outdated_copy(path: str, shown: str, current: str, contents: Contents) -> bool:
    if shown == current:
        return False
    wording = plain_wording(current)
    if any(plain_wording(spelling) == wording for spelling in earlier_spellings(shown)):
        return False
    return _is_copy(path, shown, contents)


def _is_copy(path: str, shown: str, contents: Contents) -> bool:
    """Whether we copied `shown` from the concept, though a formatter may have respelled it."""
    return any(contents.is_copy(path, spelling) for spelling in earlier_spellings(shown))


def is_only_a_copy(entry: IndexEntry, contents: Contents) -> bool:
    """Whether removing `entry` would lose nothing that a person wrote."""
    if entry.has_more:
        return False
    name = posixpath.basename(entry.path)
    says_nothing = ("", name, name.removesuffix(".md"), plain_wording(folder_title(name)))
    for part in entry.wording:
        if plain_wording(part) not in says_nothing and not _is_copy(entry.path, part, contents):
            return False
    return True


def _drop_departed_entries(
    index_path: str, text: str, moved_to: MovedTo, contents: Contents
) -> str:
    """`text` without the copied entries of concepts that have moved out of the index's folder."""
    folder = posixpath.dirname(index_path)
    bom, lines = _split_lines(text)
    for entry in entries_of(index_path, text, find_mentions(index_path, text)):
        new_path = moved_to(entry.path)
        if not new_path:
            continue
        was_here = posixpath.dirname(entry.path) == folder
        is_here = posixpath.dirname(new_path) == folder
        if was_here and not is_here and is_only_a_copy(entry, contents):
            _remove_lines(lines, entry.lines)
    return bom + "".join(lines)


def _remove_lines(lines: list[str], numbers: range) -> None:
    """Take out an entry, and the blank line above it if that would be one too many."""
    # The lines are emptied, not deleted, so that other entries' line numbers stay right.
    for number in numbers:
        lines[number] = ""
    if line_or_empty(lines, numbers.stop).strip():
        return
    above = numbers.start
    while above > 0 and not lines[above]:
        above -= 1
    if lines[above].isspace():
        lines[above] = ""


def _replace_entry(lines: list[str], entry: IndexEntry, text: str) -> None:
    last_line = lines[entry.lines[-1]]
    ending = last_line.removeprefix(last_line.rstrip())
    for number in entry.lines:
        lines[number] = ""
    lines[entry.lines.start] = text + ending


def _drop_repeated_entries(index_path: str, text: str) -> str:
    """`text` without any entry that its section already has, as a merge leaves behind."""
    bom, lines = _split_lines(text)
    items = _items_without_nesting(lines)
    if len({wording for _, wording in items.values()}) == len(items):
        return text
    linking = _lines_with(find_mentions(index_path, text))
    seen_in_section: set[str] = set()
    for number, line in enumerate(lines):
        if line.startswith("#"):
            seen_in_section = set()
        elif number in linking and number in items:
            numbers, wording = items[number]
            if wording in seen_in_section:
                _remove_lines(lines, numbers)
            seen_in_section.add(wording)
    return bom + "".join(lines)


def _items_without_nesting(lines: list[str]) -> dict[int, tuple[range, str]]:
    """By its first line, the lines and the wording of each row or bullet with no list below it."""
    items = {}
    for number, line in enumerate(lines):
        if not line.startswith(_ITEM_STARTS):
            continue
        end = end_of_item(lines, number)
        item, *nested = split_into_items(lines[number:end])
        if not nested:
            items[number] = (range(number, end), one_line(item_text(item) or item))
    return items


def _add_missing_entries(
    index_path: str,
    text: str,
    found: list[Mention],
    wanted: Mapping[str, Listing],
    style: ListStyle,
) -> str:
    """`text` with an entry for each path in `wanted` that it does not mention yet."""
    missing = wanted.keys() - {mention.path for mention in found}
    if not missing:
        return text
    entries = [_new_entry(index_path, path, wanted[path]) for path in sorted(missing)]
    bom, lines = _split_lines(text)
    listed = [mention for mention in found if mention.path in wanted]
    entry_lines = [
        number for number in _lines_with(listed) if lines[number].startswith(_ITEM_STARTS)
    ]
    last_entry = max(entry_lines, default=None)
    extended = bom + add_entries(lines, last_entry, entries, style)
    still_missing = missing - {mention.path for mention in find_mentions(index_path, extended)}
    if still_missing:
        raise Refusal(f"{index_path} ends inside a code block, so it takes no entry. Close it.")
    return extended


def _new_entry(index_path: str, path: str, listing: Listing) -> NewEntry:
    target = path
    if not path.endswith(".md"):
        target = f"{path}/index.md"
    link = f"[{link_text(listing.title)}]({href_to(index_path, target)})"
    return NewEntry(link, listing.description)
