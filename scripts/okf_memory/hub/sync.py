"""Exchanging changes with the hub: fetch and check, merge under the bundle's lock, then push.

A kill at any point loses nothing. The scope moves to its new commit before that is pushed. If the
push never lands, the next sync finds the commit's parent as the base, and so sends the same again.
"""

from typing import Literal, NamedTuple

from okf_memory.disk.durable import make_folders
from okf_memory.errors import CannotRun, OkfError, Refusal
from okf_memory.format.text import first_few
from okf_memory.format.times import format_time, now
from okf_memory.hub.changes import Files, changed_paths
from okf_memory.hub.history import History, Snapshot
from okf_memory.hub.losses import keep_copies, large_loss
from okf_memory.hub.merge import Merge, conflict_copies, merge_files
from okf_memory.hub.merge_generated import is_generated
from okf_memory.hub.mirror import Mirror
from okf_memory.hub.scope_files import (
    ScopeFiles,
    is_left_out,
    read_scope,
    refuse_stray_paths,
    write_scope,
)
from okf_memory.hub.state import PRIVATE_FOLDER, HubState, save_state
from okf_memory.hub.unsent_moves import with_unsent_moves
from okf_memory.locations import okf_command
from okf_memory.store.journal import hold_write_lock
from okf_memory.store.scope_folders import user_bundle

_MOST_TRIES = 10  # each is lost only to another machine's push


class SyncReport(NamedTuple):
    """Its paths leave out the files that okf generates."""

    commit: str  # the hub's newest
    received: list[str]  # added or changed here
    removed: list[str]  # from here
    kept_in: list[str]  # the folders with the earlier text of what was changed or removed here
    sent: list[str]  # added or changed on the hub
    deleted: list[str]  # from the hub
    unsent: list[str]  # added, changed or removed only here
    conflicts: dict[str, str]  # each copy that a conflict has left, with its original
    warnings: list[str]
    failure: OkfError | None = None  # what stopped the sync after it had merged


class Session:
    """One command's dealings with the hub. Use it with the hub's lock held."""

    def __init__(
        self, state: HubState, key: str, losses: Literal["send", "undo"] | None = None
    ) -> None:
        self._losses = losses  # what the person wants done about what is lost here
        self._state = state
        self._mirror = Mirror(state.url)
        self._history = History(self._mirror, key)
        self._history.recall(state.newest)
        self._arrivals: dict[str, bool] = {}  # by path, whether a file that changed here exists
        self._kept_in: list[str] = []
        self._warnings: list[str] = []

    def fetch(self) -> Snapshot:
        """What the hub holds. Refuses one that is forged, or lacks what it once had."""
        hub = self._fetch_any_history()
        if self._mirror.common_ancestor(self._state.newest, hub.commit) == self._state.newest:
            return hub
        cause = "was rolled back, or shows your machines different histories"
        if not hub.commit:
            cause = "is empty, or its branch was deleted"
        raise Refusal(
            f"{self._mirror.name} lacks changes that this machine has seen: it {cause}. Nothing "
            "changed here. If you know why, as when a remote is lost, restored or replaced, "
            f"this keeps what both have: {okf_command('hub', 'init', 'URL', '--recover')}"
        )

    def recover(self) -> Snapshot:
        """What the hub holds, even if it lacks changes. Refuses one that is forged."""
        hub = self._fetch_any_history()
        # Where it lacks only the end of our history, we restore that for the other machines.
        is_behind = self._mirror.common_ancestor(self._state.newest, hub.commit) == hub.commit
        if is_behind and self._mirror.has(self._state.newest):
            hub = self._history.snapshot_at(self._state.newest)
            self._mirror.push(hub.commit)
        return hub

    def _fetch_any_history(self) -> Snapshot:
        hub = self._history.snapshot_at(self._mirror.fetch())
        refuse_stray_paths(hub.files)
        return hub

    def exchange(self, hub: Snapshot, *, pulls: bool = True, pushes: bool = True) -> SyncReport:
        """Merge `hub`, which has just been fetched, and push the result."""
        merged = self._merge(hub, pulls=pulls, pushes=pushes)
        try:
            for _ in range(_MOST_TRIES):
                if merged.commit == hub.commit:
                    return self._finish(hub, hub, merged.files)
                if self._try_to_push(merged, hub):
                    return self._finish(hub, merged, merged.files)
                hub = self.fetch()
                merged = self._merge(hub, pulls=pulls, pushes=pushes)
            raise CannotRun("Other machines kept pushing first. Your notes are safe; try again.")
        except OkfError as error:
            return self._report(hub, hub, merged.files)._replace(failure=error)

    def _merge(self, hub: Snapshot, *, pulls: bool, pushes: bool) -> Snapshot:
        """Bring the hub's changes into the scope. Returns its files, and the commit to push."""
        folder = user_bundle()
        make_folders(folder, mode=PRIVATE_FOLDER)
        with hold_write_lock(folder):
            scope = read_scope(folder)
            base = hub
            base_commit = self._mirror.common_ancestor(scope.position, hub.commit)
            if base_commit != hub.commit:
                base = self._history.snapshot_at(base_commit)
            # A file that something like a link has replaced here is not taken for deleted.
            unseen = {path: base.files[path] for path in base.files if is_left_out(scope, path)}
            ours = {**unseen, **scope.files}
            if not pulls and base.files != hub.files:
                sync = okf_command("hub", "sync")
                raise Refusal(f"The hub has changes that are not here yet. Run: {sync}")
            # Saved before the scope changes, so that no remote can take back what has arrived.
            self._save(self._state._replace(newest=hub.commit))

            if not self._losses:
                _refuse_large_loss(ours, base, self._history)
            if self._losses == "undo" or not base.commit:
                files, notices = self._merge_as_newcomer(folder, base, ours, hub)
            else:
                files, notices = merge_files(folder, base.files, ours, hub.files, outdated=set())
            incoming = changed_paths(ours, files)
            _refuse_if_in_the_way(scope, incoming)
            merged = Snapshot(hub.commit, files)
            # Even an empty scope gets a first commit, which claims the remote for this key.
            if pushes and (files != hub.files or not hub.commit):
                merged = self._history.add(hub, files)
            if replaced := {path: ours[path] for path in _notes_among(incoming) if path in ours}:
                self._kept_in.append(keep_copies(replaced))
            seen = {path: files[path] for path in files if path not in unseen}
            write_scope(scope, seen, merged.commit)
        own_texts = set(ours.values())  # A conflict's copy is one, and has not arrived.
        for path in incoming:
            if path in hub.files or files.get(path) not in own_texts:
                self._arrivals[path] = path in files
        self._warnings += notices
        for path, reason in sorted(scope.left_out.items()):
            self._warnings.append(f"{path} {reason}, so it is not synced.")
        return merged

    def _merge_as_newcomer(self, folder: str, base: Snapshot, ours: Files, hub: Snapshot) -> Merge:
        """Merge so that the hub loses no text, whatever is gone or changed here since `base`."""
        outdated = self._history.once_held(ours, hub.commit)
        # An old version under its old name is no move.
        set_back = outdated.intersection(changed_paths(base.files, ours))
        current = {path: ours[path] for path in ours if path not in set_back}
        theirs, warnings = with_unsent_moves(hub.files, current, base.files)
        files, notices = merge_files(folder, {}, ours, theirs, outdated)
        return Merge(files, warnings + notices)

    def _try_to_push(self, merged: Snapshot, hub: Snapshot) -> bool:
        """False if another machine has pushed since `hub` was fetched."""
        try:
            self._mirror.push(merged.commit)
        except CannotRun:
            tip = self._mirror.remote_tip()
            if tip == hub.commit:
                raise
            return tip == merged.commit  # when only the answer was lost
        return True

    def _save(self, state: HubState) -> None:
        if state != self._state:
            save_state(state)
            self._state = state

    def _finish(self, fetched: Snapshot, newest: Snapshot, files_here: Files) -> SyncReport:
        state = self._state._replace(newest=newest.commit)
        if files_here == newest.files:
            state = state._replace(synced_at=format_time(now()))
        self._save(state)
        self._history.remember(newest)
        return self._report(fetched, newest, files_here)

    def _report(self, fetched: Snapshot, newest: Snapshot, files_here: Files) -> SyncReport:
        pushed = _notes_among(changed_paths(fetched.files, newest.files))
        arrivals = _notes_among(sorted(self._arrivals))
        return SyncReport(
            commit=newest.commit,
            received=[path for path in arrivals if self._arrivals[path]],
            removed=[path for path in arrivals if not self._arrivals[path]],
            kept_in=self._kept_in,
            sent=[path for path in pushed if path in newest.files],
            deleted=[path for path in pushed if path not in newest.files],
            unsent=_notes_among(changed_paths(newest.files, files_here)),
            conflicts=conflict_copies(files_here),
            warnings=list(dict.fromkeys(self._warnings)),
        )


def _refuse_large_loss(ours: Files, base: Snapshot, history: History) -> None:
    """Only the person can tell a tidying from an accident."""
    if lost := large_loss(ours, base, history):
        raise Refusal(
            f"Nothing was synced, as {len(lost)} file(s) here are gone, cut or back at "
            f"an old version: {first_few(lost, 5)}\n"
            f"To do that everywhere: {okf_command('hub', 'sync', '--send-losses')}\n"
            f"To get them back: {okf_command('hub', 'sync', '--bring-back')}"
        )


def _refuse_if_in_the_way(scope: ScopeFiles, incoming: list[str]) -> None:
    for path in incoming:
        if is_left_out(scope, path):
            raise Refusal(
                f"The hub has a change to {path}, but a link or a very large file is in its way "
                f"in {scope.folder}. Nothing changed here. Move that away, and sync again."
            )


def _notes_among(paths: list[str]) -> list[str]:
    return [path for path in paths if not is_generated(path)]
