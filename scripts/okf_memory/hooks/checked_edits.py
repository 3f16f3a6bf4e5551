"""The checks before an edit, and after it if the file is not as foreseen."""

from okf_memory.checks.engine import ChangedFile
from okf_memory.checks.rules import Offence, Verdict
from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import Edit, EditDone
from okf_memory.disk.spelling import stored_real_path
from okf_memory.git.worktrees import worktree_root
from okf_memory.hooks.check_notes import CheckNotes, key_of
from okf_memory.hooks.checked_files import (
    Rules,
    judge_step,
    may_differ,
    read_state,
    rules_over,
    state_of,
)
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import GovernedFile

# hooks/check_messages.py is imported only where there is something to say, as it is slow to load.


def check_before_edit(
    event: Edit, files: list[GovernedFile], conversation: Conversation
) -> Decision:
    """Turn back an edit that adds an offence. Ask about a new mark, or if the agent insists."""
    notes = CheckNotes(conversation)
    rules = rules_over(files)
    changes = []
    for change, file in zip(event.changes, files, strict=True):
        if file.has_checks:
            path = stored_real_path(change.path)
            before = read_state(path)
            text = change.text_after(before or "")
            # If the text cannot be told, the client either rejects the edit or it is checked after.
            after = before
            if change.removes:
                after = None
            elif text is not None:
                after = state_of(text.encode(errors="replace"))
            changes.append(ChangedFile(path, before, after))
    differing = [each for each in changes if may_differ(each.before, each.after)]
    verdict = judge_step(rules, differing, notes)
    decision = SILENCE
    if any(verdict):
        decision = _decide(verdict, rules, changes, conversation)
    if decision.verdict != "deny":
        for each in changes:
            notes.keep_for_edit(each, is_asked=decision.verdict == "ask")
    return decision


def check_after_edit(event: EditDone, conversation: Conversation) -> Decision:
    notes = CheckNotes(conversation)
    unforeseen = []
    for path in map(stored_real_path, event.paths):
        kept = notes.take_for_edit(path)
        if not kept:
            continue
        (_, before, foreseen), was_asked = kept
        change = ChangedFile(path, before, read_state(path))
        if root := worktree_root(path):
            notes.steps.note_start(root)
        notes.steps.note_step(*change)
        if was_asked:  # it went through, so the person agreed
            notes.note_allowed_change(change)
        elif change.after != foreseen:
            unforeseen.append(change)
    if not unforeseen:
        return SILENCE
    from okf_memory.hooks.rule_finder import RuleFinder, with_rule_finder

    def check(finder: RuleFinder) -> Decision:
        rules = rules_over(finder.governing_real_path(change.path) for change in unforeseen)
        return report_afterwards(judge_step(rules, unforeseen, notes), notes, by_command=False)

    return with_rule_finder(event.origin.cwd, event.origin.launch_folder, check)


def report_afterwards(verdict: Verdict, notes: CheckNotes, by_command: bool) -> Decision:
    """Tell of what a change that is already made has added."""
    if not any(verdict):
        return SILENCE
    from okf_memory.hooks import check_messages

    _note_doubts(verdict, notes)
    context = ""
    if verdict.offences:
        context = check_messages.offences_made(verdict.offences, by_command)
    marks = check_messages.marks_made(verdict.marks)
    return combine(Decision(context=context), marks, check_messages.warning_of(verdict.not_run))


def is_insisted_on(offences: list[Offence], conversation: Conversation) -> bool:
    """Whether the agent has read a refusal of each of these. Otherwise, one is noted as sent."""
    keys = [key_of(offence) for offence in offences]
    if all(map(conversation.has_read, keys)):
        return True
    for key in keys:
        conversation.note_told(key)
    # With no note of it, the agent could never insist.
    return conversation.save_failure is not None


def _decide(
    verdict: Verdict, rules: Rules, changes: list[ChangedFile], conversation: Conversation
) -> Decision:
    from okf_memory.hooks import check_messages
    from okf_memory.hooks.moved_code import are_being_moved

    _note_doubts(verdict, CheckNotes(conversation))
    parts = [check_messages.warning_of(verdict.not_run)]
    offences = verdict.offences
    if offences and not verdict.marks and are_being_moved(offences, rules, changes):
        parts.append(Decision(context=check_messages.taken_for_move(offences)))
    elif offences and is_insisted_on(offences, conversation):
        parts.append(Decision("ask", check_messages.offence_question(offences)))
    elif offences:
        parts.append(Decision("deny", check_messages.edit_turned_back(offences)))
    if verdict.marks:
        parts.append(Decision("ask", check_messages.mark_question(verdict.marks)))
    return combine(*parts)


def _note_doubts(verdict: Verdict, notes: CheckNotes) -> None:
    rules = {each.rule for each in verdict.offences} | {each.rule for each in verdict.not_run}
    for rule in rules:
        notes.note_in_doubt(rule)
