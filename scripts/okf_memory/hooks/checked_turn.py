"""The checks at the end of a turn: `require`, `change_with`, and offences that still stand.

An offence counts if the agent's own steps made it, and it is still there: in the worktree, or on a
branch that the agent has left.
"""

import os
from contextlib import closing

from okf_memory.checks.engine import ChangedFile, check_edits, check_finished
from okf_memory.checks.rules import CheckedRule, Offence, Verdict
from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.disk.spelling import stored_real_path
from okf_memory.format.refs import parse_ref
from okf_memory.git.blob_changes import uncommitted_paths
from okf_memory.git.run import BlobReader
from okf_memory.hooks.check_notes import CheckNotes
from okf_memory.hooks.checked_files import (
    may_differ,
    own_changes,
    read_state,
    rules_over,
    run_checks,
    split_by_likeness,
    state_of,
    without_allowed,
)
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.hooks.own_steps import Stretch, has_conflict, shows_in
from okf_memory.locations import is_inside, relative_path

_Texts = dict[str, str | None]  # by path


def check_turn(
    files: list[GovernedFile], paths: list[str], may_resume: bool, conversation: Conversation
) -> Decision:
    """Make the agent go on if its changes to `paths` offend, or else tell the person.

    `files` are those of them that have checks.
    """
    verdict = Verdict([], [], [])
    for root, rules in rules_over(files).items():
        offences, _, not_run = _Turn(root, rules, paths, CheckNotes(conversation)).judge()
        verdict.offences.extend(offences)
        verdict.not_run.extend(not_run)
    if not any(verdict):
        return SILENCE
    from okf_memory.hooks import check_messages  # slow to load

    if verdict.offences and may_resume:
        conversation.note_resumed(paths)
        # With no note of it, the person would not be told when the agent stops again.
        if not conversation.save_failure:
            return Decision("resume", check_messages.offences_standing(verdict.offences))
    # Context for the model would force another turn.
    parts = [Decision(notice=check_messages.warning_of(verdict.not_run).notice)]
    if verdict.offences:
        opening = "okf: the agent's changes still break checked rules. Nothing was reverted."
        parts.append(Decision(notice=check_messages.notice(opening, verdict.offences)))
    return combine(*parts)


class _Turn:
    """A turn's changes below one root."""

    def __init__(
        self, root: str, rules: list[CheckedRule], paths: list[str], notes: CheckNotes
    ) -> None:
        self._root = root
        self._rules = {root: rules}
        # A rule that all steps kept need not run again.
        self._in_doubt = {root: list(filter(notes.is_in_doubt, rules))}
        self._notes = notes
        self._stretches: dict[str, list[Stretch]] = {}
        self._unchecked: list[ChangedFile] = []  # they may be what a `change_with` names
        noted = notes.steps.by_path()
        for path in map(stored_real_path, paths):
            if not is_inside(path, root):
                continue
            if path in noted:
                self._stretches[path] = noted[path]
            elif any(rule.governs(relative_path(path, root)) for rule in rules):
                # The rule is newer than the change, or a hook failed.
                self._stretches[path] = [(None, read_state(path))]
            elif os.path.lexists(path):
                self._unchecked.append(ChangedFile(path, None, None))
            else:  # the engine knows a removal by there being some text before it
                self._unchecked.append(ChangedFile(path, "", None))

    def judge(self) -> Verdict:
        last = {path: stretches[-1][1] for path, stretches in self._stretches.items()}
        unmet, _, not_run = self._unmet_in(last, {})
        added = self._added_by(own_changes(self._notes))
        own = unmet + added.offences
        standing: list[Offence] = []
        if own:
            with closing(BlobReader(self._root)) as blobs:
                standing = self._still_standing(own, blobs)
        return Verdict(standing, [], added.not_run + not_run)

    def _still_standing(self, own: list[Offence], blobs: BlobReader) -> list[Offence]:
        at_start = {}
        if start := self._notes.steps.start_commit(self._root):
            at_start = self._texts_at(start, blobs)
        on_disk = {path: read_state(path) for path in self._stretches}
        standing, own = self._found_in(on_disk, at_start, own)
        if not own:
            return standing
        for branch in self._notes.steps.branches_left(self._root):
            found, own = self._found_in(self._texts_at(branch, blobs), at_start, own)
            standing += [each._replace(path=f"{branch}:{each.path}") for each in found]
        return standing

    def _found_in(
        self, texts: _Texts, at_start: _Texts, own: list[Offence]
    ) -> tuple[list[Offence], list[Offence]]:
        """The agent's `own` offences as they stand in these texts, and those that are not there."""
        found, others = split_by_likeness(self._offences_in(texts, at_start), own)
        _, missing = split_by_likeness(own, found)
        # A formatter may have respelled an offence, in a file that still shows the agent's change.
        for path, text in texts.items():
            name = relative_path(path, self._root)
            for other in (each for each in others if each.path == name):
                alike = [each for each in missing if (each.path, each.check) == (name, other.check)]
                if alike and shows_in(text, self._stretches[path]):
                    missing.remove(alike[0])
                    found.append(other)
        return found, missing

    def _texts_at(self, revision: str, blobs: BlobReader) -> _Texts:
        names = {path: relative_path(path, self._root) for path in self._stretches}
        return {path: state_of(blobs.read(f"{revision}:{name}")) for path, name in names.items()}

    def _offences_in(self, texts: _Texts, at_start: _Texts) -> list[Offence]:
        """What these versions of the files have gained in the turn, by anyone's doing."""
        changes = [ChangedFile(path, self._stretches[path][0][0], texts[path]) for path in texts]
        return self._added_by(changes).offences + self._unmet_in(texts, at_start).offences

    def _added_by(self, changes: list[ChangedFile]) -> Verdict:
        if not self._in_doubt[self._root]:
            return Verdict([], [], [])
        return run_checks(check_edits, self._in_doubt, without_allowed(changes, self._notes))

    def _unmet_in(self, texts: _Texts, at_start: _Texts) -> Verdict:
        """`require` and `change_with`, for those of the texts that show a change of the agent's."""
        changes = list(self._unchecked)
        for path, text in texts.items():
            # To resolve a conflict is to finish changes that were made before.
            stretches = [each for each in self._stretches[path] if not has_conflict(each[0])]
            is_as_committed = path in at_start and not may_differ(at_start[path], text)
            is_unread = may_differ(text, text)
            if stretches and not is_as_committed and (is_unread or shows_in(text, stretches)):
                changes.append(ChangedFile(path, stretches[0][0], text))
        verdict = run_checks(check_finished, self._rules, changes)
        return verdict._replace(offences=[o for o in verdict.offences if not self._was_met(o)])

    def _was_met(self, offence: Offence) -> bool:
        """Whether a `change_with` is met by a change that is not yet committed, whoever made it."""
        if offence.check.kind != "change_with":
            return False
        companion = parse_ref(offence.check.pattern).in_package(offence.rule.package)
        if not os.path.lexists(os.path.join(self._root, companion.fixed_folder)):
            return False
        uncommitted = uncommitted_paths(self._root, companion.fixed_folder) or {}
        return any(map(companion.matches, uncommitted))
