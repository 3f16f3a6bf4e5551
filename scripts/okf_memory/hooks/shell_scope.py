"""How much of a worktree is looked at around a shell command.

`git status` takes the status of every file, which in a large repository is most of a hook's time.
So there it is asked only about the folders that rules and concepts can reach, and before the
command only about those where a change would raise an alarm.
"""

import os
import posixpath
import re
import time
from contextlib import suppress
from typing import NamedTuple

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.disk.fingerprints import has_coarse_clock
from okf_memory.format.concept import BUNDLE_NAMES
from okf_memory.format.refs import Ref, folders_above
from okf_memory.git.run import git_bytes
from okf_memory.git.worktrees import git_folder
from okf_memory.hooks.rule_finder import RuleFinder
from okf_memory.hooks.shell_places import EVERYWHERE, few_places, lies_in
from okf_memory.shell.reading import Reach
from okf_memory.store.discovery import far_rules_folder, known_bundles

# An index of this size lists some 10,000 files.
LARGE_INDEX_BYTES = 1_000_000
_PLAIN_TEXT = r"(?a)\.?\w[\w./-]*"
_COARSE_TICK_NS = 2 * 10**9


class Scope(NamedTuple):
    before: list[str] = EVERYWHERE  # the places looked at before the command, and after it
    after: list[str] = EVERYWHERE  # those looked at after it
    start_ns: int = 0
    inodes: dict[str, int] = {}  # of the folders there were before it  # noqa: RUF012

    def may_have_changed(self, root: str, path: str) -> bool:
        """Whether a file that was not seen to differ before the command may be its doing."""
        if lies_in(path, self.before) or not os.path.lexists(os.path.join(root, path)):
            return True
        if self._is_recent(os.lstat(os.path.join(root, path))):
            return True
        # Moving a folder changes the times of none of its files.
        for folder in folders_above(path):
            status = os.stat(os.path.join(root, folder))
            if status.st_ino != self.inodes.get(folder):
                parent = os.path.dirname(os.path.join(root, folder))
                return self._is_recent(os.stat(parent))
        return False

    def _is_recent(self, status: os.stat_result) -> bool:
        latest_ns = max(status.st_mtime_ns, status.st_ctime_ns)
        if has_coarse_clock(status):
            latest_ns += _COARSE_TICK_NS
        return latest_ns >= self.start_ns


def scope_of(finder: RuleFinder, tree: CodeTree, reach: Reach) -> Scope:
    """What to look at around a command in the worktree of `tree`."""
    # What git's own commands did is told from the whole state before them.
    if reach.moves or reach.stages or not _is_large(tree):
        return Scope()
    in_reach = finder.refs_in(tree.root)
    has_rules_from_elsewhere = any(refs.bundle.root != tree.root for refs in in_reach)
    if has_rules_from_elsewhere or finder.carried.source_for(tree.root):
        return Scope()
    if os.path.isdir(far_rules_folder(tree.root)):
        return Scope()
    guarded = {*BUNDLE_NAMES, *_packages_with_bundles(finder, tree)}
    bound: set[str] = set()
    for refs in in_reach:
        guarded.update(map(_place_of, refs.held + refs.checked))
        bound.update(map(_place_of, refs.all))
    return Scope(few_places(guarded), few_places(guarded | bound), time.time_ns())


def _is_large(tree: CodeTree) -> bool:
    with suppress(OSError):
        return os.path.getsize(os.path.join(git_folder(tree.root), "index")) >= LARGE_INDEX_BYTES
    return False


def _packages_with_bundles(finder: RuleFinder, tree: CodeTree) -> set[str]:
    """The folders that have a bundle, be it a sample, or for one at the root its own folder."""
    mark, folders = tree.memo.get("bundle folders") or (None, [])
    if mark != tree.index_mark:
        listing = os.fsdecode(git_bytes(tree.root, "ls-files", "-z") or b"")
        names = "|".join(map(re.escape, BUNDLE_NAMES))
        ends = [match.end() for match in re.finditer(rf"/(?:{names})(?=[/\0])", listing)]
        folders = sorted({listing[listing.rfind("\0", 0, end) + 1 : end] for end in ends})
        tree.memo.put("bundle folders", [tree.index_mark, folders])
    listed, _ = known_bundles(tree.root)
    opened = [each.folder for each in finder.opened() if each.root == tree.root]
    inside = [each for each in folders + listed + opened if not each.startswith("..")]
    return {posixpath.dirname(folder) or folder for folder in inside}


def _place_of(ref: Ref) -> str:
    """A place that has all of the ref's matches, in a spelling that git cannot miss."""
    parts = []
    for part in (ref.area or ref.fixed_folder).split("/"):
        if part == ".." or not (part.isascii() and part.isprintable()):
            break
        parts.append(part)
    if parts and parts != ["."]:
        return "/".join(parts)
    from okf_memory.codebase.ref_selection import literal_pieces  # most refs name a folder

    if texts := re.findall(_PLAIN_TEXT, " ".join(literal_pieces(ref))):
        return f"*{max(texts, key=len)}*"
    return "."
