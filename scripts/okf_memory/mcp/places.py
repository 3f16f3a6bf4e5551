"""Where a tool call reads and writes: where the server started, or in its caller's worktree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from okf_memory.clients.server_mark import redirected_server_mark
from okf_memory.disk.files import replace_file
from okf_memory.errors import Refusal
from okf_memory.git.sibling_worktrees import enclosing_worktree, is_registered, linked_server_mark
from okf_memory.git.worktrees import common_folder, is_linked_worktree, worktree_root
from okf_memory.locations import is_inside, is_same_folder


class Place(NamedTuple):
    root: str  # of the worktree. No call reaches a project's bundle outside it.
    start: str  # the folder to work from
    bundle: str | None  # if `okf mcp` was given one

    def bundle_named(self, named: str) -> str | None:
        """The bundle that a call's `bundle` argument means, which may be empty."""
        if "\0" in named:
            raise Refusal("The bundle's path holds a NUL character. Leave it out.")
        bundle = self.bundle
        if named:
            bundle = os.path.realpath(os.path.join(self.root, named))
            from_start = os.path.realpath(os.path.join(self.start, named))
            is_usable = os.path.isdir(bundle) and is_inside(bundle, self.root)
            if not is_usable and os.path.isdir(from_start):
                bundle = from_start
        if bundle and not is_inside(bundle, self.root):
            raise Refusal(f"The bundle '{named}' is outside this workspace. Name one inside it.")
        return bundle

    def refuse_if_not(self, granted_folder: str) -> None:
        """Refuse a call that a hook has allowed for the bundle of another place."""
        if self.bundle or not is_same_folder(self.start, granted_folder):
            raise Refusal(
                f"This write was allowed for {granted_folder}, but the server works on "
                f"{self.bundle or self.start}, so nothing was written. "
                "Ask the user to restart the okf server."
            )


class Places:
    """The server's own place, and the same in the other worktrees of its repository."""

    def __init__(self, named_bundle: str | None, launch_folder: str) -> None:
        self.own = own_place(named_bundle, launch_folder)
        self._launch_folder = launch_folder
        if named_bundle:
            _leave_mark(redirected_server_mark(launch_folder))
        else:
            with suppress(OSError):
                os.remove(redirected_server_mark(launch_folder))
        # A server that was pointed away from its launch folder stays there, wherever its caller is.
        self._common = None
        if worktree_root(launch_folder) == self.own.root:
            self._common = common_folder(self.own.root)
            if is_linked_worktree(self.own.root):
                _leave_mark(linked_server_mark(self._common))

    @contextmanager
    def entering(self, caller_folder: str) -> Iterator[Place]:
        """The place for one call. Within the block, paths are shown as its caller sees them."""
        place = self._place_of(caller_folder)
        if place is self.own:
            yield place
            return
        os.chdir(place.start)
        try:
            yield place
        finally:
            # Windows cannot remove a worktree while a process is in it.
            with suppress(OSError):
                os.chdir(self._launch_folder)

    def _place_of(self, caller_folder: str) -> Place:
        if self._common is None:
            return self.own
        folder = caller_folder or self._launch_folder
        if not os.path.isdir(folder):
            raise Refusal(
                f"Your working folder, {folder}, has been removed, so nothing was read or "
                "written. Leave it for a folder that exists, and call again."
            )
        if not caller_folder:
            return self.own
        folder = os.path.realpath(folder)
        root = enclosing_worktree(folder, self._common)
        if root == self.own.root:
            return self.own
        if root is None or not is_registered(root, self._common):
            raise Refusal(
                f"Your working folder, {folder}, is in no worktree of this repository. "
                "Call from one that `git worktree list` shows."
            )
        start = os.path.realpath(os.path.join(root, os.path.relpath(self.own.start, self.own.root)))
        # On that branch the folder may be missing, or be a submodule or a link to elsewhere.
        if not os.path.isdir(start) or worktree_root(start) != root:
            start = root
        bundle = None
        if self.own.bundle:
            same_path = os.path.join(root, os.path.relpath(self.own.bundle, self.own.root))
            bundle = os.path.realpath(same_path)
        return Place(root, start, bundle)


def _leave_mark(file: str) -> None:
    with suppress(OSError):
        os.makedirs(os.path.dirname(file), exist_ok=True)
        replace_file(file, b"")


def own_place(named_bundle: str | None, launch_folder: str) -> Place:
    if not named_bundle:
        return Place(worktree_root(launch_folder) or launch_folder, launch_folder, None)
    path = os.path.realpath(named_bundle)
    root = worktree_root(path)
    if path == root:
        # A repository was named, so its bundle is to be found, or made, inside it.
        return Place(root, path, None)
    start = os.path.dirname(path)
    return Place(root or start, start, path)
