"""The submodules that a change adds, moves to another commit or address, or removes."""

import os
from functools import cached_property

from okf_memory.format.refs import Ref
from okf_memory.git.run import git_bytes, git_paths, split_fields

SUBMODULE_MODE = "160000"


class ChangedSubmodule:
    """A submodule, with its commit at each end of the change where it exists."""

    def __init__(self, root: str, path: str, commits: list[str]) -> None:
        self._root = root
        self._path = path
        self._commits = commits

    def may_change(self, ref: Ref) -> bool:
        """Whether a file inside it that `ref` matches has changed, or git cannot rule that out."""
        if not ref.may_match_in(self._path):
            return False
        if self._changed_entries is None:
            return True
        for entry in self._changed_entries:
            details, name = entry.split("\t", 1)
            path = f"{self._path}/{name}"
            if ref.matches(path) or (details.startswith(SUBMODULE_MODE) and ref.may_match_in(path)):
                return True
        return False

    @cached_property
    def _changed_entries(self) -> set[str] | None:
        """The lines of `git ls-tree` that only one commit has. None if a commit is not here."""
        folder = os.path.join(self._root, self._path)
        entries: set[str] = set()
        for commit in self._commits:
            # Without --git-dir, git would answer for the repository around an empty folder.
            listing = git_bytes(folder, "--git-dir=.git", "ls-tree", "-z", "-r", commit)
            if listing is None:
                return None
            entries ^= set(split_fields(listing))
        return entries


def readdressed_submodules(root: str, before: str, after: str) -> set[str]:
    """The paths of the submodules to which `.gitmodules` gives another URL in `after`."""
    old_urls = _read_urls(root, before)
    new_urls = _read_urls(root, after)
    return {path for path, url in old_urls.items() if new_urls.get(path) != url}


def _read_urls(root: str, revision: str) -> dict[str, str]:
    """Each submodule's URL, by its path."""
    settings = {}
    for setting in git_paths(root, "config", "--blob", f"{revision}:.gitmodules", "--list"):
        key, _, value = setting.partition("\n")
        settings[key] = value
    urls = {}
    for key, value in settings.items():
        section, _, name = key.rpartition(".")  # such as "submodule.lib" and "path"
        if name == "path":
            urls[value] = settings.get(f"{section}.url", "")
    return urls
