"""Merging the files that okf writes for itself, which never conflict."""

import posixpath
from collections import Counter
from contextlib import suppress

from okf_memory.errors import Refusal
from okf_memory.format.concept import RESERVED
from okf_memory.format.json_rows import read_rows
from okf_memory.format.list_items import split_into_items
from okf_memory.format.log_days import with_days_in_order
from okf_memory.format.log_file import line_hash, without_repeats
from okf_memory.format.text import lines_of
from okf_memory.hub.changes import Files, changed_paths
from okf_memory.hub.merge_lines import keep_both_edits
from okf_memory.store.bundle import Bundle
from okf_memory.store.bundle_signs import OWN_FOLDER
from okf_memory.store.database import retry_without_cache
from okf_memory.store.ledger import FOLDED, LISTED, FoldedEntry
from okf_memory.write.index_rebuild import rebuild_indexes
from okf_memory.write.staging import Staging

LOG = "log.md"


def is_generated(path: str) -> bool:
    return posixpath.basename(path) in RESERVED or path.startswith(f"{OWN_FOLDER}/")


def merge_generated(path: str, base: str | None, ours: str, theirs: str) -> str:
    """A file that both sides have changed. `tidy_log` and `tidy_indexes` finish the job."""
    if posixpath.basename(path) in RESERVED:
        # A line in a log means something else under another day.
        is_whole = base is not None and posixpath.basename(path) == LOG
        return keep_both_edits(base or "", ours, theirs, whole=is_whole)
    if path == LISTED or path.endswith(".jsonl"):  # where each line stands alone
        our_rows = set(ours.splitlines())
        their_rows = set(theirs.splitlines())
        added = (our_rows | their_rows) - set((base or "").splitlines())
        return "".join(f"{row}\n" for row in sorted(added | (our_rows & their_rows)))
    return theirs  # the settings, none of which applies to this scope


def tidy_log(merged: Files, base: Files, ours: Files, theirs: Files) -> None:
    """Put a log that both sides added to in order, with a line for each entry."""
    if LOG not in merged or base.get(LOG) in (ours.get(LOG), theirs.get(LOG)):
        return
    rows = read_rows(merged.get(FOLDED, b"").decode(errors="replace"), len(FoldedEntry._fields))
    folded = Counter(FoldedEntry._make(row).line_hash for row in rows)
    # Two machines that do the same in the same second write the same line, and the merge kept one.
    missing = _count_lines(ours) + _count_lines(theirs) - _count_lines(base) - _count_lines(merged)
    with suppress(UnicodeDecodeError):
        items = []
        for item in split_into_items(lines_of(merged[LOG].decode())):
            items.append(item)
            if folded[line_hash(item)] > 1:
                items += [item] * missing.pop(item.encode(), 0)
        merged[LOG] = with_days_in_order(without_repeats("".join(items), folded)).encode()


def _count_lines(files: Files) -> Counter[bytes]:
    return Counter(files.get(LOG, b"").splitlines(keepends=True))


def tidy_indexes(folder: str, merged: Files, ours: Files, theirs: Files) -> None:
    """Make the indexes agree with the merged notes. `ours` is what `folder` holds now."""
    incoming = changed_paths(ours, merged)
    folders = set(map(posixpath.dirname, incoming + changed_paths(theirs, merged)))

    def rebuild() -> Staging:
        staging = Staging(Bundle(folder, "user"))
        for path in incoming:
            if path.endswith(".md") or path == LISTED:
                staging.put_bytes(path, merged.get(path))
        rebuild_indexes(staging, staging.concepts(), folders, after_merge=True)
        staging.bundle.cache.save()
        return staging

    try:
        staging = retry_without_cache(rebuild)
    except Refusal:
        return  # An index that cannot be rewritten keeps the lines of both sides.
    for path in filter(is_generated, {*staging.replacements, *incoming}):
        if path == LISTED or path.endswith("index.md"):
            merged.pop(path, None)
            if (content := staging.read_bytes(path)) is not None:
                merged[path] = content
