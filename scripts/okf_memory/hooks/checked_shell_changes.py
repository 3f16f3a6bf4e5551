"""The checks on the files that a shell command has changed. Every path here is a real path."""

import os
from contextlib import closing
from itertools import chain

from okf_memory.checks.engine import ChangedFile, check_change
from okf_memory.checks.rules import NotRun
from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.git.run import BlobReader
from okf_memory.hooks.check_notes import CheckNotes
from okf_memory.hooks.checked_edits import report_afterwards
from okf_memory.hooks.checked_files import (
    judge_step,
    may_differ,
    own_changes,
    read_state,
    rules_over,
    run_checks,
    split_by_likeness,
    state_of,
)
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.hooks.own_steps import Stretch, as_conflict, joined
from okf_memory.hooks.own_work import BEFORE_COMMAND, ON_DISK, PARENTS, Work
from okf_memory.hooks.rule_finder import RuleFinder
from okf_memory.hooks.shell_watch import Before, changes_since
from okf_memory.locations import okf_command, relative_path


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
    files: list[GovernedFile],
    work: dict[str, Work],
    allowed_marks: list[str],
    conversation: Conversation,
) -> Decision:
    """Tell of what the command added to `files`, but not of marks for the `allowed_marks`."""
    notes = CheckNotes(conversation)
    steps = _steps_in(files, work, notes)
    rules = rules_over(files)
    verdict = judge_step(rules, [step for step in steps if may_differ(*step[1:])], notes)
    for step in steps:
        notes.steps.note_step(*step)
    why = f"the file's earlier text is not known; run {okf_command('guard')}"
    unknown = {file.path for file in files} - {step.path for step in steps}
    for root, rules_there in rules.items():
        for name in (relative_path(path, root) for path in sorted(unknown)):
            verdict.not_run.extend(NotRun(r, name, why) for r in rules_there if r.governs(name))
    marks = [mark for mark in verdict.marks if mark.rule.address not in allowed_marks]
    return report_afterwards(verdict._replace(marks=marks), notes, by_command=True)


def check_late_changes(finder: RuleFinder, before: Before, conversation: Conversation) -> Decision:
    """Tell the person of the offences since a command was left running that no step added.

    They may be the person's own, so nobody is blamed.
    """
    notes = CheckNotes(conversation)
    work = changes_since(finder, before).work
    files = [file for file in map(finder.governing_real_path, sorted(work)) if file.has_checks]
    rules = rules_over(files)
    verdict = run_checks(check_change, rules, _steps_in(files, work, notes))
    # Only all of a turn's changes together can answer a `change_with`.
    found = [each for each in verdict.offences + verdict.marks if each.check.kind != "change_with"]
    if not found:
        return SILENCE
    own = run_checks(check_change, rules, own_changes(notes))
    _, late = split_by_likeness(found, own.offences + own.marks)
    if not late:
        return SILENCE
    from okf_memory.hooks import check_messages  # slow to load

    return Decision(notice=check_messages.late_offences(late))


def _steps_in(
    files: list[GovernedFile], work: dict[str, Work], notes: CheckNotes
) -> list[ChangedFile]:
    """The work in the files, as texts. A file that lacks its copy is left out."""
    steps = []
    for root in sorted({work[file.path].root for file in files}):
        with closing(BlobReader(root)) as blobs:
            for path in (file.path for file in files if work[file.path].root == root):
                stretches = _stretches_of(path, work[path], blobs, notes)
                steps += [ChangedFile(path, before, after) for before, after in stretches]
    return steps


def _text_at(version: str, name: str, blobs: BlobReader) -> str | None:
    if not version.endswith(PARENTS):
        return state_of(blobs.read(f"{version}:{name}"))
    merge = version.removesuffix(PARENTS)
    ours, theirs = (state_of(blobs.read(f"{merge}^{side}:{name}")) for side in (1, 2))
    return as_conflict(ours or "", theirs or "")


def _stretches_of(path: str, work: Work, blobs: BlobReader, notes: CheckNotes) -> list[Stretch]:
    texts = {"": None, BEFORE_COMMAND: None, ON_DISK: read_state(path)}
    for version in set(chain.from_iterable(work.spans)) - texts.keys():
        texts[version] = _text_at(version, relative_path(path, work.root), blobs)
    now = texts[ON_DISK]
    is_put_back = work.spans[-1] == (BEFORE_COMMAND, work.start)
    if is_put_back and now is not None:  # with any old offence
        return [(now, now)]
    if work.digest:
        if not notes.has_copy(path, work.digest):
            return []
        texts[BEFORE_COMMAND] = notes.copy_of(path, work.digest)
    return joined([(texts[before], texts[after]) for before, after in work.spans])
