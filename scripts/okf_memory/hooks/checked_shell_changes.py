"""The checks on the files that a shell command has changed. Every path here is a real path."""

import os
from contextlib import closing

from okf_memory.checks.engine import ChangedFile
from okf_memory.checks.rules import NotRun
from okf_memory.clients.decision import Decision
from okf_memory.git.run import BlobReader, git
from okf_memory.git.worktrees import worktree_root
from okf_memory.hooks.check_notes import CheckNotes
from okf_memory.hooks.checked_edits import report_afterwards
from okf_memory.hooks.checked_files import judge_step, may_differ, read_state, rules_over, state_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.hooks.rule_finder import RuleFinder
from okf_memory.hooks.shell_changed_files import WorktreeState
from okf_memory.hooks.shell_watch import Before
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.shell.reading import Reach

_REFLOG_DEPTH = "50"


def keep_uncommitted_texts(finder: RuleFinder, before: Before, conversation: Conversation) -> None:
    """Copy the checked files whose text git could not give back after the command."""
    notes = CheckNotes(conversation)
    for root, (state, _) in before.worktrees.items():
        for name, digest in state.hashes.items():
            path = os.path.join(root, os.path.normpath(name))
            if not digest or notes.has_copy(path, digest):
                continue
            if finder.governing_real_path(path).has_checks:
                notes.keep_copy(path, digest, read_state(path))


def check_changed_files(
    files: list[GovernedFile], kept: Before, allowed_marks: list[str], conversation: Conversation
) -> Decision:
    """Tell of what the command added to `files`, but not of marks for the `allowed_marks`."""
    notes = CheckNotes(conversation)
    before = Before(*kept)
    states = {root: WorktreeState(*state) for root, (state, _) in before.worktrees.items()}
    by_root: dict[str, list[str]] = {}
    for file in files:
        by_root.setdefault(_root_of(file.path, list(states)), []).append(file.path)
    changes: list[ChangedFile] = []
    unknown: list[str] = []
    for root, paths in by_root.items():
        state = states.get(root)
        if state is None:  # the command made the worktree
            base = _last_commit_brought(root, None)
            state = WorktreeState(base, {}, [], [], [])
        elif Reach(*before.reach).moves:
            state = state._replace(head=_last_commit_brought(root, state.head))
        changes += _changes_in(root, paths, state, notes, unknown)

    rules = rules_over(files)
    verdict = judge_step(rules, changes, notes)
    for change in changes:
        notes.note_first_text(change.path, change.before)
    why = f"the file's earlier text is not known; run {okf_command('guard')}"
    for root, rules_there in rules.items():
        for name in (relative_path(path, root) for path in unknown):
            verdict.not_run.extend(NotRun(r, name, why) for r in rules_there if r.governs(name))
    marks = [mark for mark in verdict.marks if mark.rule.address not in allowed_marks]
    return report_afterwards(verdict._replace(marks=marks), notes)


def _root_of(path: str, roots: list[str]) -> str:
    folder = os.path.dirname(path)
    watched = [root for root in roots if is_inside(path, root)]
    return max([*watched, worktree_root(folder) or ""], key=len)


def _changes_in(
    root: str, paths: list[str], state: WorktreeState, notes: CheckNotes, unknown: list[str]
) -> list[ChangedFile]:
    """The changes to the files of one worktree. Those that lack a copy are added to `unknown`."""
    changes = []
    with closing(BlobReader(root)) as blobs:
        for path in paths:
            name = relative_path(path, root)
            committed = None
            if state.head:
                committed = state_of(blobs.read(f"{state.head}:{name}"))
            now = read_state(path)
            digest = state.hashes.get(name)
            if not may_differ(committed, now):  # git has put it back, with any old offence
                notes.note_first_text(path, now)
            elif name not in state.hashes:
                changes.append(ChangedFile(path, committed, now))
            elif digest is None:
                changes.append(ChangedFile(path, None, now))
            elif notes.has_copy(path, digest):
                changes.append(ChangedFile(path, notes.copy_of(path, digest), now))
            else:
                unknown.append(path)
    return changes


def _last_commit_brought(root: str, earlier_head: str | None) -> str | None:
    """Where the command's last checkout, pull or merge left HEAD, before any commit of its own."""
    reflog = git(root, "reflog", "-n", _REFLOG_DEPTH, "--format=%H %gs") or ""
    for entry in reflog.splitlines():
        commit, _, action = entry.partition(" ")
        is_own = action.startswith("commit") and not action.startswith("commit (merge")
        if commit == earlier_head or not is_own:
            return commit
    return earlier_head
