"""Keeping this machine's moves while it gets back everything else that the hub has."""

import posixpath
import re

from okf_memory.format.links import find_links, is_external
from okf_memory.format.refs import folders_above
from okf_memory.format.text import apply_edits
from okf_memory.hub.changes import Files, changed_paths
from okf_memory.hub.merge_generated import is_generated
from okf_memory.hub.moves import moves_in

_PROSE = rb"(?m)^(?!#|[-*+] \[)[ \t]*\S"  # in an index, what is no heading or entry


def with_unsent_moves(hub: Files, ours: Files, base: Files) -> tuple[Files, list[str]]:
    """The hub's files after the moves that we have made since `base`, and any warnings."""
    moves = moves_in(ours, base)
    if not moves:
        return hub, []

    def has_only_new_links(old: str, new: str) -> bool:
        is_untouched = old in base and hub.get(old) == base[old]
        return is_untouched and _without_targets(base[old]) == _without_targets(ours[new])

    files = dict(hub)
    warnings = []
    for old, new in sorted(moves.items()):
        if new not in hub and has_only_new_links(old, new):
            del files[old]
            files[new] = ours[new]
            _drop_emptied_indexes(files, ours, old)
        elif old in hub:
            warnings.append(
                f"{old} was moved to {new} here, but that is not the only change, so both stay."
            )
    # A move also rewrites the links that lead to the note.
    for path in changed_paths(base, ours):
        is_note_that_stayed = path in ours and path not in moves and not is_generated(path)
        if is_note_that_stayed and has_only_new_links(path, path):
            files[path] = ours[path]
    return files, warnings


def _drop_emptied_indexes(files: Files, ours: Files, moved_path: str) -> None:
    """Remove the indexes that a move has emptied and removed here, unless they have prose."""
    for folder in sorted(folders_above(moved_path), key=len, reverse=True):
        index = posixpath.join(folder, "index.md")
        inside = [path for path in files if path.startswith(f"{folder}/")]
        if inside == [index] and index not in ours and not re.search(_PROSE, files[index]):
            del files[index]


def _without_targets(content: bytes) -> str:
    """The text without the targets of its links to other files."""
    text = content.decode(errors="surrogateescape")
    spans = [span for span in find_links(text) if not is_external(span.link.href)]
    return apply_edits(text, [(span.start, span.end, "") for span in spans])
