"""The worktrees and submodules that are watched around a shell command, and what became of them.

Every path here is a real path.
"""

import os
from typing import TYPE_CHECKING

from okf_memory.codebase.code_tree import CodeTree
from okf_memory.format.concept import is_markdown
from okf_memory.git.run import git, git_paths
from okf_memory.git.worktrees import git_folder, is_linked_worktree, worktree_root
from okf_memory.hooks.rule_finder import RuleFinder
from okf_memory.hooks.shell_changed_files import (
    WorktreeState,
    files_changed,
    held_places,
    observe_worktree,
)
from okf_memory.hooks.shell_scope import Scope, scope_of
from okf_memory.locations import is_inside
from okf_memory.shell.reading import Reach
from okf_memory.store.discovery import repository_bundles

if TYPE_CHECKING:
    from okf_memory.hooks.own_work import Work


class Changes:
    """What a command did in the watched worktrees."""

    def __init__(self, finder: RuleFinder, reach: Reach, bundles: list[str]) -> None:
        # The files that it changed by its own doing, each with the commit from before.
        self.own: dict[str, str] = {}
        self.work: dict[str, Work] = {}  # what the agent wrote, which a reset's files are not
        self.stashed: set[str] = set()  # the files that had changes when it made a stash
        self._moved_roots: list[str] = []  # the worktrees in which git may have changed others
        self._finder = finder
        self._reach = reach
        self._bundles = bundles

    def add_worktree(
        self, root: str, before: WorktreeState, scope: Scope, is_submodule: bool
    ) -> None:
        is_gone = not os.path.isdir(root) or (bool(before.head) and worktree_root(root) != root)
        if is_gone and is_submodule:
            self._add_lost_submodule(root)
        elif is_gone and not is_inside(os.path.realpath(self._finder.cwd), root):
            self._moved_roots.append(root)  # a spare clone or worktree
        else:
            self._compare(root, before, scope)

    def add_new_worktree(self, root: str) -> None:
        """Compare a worktree that the command added with the commit at which it began."""
        is_checked_out = os.path.exists(os.path.join(git_folder(root), "index"))
        if is_checked_out:
            heads = git(root, "reflog", "--format=%H") or _tree_of(self._finder, root).head
            _, _, first_head = heads.rpartition("\n")
            self._compare(root, WorktreeState(first_head, {}, [], [], []), Scope())

    def are_explained_by_git(self, path: str) -> bool:
        if path in self.own or path in self.stashed:
            return False
        return any(is_inside(path, root) for root in self._moved_roots)

    def _compare(self, root: str, before: WorktreeState, scope: Scope) -> None:
        after = _observe(self._finder, root, self._reach, self._bundles, scope.after, [])
        if after != before:
            self._add_files(root, before, after, scope)
        if self._reach.moves or after.head != before.head:
            self._moved_roots.append(root)
        if set(after.stashes) - set(before.stashes):
            self.stashed.update(_joined(root, path) for path in before.hashes)

    def _add_files(
        self, root: str, before: WorktreeState, after: WorktreeState, scope: Scope
    ) -> None:
        from okf_memory.hooks.own_work import own_commits, work_in  # most commands change nothing

        tree = _tree_of(self._finder, root)
        commits = own_commits(tree, self._reach, before, after)
        committed: dict[str, str] = {}
        for commit in commits:
            committed |= dict.fromkeys(commit.paths, commit.id)
        changed = set()
        for path in files_changed(tree, self._reach, before, after, committed):
            if path in before.hashes or scope.may_have_changed(root, path):
                changed.add(path)
                self.own[_joined(root, path)] = before.head or ""
        for path, work in work_in(tree, changed, commits, before, after).items():
            self.work[_joined(root, path)] = work

    def _add_lost_submodule(self, root: str) -> None:
        """Git can no longer list its files, so its folder and its held places stand for them."""
        if self._reach.moves:
            self._moved_roots.append(root)
            return
        self.own[root] = ""
        for refs in self._finder.refs_in(root):
            for place in held_places(refs.held):
                path = _joined(refs.bundle.root, place)
                if is_inside(path, root):
                    self.own[path] = ""


def worktrees_around(finder: RuleFinder, folders: set[str]) -> set[str]:
    """The roots of those of `folders` that a bundle bears on, and the roots of those bundles."""
    roots = set()
    for folder in map(os.path.realpath, folders):
        for refs in finder.refs_in(folder):
            may_matter = refs.bundle.scope == "project" or refs.binding
            if may_matter and is_inside(folder, refs.bundle.root):
                roots.add(worktree_root(folder) or refs.bundle.root)
                roots.add(refs.bundle.root)
    # A monorepo may have no bundles but its packages'.
    own_root = worktree_root(os.path.realpath(finder.cwd))
    if own_root is None or own_root in roots:
        return roots
    if repository_bundles(own_root) or finder.carried.source_for(own_root):
        roots.add(own_root)
    return roots


def linked_worktrees_around(folders: list[str]) -> set[str]:
    """The roots of those of `folders` that are there, in a worktree made by `git worktree add`."""
    roots = {worktree_root(folder) for folder in folders if os.path.isdir(folder)}
    return {root for root in roots if root and is_linked_worktree(root)}


def governed_submodules(finder: RuleFinder, root: str) -> list[str]:
    """The submodules, at any depth, that a hold or a constraint reaches into."""
    if not os.path.isfile(os.path.join(root, ".gitmodules")):
        return []
    found = []
    for entry in git_paths(root, "config", "--file", ".gitmodules", "--get-regexp", r"\.path$"):
        _, _, path = entry.partition("\n")
        folder = os.path.realpath(os.path.join(root, path))
        if folder == root or not is_inside(folder, root) or worktree_root(folder) != folder:
            continue
        if any(refs.reach_into(folder, refs.binding) for refs in finder.refs_in(folder)):
            found.append(folder)
        found += governed_submodules(finder, folder)
    return found


def observe_before(finder: RuleFinder, root: str, reach: Reach) -> tuple[WorktreeState, Scope]:
    """The state of a worktree before a command, and how much of it is looked at."""
    tree = _tree_of(finder, root)
    scope = scope_of(finder, tree, reach)
    differing: list[str] = []
    if scope.before != scope.after:
        from okf_memory.hooks.shell_survey import survey_of  # only for a large repository

        inodes, differing = survey_of(tree, scope.after)
        scope = scope._replace(inodes=inodes)
    return _observe(finder, root, reach, [], scope.before, differing), scope


def _observe(
    finder: RuleFinder,
    root: str,
    reach: Reach,
    bundles: list[str],
    within: list[str],
    also: list[str],
) -> WorktreeState:
    """The state of every file that a concept is bound to, and of the bundles' Markdown.

    That includes `bundles`, which may have been removed.
    """
    tree = _tree_of(finder, root)
    own_refs = [refs for refs in finder.refs_in(root) if refs.bundle.root == root]
    places = []
    for refs in own_refs:
        places += held_places(refs.held)
        # Outside git the tree is walked, which leaves hidden folders out.
        if not tree.in_git and refs.bundle.scope == "project":
            places.append(refs.bundle.folder)

    def is_watched(path: str) -> bool:
        real_path = _joined(root, path)
        if finder.governing_real_path(real_path).concepts:
            return True
        if any(ref.matches(path) for refs in own_refs for ref in refs.checked):
            return True
        near = [refs.bundle.path for refs in finder.refs_in(os.path.dirname(real_path))]
        return is_markdown(path) and any(is_inside(real_path, each) for each in bundles + near)

    held = [ref for refs in own_refs for ref in refs.held]
    return observe_worktree(tree, is_watched, places, held, reach, within, also)


def _tree_of(finder: RuleFinder, root: str) -> CodeTree:
    """The worktree's files. Their hashes are remembered in a bundle's cache, if it has one."""
    for refs in finder.refs_in(root):
        if refs.bundle.root == root:
            return refs.bundle.code
    return CodeTree(root, worktree_root(root) == root, "", _NoMemo())


class _NoMemo:
    def get(self, key: str) -> None:
        return None

    def put(self, key: str, value: object) -> None:
        pass


def _joined(root: str, path: str) -> str:
    return os.path.join(root, os.path.normpath(path))
