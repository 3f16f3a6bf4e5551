"""What git says of a worktree, and which files it has. Each question is asked once a request."""

import os
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from okf_memory.codebase.path_kinds import may_hold_code
from okf_memory.disk.fingerprints import fingerprint_of
from okf_memory.git.run import (
    TRACKED_AND_UNTRACKED,
    BlobReader,
    find_git,
    git,
    git_bytes,
    split_fields,
)
from okf_memory.git.worktrees import git_folder, may_be_sparse
from okf_memory.locations import relative_path

if TYPE_CHECKING:
    from okf_memory.codebase.listing import Listing

# Past this many folders, one listing of the repository is quicker than one for each.
_MOST_FOLDERS_ASKED = 3
# A command line has a limited length.
_PATHS_PER_GIT_COMMAND = 200
# How `git ls-files -t --stage` marks a file outside a sparse checkout, and a submodule.
_SPARSE_TAG = "S"
_SUBMODULE_MODE = " 160000 "


class GitAnswers:
    """What git has said of one worktree during a request. All its bundles share this."""

    def __init__(self, root: str) -> None:
        self.blobs = BlobReader(root)
        self.by_question: dict[tuple[str, ...], list[str]] = {}
        self.listings: dict[str, Listing] = {}  # by folder; "." is the whole worktree
        self.head: str | None = None
        self.uncommitted: dict[str, dict[str, str]] = {}  # by folder, as the listings are
        self.has_listed = False  # so git works here


class GitView:
    """One worktree. Views that are given the same `answers`, by root, share what they learn."""

    def __init__(self, root: str, in_git: bool, answers: dict[str, GitAnswers] | None) -> None:
        if answers is None:
            answers = {}
        self._answers = answers.setdefault(root, GitAnswers(root))
        self.root = root
        self.blobs = self._answers.blobs
        self.known_git_fault = ""  # what `git_fault` has found, if it was asked
        self._in_worktree = in_git
        self._remotes: str | None = None

    @cached_property
    def in_git(self) -> bool:
        """Whether git can be asked. Where it is not installed, the disk is walked instead."""
        return self._in_worktree and find_git() is not None

    @property
    def head(self) -> str:
        """The commit that is checked out. Empty outside git, and before the first commit."""
        if self._answers.head is None and self.in_git:
            self._answers.head = git(self.root, "rev-parse", "-q", "--verify", "HEAD") or ""
        return self._answers.head or ""

    @cached_property
    def git_fault(self) -> str:
        """Why git cannot list the files, so that what is there or ignored is unknown. Or ""."""
        if self._in_worktree and not self._answers.has_listed:
            from okf_memory.git.faults import git_fault  # seldom needed

            self.known_git_fault = git_fault(self.root)
        return self.known_git_fault

    def _list_with_git(self, command: str, *arguments: str) -> list[str]:
        output = git_bytes(self.root, command, "-z", *arguments)
        if output is not None and command == "ls-files":
            self._answers.has_listed = True
        return split_fields(output or b"")

    @cached_property
    def index_mark(self) -> int:
        """A number that changes whenever git's index does. 0 if there is none."""
        with suppress(OSError):
            return fingerprint_of(os.stat(os.path.join(git_folder(self.root), "index")))
        return 0

    def remotes(self) -> str:
        """What `git remote -v` prints, in lower case. Git is asked once."""
        if self._remotes is None:
            self._remotes = (git(self.root, "remote", "-v") or "").lower()
        return self._remotes

    def ask_git(self, command: str, *arguments: str) -> list[str]:
        """What `git_paths` gives, or nothing outside git. Each question is asked once."""
        if not self.in_git:
            return []
        question = (command, *arguments)
        if question not in self._answers.by_question:
            self._answers.by_question[question] = self._list_with_git(command, *arguments)
        return self._answers.by_question[question]

    @cached_property
    def not_checked_out(self) -> list[str]:
        """The files that a sparse checkout leaves out, and the submodules that are empty."""
        paths: list[str] = []
        if not (self.in_git and (may_be_sparse(self.root) or self._has_submodules())):
            return paths
        for entry in self.ask_git("ls-files", "-t", "--stage"):
            status, _, path = entry.partition("\t")
            is_empty_submodule = _SUBMODULE_MODE in status and not self._is_repository(path)
            if status.startswith(_SPARSE_TAG) or is_empty_submodule:
                paths.append(path)
        return paths

    def untracked(self) -> list[str]:
        return self.ask_git("ls-files", "--others", "--exclude-standard")

    def uncommitted(self, folder: str) -> dict[str, str]:
        """The files that differ from HEAD, each with git's id for it there, or "" if it is new.

        There may be others than those in `folder`.
        """
        from okf_memory.git.blob_changes import uncommitted_paths  # seldom needed

        known = self._answers.uncommitted
        if folder not in known and ("." in known or len(known) >= _MOST_FOLDERS_ASKED):
            folder = "."
        if folder not in known and self.in_git:
            paths = uncommitted_paths(self.root, folder)
            self._answers.has_listed |= paths is not None
            known[folder] = paths or {}
        return known.get(folder, {})

    @cached_property
    def files_in_submodules(self) -> list[str]:
        if not self._has_submodules():
            return []
        settings = self.ask_git("config", "-f", ".gitmodules", "--get-regexp", r"\.path$")
        folders = tuple(setting.partition("\n")[2] + "/" for setting in settings)
        paths = self.ask_git("ls-files", "--recurse-submodules")
        return [path for path in paths if path.startswith(folders)]

    def _is_repository(self, folder: str) -> bool:
        return os.path.exists(os.path.join(self.root, folder, ".git"))

    def ignored(self, paths: list[str]) -> set[str]:
        """Those of `paths`, or of the files below them, that git ignores."""
        if not self.in_git:
            return set()
        # A listed file is not ignored, which spares a long write one git process per concept.
        for listing in self._answers.listings.values():
            paths = [path for path in paths if path not in listing]
        command = ("ls-files", "--others", "--ignored", "--exclude-standard", "--")
        ignored: set[str] = set()
        for start in range(0, len(paths), _PATHS_PER_GIT_COMMAND):
            batch = paths[start : start + _PATHS_PER_GIT_COMMAND]
            ignored.update(self._list_with_git(*command, *batch))
        return ignored

    def listing_of(self, folder: str) -> "Listing":
        """A listing that has all of `folder`. In a large repository, a small one is far quicker."""
        from okf_memory.codebase.listing import Listing  # a ref to a file needs none

        listings = self._answers.listings
        is_worth_asking = "." not in listings and len(listings) < _MOST_FOLDERS_ASKED
        if folder not in listings and folder != ".":
            if not (is_worth_asking and self.in_git and not self._has_submodules()):
                return self.listing_of(".")
            paths = self._list_with_git("ls-files", *TRACKED_AND_UNTRACKED, "--", folder)
            listings[folder] = Listing(paths)
        elif folder not in listings:
            listings[folder] = Listing(self._list_everything())
        return listings[folder]

    def _list_everything(self) -> list[str]:
        if not self.in_git:
            return self.walk(".")
        paths = self._list_with_git("ls-files", "--cached") + self.untracked()
        if self._has_submodules():
            paths += self._list_with_git("ls-files", "--recurse-submodules")
        return paths

    def _has_submodules(self) -> bool:
        return self.is_file(".gitmodules")

    def walk(self, folder: str) -> list[str]:
        """The files on disk below `folder`, without hidden folders and installed packages."""
        paths = []
        for parent, folders, names in os.walk(os.path.join(self.root, folder)):
            folders[:] = [name for name in folders if may_hold_code(name)]
            paths += [relative_path(os.path.join(parent, name), self.root) for name in names]
        return paths

    def names_in(self, folder: str) -> list[str]:
        return os.listdir(os.path.join(self.root, folder))

    def is_file(self, path: str) -> bool:
        return os.path.isfile(os.path.join(self.root, path))
