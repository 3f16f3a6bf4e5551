"""The files that commits changed, under the names that they have today."""

import posixpath
import re
from collections import defaultdict
from functools import cache

from okf_memory.codebase.path_kinds import is_product_source, is_source
from okf_memory.git.commits import Commit, FileChange, read_file_changes

_RECENT_COMMITS = 3_000
# Lockfiles, snapshots, changelogs and the like change along with anything.
_BOOKKEEPING = re.compile(
    r"\.(lock|lockb|lockfile|sum|snap|resolved)$|[-.](lock|shrinkwrap)\.(json|ya?ml|hcl)$"
    r"|(^|/)((?i:change(log|s)|history|news|release.?notes|authors|contributors)"
    r"(\.(md|rst|txt|adoc))?$|\.gitignore$|\.changeset/|changelog\.d/)"
)


def is_bookkeeping(path: str) -> bool:
    return bool(_BOOKKEEPING.search(path))


class ChangedFiles:
    """Listing a commit's files is slow, so only recent commits and chosen older ones are read."""

    def __init__(self, root: str, commits: list[Commit], present: set[str]) -> None:
        self._root = root
        self._present = present
        self._namesakes = defaultdict(list)
        for path in present:
            self._namesakes[posixpath.basename(path)].append(path)
        self._later_names: dict[str, str] = {}  # "" for a file that was deleted
        self.paths: dict[str, list[str]] = {}  # by commit; those that still exist, source first
        self.sizes: dict[str, int] = {}  # by commit; how many files it changed, gone or not
        self.added_by: dict[str, Commit] = {}  # by path

        self.recent = [commit for commit in commits if len(commit.parents) < 2][:_RECENT_COMMITS]
        changes = read_file_changes(root, self.recent)
        self.are_known = changes is not None
        if changes:
            for commit in self.recent:
                self._record(commit, changes.get(commit.id, []))
                self._follow_renames(changes.get(commit.id, []))

    def add(self, commits: list[Commit]) -> None:
        """Read these commits too."""
        unread = [commit for commit in commits if commit.id not in self.paths]
        changes = read_file_changes(self._root, unread) or {}
        for commit in unread:
            self._record(commit, changes.get(commit.id, []))

    def _record(self, commit: Commit, changes: list[FileChange]) -> None:
        changes = [change for change in changes if not is_bookkeeping(change.path)]
        paths = set()
        for change in changes:
            path = self._name_today(change.path)
            if path in self._present and change.status != "D":
                paths.add(path)
                if change.status == "A":
                    self.added_by.setdefault(path, commit)
        self.paths[commit.id] = sorted(paths, key=_source_first)
        self.sizes[commit.id] = len(changes)

    def _follow_renames(self, changes: list[FileChange]) -> None:
        earlier_names = {}
        for change in changes:
            if change.status == "R":
                earlier_names[change.old_path] = self._name_today(change.path)
            elif change.status == "D" and change.path not in self._present:
                earlier_names[change.path] = self._moved_to(change.path, changes)
        self._later_names.update(earlier_names)

    def _moved_to(self, path: str, changes: list[FileChange]) -> str:
        """Where a deleted file went, if the commit added just one of that name. Otherwise ""."""
        ending = "/" + posixpath.basename(path)
        if ending[1:] not in self._namesakes:
            return ""
        added = [each.path for each in changes[:200] if each.status == "A"]
        moved = [new_path for new_path in added if f"/{new_path}".endswith(ending)]
        if len(moved) != 1:
            return ""
        return self._name_today(moved[0])

    def _name_today(self, path: str) -> str:
        if path in self._later_names:
            return self._later_names[path]
        namesakes = self._namesakes.get(posixpath.basename(path), [])
        if len(namesakes) == 1 and f"/{namesakes[0]}".endswith(f"/{path}"):
            return namesakes[0]  # its folder moved down, in a commit that was not read
        return path


@cache
def _source_first(path: str) -> tuple[bool, bool, str]:
    return not is_product_source(path), not is_source(path), path
