"""The checks at the end of a turn: `require`, `change_with`, and offences that still stand."""

import os

from okf_memory.checks.engine import ChangedFile, check_edits, check_finished
from okf_memory.checks.rules import Offence, Verdict
from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.disk.spelling import stored_real_path
from okf_memory.format.refs import parse_ref
from okf_memory.git.blob_changes import uncommitted_paths
from okf_memory.hooks.check_notes import CheckNotes
from okf_memory.hooks.checked_files import (
    Rules,
    changes_of_turn,
    may_differ,
    read_state,
    rules_over,
    run_checks,
)
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.locations import relative_path


def check_turn(
    files: list[GovernedFile], paths: list[str], may_resume: bool, conversation: Conversation
) -> Decision:
    """Make the agent go on if its changes to `paths` offend, or else tell the person.

    `files` are those of them that have checks.
    """
    notes = CheckNotes(conversation)
    verdict = _judge_turn(rules_over(files), paths, notes, conversation)
    if not (verdict.offences or verdict.not_run):
        return SILENCE
    from okf_memory.hooks import check_messages  # slow to load

    if verdict.offences and may_resume:
        conversation.note_resumed_by_checks(paths)
        # With no note of it, the person would not be told when the agent stops again.
        if not conversation.save_failure:
            return Decision("resume", check_messages.offences_standing(verdict.offences))
    # Context for the model would force another turn.
    parts = [Decision(notice=check_messages.warning_of(verdict.not_run).notice)]
    if verdict.offences:
        opening = "okf: the agent's changes still break checked rules. Nothing was reverted."
        parts.append(Decision(notice=check_messages.notice(opening, verdict.offences)))
    return combine(*parts)


def _judge_turn(
    rules: Rules, paths: list[str], notes: CheckNotes, conversation: Conversation
) -> Verdict:
    first_texts = notes.first_texts()
    changes = []
    for path in map(stored_real_path, paths):
        if path in first_texts:
            change = ChangedFile(path, first_texts[path], read_state(path))
            if may_differ(change.before, change.after):
                changes.append(change)
        elif _is_governed(path, rules):  # the rule is newer than the change, or a hook failed
            changes.append(ChangedFile(path, None, read_state(path)))
        else:
            changes.append(ChangedFile(path, None, None))
    finished = run_checks(check_finished, rules, changes)
    offences = [each for each in finished.offences if not _was_met(each, rules, conversation)]

    # A pull may have brought offences into the same files, so rules that all steps kept are left.
    in_doubt = {root: list(filter(notes.is_in_doubt, rules[root])) for root in rules}
    if not any(in_doubt.values()):
        return Verdict(offences, [], finished.not_run)
    standing = run_checks(check_edits, in_doubt, changes_of_turn([], notes))
    return Verdict(standing.offences + offences, [], standing.not_run + finished.not_run)


def _is_governed(path: str, rules: Rules) -> bool:
    for root, rules_there in rules.items():
        name = relative_path(path, root)
        if any(rule.governs(name) for rule in rules_there):
            return True
    return False


def _was_met(offence: Offence, rules: Rules, conversation: Conversation) -> bool:
    """Whether a `change_with` is met by a change of the agent's that is not yet committed.

    That may be from an earlier turn, or to a concept, whose writes through okf no hook sees.
    """
    if offence.check.kind != "change_with":
        return False
    root = next(root for root in rules if offence.rule in rules[root])
    companion = parse_ref(offence.check.pattern)
    earlier = conversation.earlier_changes()
    for name in filter(companion.matches, uncommitted_paths(root, companion.fixed_folder) or {}):
        is_concept = name.startswith(f"{offence.rule.bundle_folder}/")
        if is_concept or os.path.join(root, os.path.normpath(name)) in earlier:
            return True
    return False
