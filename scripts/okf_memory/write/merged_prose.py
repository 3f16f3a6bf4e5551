"""What git has done to people's words in the log and the indexes, by keeping both sides of a merge.

A line that one side removed or reworded comes back if the other side changed the next one.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property
from itertools import zip_longest

from okf_memory.format.frontmatter_block import body_of
from okf_memory.format.index_leftovers import first_doubtful_line, prose_lines
from okf_memory.format.list_items import split_into_items
from okf_memory.format.log_file import skeleton_of
from okf_memory.format.text import lines_of
from okf_memory.git.line_history import LineChange, line_changes
from okf_memory.git.recent_merges import Merge, recent_merges
from okf_memory.git.run import BlobReader, git_bytes, read_blob, split_fields
from okf_memory.store.bundle import Bundle

_LOG = "log.md"
_PATHSPECS = [_LOG, ":(glob)**/index.md"]
ADVICE = "a merge kept the text of both sides here; delete or reword the line that is out of date"


class MergedProse:
    """A bundle's log and indexes, set against the recent merges."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle

    def log_without_returned(self, log: str) -> str:
        """`log` without the entries that a merge would have dropped, had it not kept both sides."""
        returned: set[bytes] = set()
        for merge, texts in self._merged_texts.get(_LOG, []):
            base_lines, our_lines, their_lines = (set(text.split("\n")) for text in texts[:3])
            if base_lines <= our_lines & their_lines:
                continue  # both only added, as is usual
            base, ours, theirs, result = map(_entries_in, texts)
            if found := (base - (ours & theirs)) & result:
                # Whoever has added one again since then meant to.
                since = f"{merge.result}..HEAD"
                for change in line_changes(self._bundle.path, [_LOG], since):
                    found -= set(map(skeleton_of, change.added))
                returned |= found
        if not returned:
            return log
        items = split_into_items(lines_of(log))
        return "".join(item for item in items if skeleton_of(item) not in returned)

    def doubtful_lines(self, read: Callable[[str], bytes | None]) -> dict[str, int]:
        """By path, the first line that may have come back. `read` gives a file as it is."""
        doubtful: dict[str, int] = {}
        log = _decode(read(_LOG))
        kept = lines_of(self.log_without_returned(log))
        for number, (old, new) in enumerate(zip_longest(lines_of(log), kept), 1):
            if old != new:
                doubtful.setdefault(_LOG, number)
        for path in self._merged_texts.keys() - {_LOG}:
            index = _decode(read(path))
            if not any(map(_is_text, prose_lines(path, body_of(index)).values())):
                continue  # as in most indexes
            for _, (base, ours, theirs, _) in self._merged_texts[path]:
                if line := first_doubtful_line(path, base, ours, theirs, index):
                    doubtful[path] = line
        for removal, text in self._lines_added_again():
            if line := self._place_if_doubtful(removal, text, _decode(read(removal.path))):
                doubtful.setdefault(removal.path, line)
        return dict(sorted(doubtful.items()))

    @cached_property
    def _merged_texts(self) -> dict[str, list[tuple[Merge, list[str]]]]:
        """By path, each merge in which both sides changed the file, and its four texts."""
        found: dict[str, list[tuple[Merge, list[str]]]] = {}
        with closing(BlobReader(self._bundle.path, may_fetch=False)) as blobs:
            for merge in recent_merges(self._bundle.root):
                for path in self._changed_between(merge.base, merge.theirs):
                    texts = [blobs.read(f"{commit}:./{path}") for commit in merge]
                    base, ours, theirs, _ = texts
                    if ours and theirs and base not in (ours, theirs):
                        found.setdefault(path, []).append((merge, list(map(_decode, texts))))
        return found

    def _changed_between(self, old: str, new: str) -> list[str]:
        command = ["--no-literal-pathspecs", "diff-tree", "-r", "-z", "--name-only", "--relative"]
        return split_fields(
            git_bytes(self._bundle.path, *command, old, new, "--", *_PATHSPECS) or b""
        )

    def _lines_added_again(self) -> Iterator[tuple[LineChange, str]]:
        """Each removed line that a commit put back among new ones, and the change that removed it.

        That is all the trace that a rebase in another clone leaves, or a squash.
        """
        no_reverts = ["--invert-grep", "--grep=^This reverts commit"]
        removals: dict[tuple[str, str], LineChange] = {}
        for change in line_changes(self._bundle.path, _PATHSPECS, *no_reverts):
            added = set(filter(_is_text, change.added))
            again = {line for line in added if (change.path, line) in removals}
            for line in sorted(again):
                removal = removals.pop((change.path, line))
                is_undone = added == again or any(map(_is_text, removal.added & change.removed))
                if not is_undone:
                    yield removal, line
            removals |= {(change.path, line): change for line in change.removed}

    def _place_if_doubtful(self, removal: LineChange, line: str, text: str) -> int | None:
        """Where `text` has `line`, unless that is an index's entry or only a copy was removed."""
        lines = [each.strip() for each in lines_of(text)]
        if line not in lines:
            return None
        number = lines.index(line) + 1
        if removal.path != _LOG and number not in prose_lines(removal.path, text):
            return None
        left = read_blob(self._bundle.path, f"{removal.commit}:./{removal.path}")
        if skeleton_of(line) in skeleton_of(_decode(left)):
            return None
        return number


def _entries_in(log: str) -> set[bytes]:
    """What each entry says, whatever a formatter has done to it."""
    return {skeleton_of(item) for item in split_into_items(lines_of(log)) if _is_text(item)}


def _is_text(line: str) -> bool:
    """Whether the line has words, and is no heading. Folds take those out and put them back."""
    return bool(skeleton_of(line)) and not line.startswith("#")


def _decode(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", errors="replace")
