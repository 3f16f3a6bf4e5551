"""Which concepts bear on what an agent is likely to do: its branch's changes, and its folder."""

import os
from contextlib import suppress

from okf_memory.disk.files import read_any_text
from okf_memory.errors import CannotRun
from okf_memory.format.concept import Concept
from okf_memory.format.refs import any_ref_matches, parse_refs, quick_test_for
from okf_memory.git.worktrees import git_folder
from okf_memory.governance.default_base import default_base
from okf_memory.locations import is_inside, relative_path
from okf_memory.store.bundle import Bundle
from okf_memory.store.settings import bundle_settings

_MOST_PATHS = 100
# An index of about 20,000 files. Past that, looking for uncommitted changes keeps people waiting.
_LARGEST_INDEX_BYTES = 2_000_000


class WorkInHand:
    def __init__(self, project: Bundle, start: str) -> None:
        changed = _changed_paths(project)
        self._changed_code = [path for path in changed if not path.startswith(f"{project.folder}/")]
        del self._changed_code[_MOST_PATHS:]
        self._may_match = quick_test_for(self._changed_code)
        self._folder = "."
        if is_inside(start, project.root):
            self._folder = relative_path(start, project.root)

    def closeness_of(self, concept: Concept) -> int:
        """2 if its code has changed, 1 if its code is in the folder, or 0."""
        refs = concept.refs
        if self._may_match(refs) and any_ref_matches(refs, self._changed_code):
            return 2
        if self._folder != ".":
            for ref in parse_refs(refs).values():
                if ref.matches(self._folder) or ref.may_match_in(self._folder):
                    return 1
        return 0


def _changed_paths(project: Bundle) -> list[str]:
    """The uncommitted changes, and then those that the branch has committed."""
    if not project.code.in_git:
        return []
    paths: list[str] = []
    with suppress(OSError):
        if os.path.getsize(os.path.join(git_folder(project.root), "index")) < _LARGEST_INDEX_BYTES:
            paths += project.code.uncommitted(".")
    # The default branch has no work of its own, and learning that from git takes several calls.
    head = read_any_text(os.path.join(git_folder(project.root), "HEAD"))
    if head.strip().removeprefix("ref: refs/heads/") in ("main", "master"):
        return paths
    with suppress(CannotRun):
        base = default_base(project.root, bundle_settings(project.path).get("default_branch", ""))
        paths += project.code.ask_git("diff", "--name-only", "--no-renames", f"{base}...HEAD", "--")
    return list(dict.fromkeys(paths))
