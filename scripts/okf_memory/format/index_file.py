"""index.md: keeping its entries right and leaving all else alone.

People often word an entry by hand, and that wording is prose. So a title or description is
replaced or removed only when it is known to be a copy of the concept's own.
"""

import posixpath
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import NamedTuple, Protocol

from okf_memory.errors import Refusal
from okf_memory.format.index_entries import (
    IndexEntry,
    cells_of,
    described,
    description_column,
    index_entries,
    named_path,
)
from okf_memory.format.links import Link, find_links, href_to, link_text, retarget
from okf_memory.format.text import (
    BOM,
    apply_edits,
    escape_markdown,
    lines_of,
    newline_of,
    one_line,
    short_hash,
)

_ITEM = ("* ", "- ", "+ ", "|")


class Listing(NamedTuple):
    """What an entry should say."""

    title: str
    description: str


class Contents(Protocol):
    """What an index needs to know of the bundle."""

    def listing_of(self, path: str) -> Listing | None: ...
    def is_gone(self, path: str) -> bool: ...
    def is_copy(self, path: str, text: str) -> bool: ...


class Mention(NamedTuple):
    """A link in an index, and the bundle path it names. A folder stands for its index."""

    path: str
    link: Link


def copy_hash(path: str, text: str) -> str:
    """Stands for `text` having been the title or description of the concept at `path`."""
    return short_hash(f"{path} {plain_wording(text)}")


def plain_wording(text: str) -> str:
    return one_line(text).replace("\\", "")


def new_index(folder: str, name: str | None = None) -> str:
    if folder:
        return f"# {folder_title(folder)}\n"
    return f'---\nokf_version: "0.2"\n---\n\n# {escape_markdown(name or "Knowledge")}\n'


def folder_title(folder: str) -> str:
    name = escape_markdown(posixpath.basename(folder))
    return name[:1].upper() + name[1:]


def mentions(index_path: str, text: str) -> list[Mention]:
    named = ((_path_of(index_path, span.link), span.link) for span in find_links(text))
    return [Mention(path, link) for path, link in named if path]


def entries_of(index_path: str, text: str, found: list[Mention]) -> list[IndexEntry]:
    linking = {link.line - 1 for _, link in found}
    return list(index_entries(index_path, lines_of(text.removeprefix(BOM)), linking))


def refresh_entries(
    index_path: str, text: str, wanted: Mapping[str, Listing], contents: Contents
) -> str:
    """`text` with an entry for every path in `wanted`, and no copy that is dead or outdated."""
    found = mentions(index_path, text)
    mended = _without_repeats(_mended(index_path, text, found, contents), index_path)
    if mended != text:
        text, found = mended, mentions(index_path, mended)
    missing = {path: wanted[path] for path in sorted(wanted.keys() - {path for path, _ in found})}
    if not missing:
        return text
    mark, lines = _split(text)
    listing = [link.line - 1 for path, link in found if path in wanted]
    last = max((number for number in listing if lines[number].startswith(_ITEM)), default=None)
    text = mark + _with_new(index_path, lines, last, missing, newline_of(text))
    if missing.keys() - {path for path, _ in mentions(index_path, text)}:
        raise Refusal(f"{index_path} ends inside a code block, so it takes no entry. Close it.")
    return text


def with_moves(
    index_path: str, text: str, moved_to: Callable[[str], str | None], contents: Contents
) -> str:
    """`text` with its links following the concepts that have moved."""
    folder = posixpath.dirname(index_path)
    mark, lines = _split(text)
    for entry in entries_of(index_path, text, mentions(index_path, text)):
        new = moved_to(entry.path)
        has_left = new and posixpath.dirname(entry.path) == folder != posixpath.dirname(new)
        if has_left and _is_copied(entry, contents):
            _replace(lines, entry, "")
    text, edits = mark + "".join(lines), []
    for link, start, end in find_links(text):
        if new := moved_to(_path_of(index_path, link) or ""):
            href = retarget(link.href, index_path, new)
            edits.append((start, end, new.removesuffix(".md") if link.kind == "wiki" else href))
    return apply_edits(text, edits)


def _path_of(index_path: str, link: Link) -> str | None:
    if link.kind != "wiki":
        return named_path(index_path, link.href)
    name, folder = link.href.strip().removesuffix(".md"), posixpath.dirname(index_path)
    if not folder and "/" in name:
        return f"{name.lstrip('/')}.md"
    return posixpath.join(folder, f"{posixpath.basename(name)}.md")


def _split(text: str) -> tuple[str, list[str]]:
    return BOM if text.startswith(BOM) else "", lines_of(text.removeprefix(BOM))


def _mended(index_path: str, text: str, found: list[Mention], contents: Contents) -> str:
    mark, lines = _split(text)
    for entry in entries_of(index_path, text, found):
        if listing := contents.listing_of(entry.path):
            changes = [
                current if _is_outdated(entry.path, shown, current, contents) else None
                for shown, current in zip(entry.wording, listing, strict=True)
            ]
            if (reworded := entry.reworded(*changes)) != entry.text:
                _replace(lines, entry, reworded)
        elif contents.is_gone(entry.path) and _is_copied(entry, contents):
            _replace(lines, entry, "")
    return mark + "".join(lines)


def _is_outdated(path: str, shown: str, current: str, contents: Contents) -> bool:
    return plain_wording(shown) != plain_wording(current) and contents.is_copy(path, shown)


def _is_copied(entry: IndexEntry, contents: Contents) -> bool:
    """Whether removing `entry` would lose nothing that a person wrote."""
    name = posixpath.basename(entry.path)
    obvious = "", name, name.removesuffix(".md"), plain_wording(folder_title(name))
    return not entry.has_more and all(
        plain_wording(part) in obvious or contents.is_copy(entry.path, part)
        for part in entry.wording
    )


def _replace(lines: list[str], entry: IndexEntry, text: str) -> None:
    last = lines[entry.lines[-1]]
    for number in entry.lines:
        lines[number] = ""
    lines[entry.lines[0]] = text and text + last[len(last.rstrip()) :]


def _without_repeats(text: str, index_path: str) -> str:
    """Drop an entry that its section already has, as a merge leaves behind."""
    mark, lines = _split(text)
    items = [line.rstrip() for line in lines if line.startswith(_ITEM)]
    if len(set(items)) == len(items):
        return text
    sections = list(accumulate(line.startswith("#") for line in lines))
    seen: set[tuple[int, str]] = set()
    for number in sorted({link.line - 1 for _, link in mentions(index_path, text)}):
        key = sections[number], lines[number].rstrip()
        if lines[number].startswith(_ITEM) and _item_end(lines, number) == number + 1:
            lines[number] = "" if key in seen else lines[number]
            seen.add(key)
    return mark + "".join(lines)


def _item_end(lines: list[str], number: int) -> int:
    end = number + 1
    while end < len(lines) and lines[end].startswith((" ", "\t")) and lines[end].strip():
        end += 1
    return end


def _with_new(
    index_path: str, lines: list[str], last: int | None, new: dict[str, Listing], newline: str
) -> str:
    """The new entries follow the one on line `last` and take its form, or else end the file."""
    at = len(lines) if last is None else _item_end(lines, last)
    previous = lines[at - 1] if at else "\n"
    added = [] if previous.endswith("\n") else [""]
    if last is None and previous.strip() and not previous.startswith(("#", "* ")):
        added.append("")
    write = _bullet_writer("* ") if last is None else _writer_like(lines, last)
    for path, (title, description) in new.items():
        target = path if path.endswith(".md") else f"{path}/index.md"
        added.append(write(f"[{link_text(title)}]({href_to(index_path, target)})", description))
    return "".join([*lines[:at], *(line + newline for line in added), *lines[at:]])


def _bullet_writer(bullet: str) -> Callable[[str, str], str]:
    return lambda link, description: (
        bullet + " - ".join(filter(None, [link, escape_markdown(description)]))
    )


def _writer_like(lines: list[str], model: int) -> Callable[[str, str], str]:
    if not lines[model].startswith("|"):
        return _bullet_writer(lines[model][:2])
    top = model
    while top and lines[top - 1].startswith("|"):
        top -= 1
    cells, column = [cell[1] for cell in cells_of(lines[model])], description_column(lines[top])
    link_column = next((n for n, cell in enumerate(cells) if "](" in cell or "[[" in cell), 0)

    def write(link: str, description: str) -> str:
        content = {column: described(description, in_table=True), link_column: link}
        return f"| {' | '.join(content.get(number, '') for number in range(len(cells)))} |"

    return write
