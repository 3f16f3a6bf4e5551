"""The end of a turn: capture it, book direct edits, and name what it left to be mended.

Making the agent go on costs the person a turn, and the agent's last words are the answer that they
read. So only what cannot be left does that, and only once a turn. After that the person is told.
"""

import os
from functools import partial

from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import Stop
from okf_memory.disk.spelling import distinct_folders, stored_path
from okf_memory.format.concept import may_be_concept
from okf_memory.format.refs import any_ref_matches
from okf_memory.format.text import one_line
from okf_memory.hooks.conversation import ANSWER_LAST, Conversation
from okf_memory.hooks.own_steps import OwnSteps
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.recall.quoting import quotation
from okf_memory.scopes.capture_setting import is_capturing
from okf_memory.store.bundle import NO_DEADLINE, RULES_ONLY
from okf_memory.store.discovery import bundles_above
from okf_memory.store.memory import Memory

_MOST_NAMED = 8
_LINE_CHARACTERS = 400

# The write path is slow to import and most turns write nothing, so it is imported where used.


def at_stop(event: Stop, conversation: Conversation) -> Decision:
    cwd = event.origin.cwd
    actor = conversation.client.actor
    prompt = conversation.take_prompt()
    if prompt is not None:
        Memory(start=cwd).run(partial(_capture_if_on, prompt, event.answer, actor))

    changes = conversation.take_changes()
    taken = conversation.take_taken_away()
    broken: list[str] = []
    for bundle_path in _bundles_near(changes, cwd):
        deadline = RULES_ONLY
        if any(map(may_be_concept, _below(bundle_path, changes))):
            deadline = NO_DEADLINE  # Booking those edits rebuilds indexes.
        memory = Memory(bundle_path, cwd, deadline=deadline)
        broken += memory.run(partial(_left_broken, changes, taken, conversation))
    before_resuming = conversation.take_changes_before_resuming()
    paths = sorted({*changes, *before_resuming})
    # Another program's hook may have made the agent go on.
    may_resume = not (event.was_resumed and before_resuming)
    decision = _check_turn(event, paths, may_resume, conversation)
    if broken:
        decision = combine(decision, _tell_of_broken(broken, may_resume=not event.was_resumed))
    if decision.verdict != "resume":
        decision = combine(decision, _check_late_changes(event, conversation))
        conversation.end_turn()
        return decision
    if not conversation.notes.has("resumed"):
        conversation.note_resumed(paths)
    return decision._replace(reason=f"{decision.reason}\n{ANSWER_LAST}")


def _check_turn(
    event: Stop, changed: list[str], may_resume: bool, conversation: Conversation
) -> Decision:
    """Run the rules' checks on the turn's changes."""
    if not changed:
        return SILENCE
    from okf_memory.hooks.rule_finder import RuleFinder, with_rule_finder

    paths = OwnSteps(conversation).bring_home(changed, event.origin.cwd)

    def check(finder: RuleFinder) -> Decision:
        files = [file for file in map(finder.governing_real_path, paths) if file.has_checks]
        if not files:
            return SILENCE
        from okf_memory.hooks.checked_turn import check_turn

        return check_turn(files, paths, may_resume, conversation)

    return with_rule_finder(event.origin.cwd, event.origin.launch_folder, check)


def _check_late_changes(event: Stop, conversation: Conversation) -> Decision:
    before = conversation.take_left_running()
    if not before:
        return SILENCE
    from okf_memory.hooks.checked_shell_changes import check_late_changes
    from okf_memory.hooks.rule_finder import with_rule_finder

    check = partial(check_late_changes, before=before, conversation=conversation)
    return with_rule_finder(event.origin.cwd, event.origin.launch_folder, check)


def _tell_of_broken(lines: list[str], may_resume: bool) -> Decision:
    more = []
    if len(lines) > _MOST_NAMED:
        more.append(f"And {len(lines) - _MOST_NAMED} more.")
    if not may_resume:
        opening = "okf: the agent's changes left project memory broken."
        return Decision(notice="\n".join([opening, *lines[:_MOST_NAMED], *more]))
    opening = "Your changes left project memory broken:"
    advice = (
        "Update each one's text or refs (okf_update), or deprecate it. If one is a rule that your "
        f"change goes against, mend the change. For the diffs: {okf_command('sync')}"
    )
    return Decision("resume", "\n".join([opening, quotation(lines[:_MOST_NAMED]), *more, advice]))


def _capture_if_on(prompt: str, answer: str, actor: str, memory: Memory) -> None:
    if is_capturing(memory.root):
        from okf_memory.scopes.capture import capture_turn

        capture_turn(memory, prompt, answer, actor)


def _bundles_near(changes: dict[str, str], cwd: str) -> list[str]:
    """The bundles above the changed files and above the agent. None, if nothing changed."""
    if not changes:
        return []
    bundles = list(bundles_above(cwd))
    for folder in {os.path.dirname(path) for path in changes}:
        bundles += bundles_above(folder)
    return sorted(distinct_folders(bundles))


def _left_broken(
    changes: dict[str, str], taken: dict[str, list[str]], conversation: Conversation, memory: Memory
) -> list[str]:
    """A line for each concept that the turn's own changes left broken, if that is news."""
    bundle = memory.project
    faults = {}
    for concept_id in _book_direct_edits(memory, changes, conversation.client.actor):
        concept = bundle.get(concept_id)
        subject = f"unreadable {bundle.path} {concept_id}"
        if concept and concept.problem:
            fault = f"line {concept.problem.line}: {concept.problem.message}"
            faults[concept_id] = (subject, fault)
        else:
            conversation.note_mended(subject)
    paths = _below(bundle.root, changes)
    for concept in bundle.concepts_with_ref(partial(any_ref_matches, paths=set(paths))):
        # Most turns change no bound file.
        from okf_memory.hooks.own_changes import key_of, losses_left_behind, own_losses

        losses = own_losses(bundle, concept, paths, taken)
        losses = losses or losses_left_behind(bundle, concept, taken, OwnSteps(conversation))
        if losses:
            fault = "; ".join(f"{loss} is gone" for loss in losses)
            faults[concept.id] = (f"broken {key_of(bundle, concept.id)}", fault)
    lines = []
    for concept_id, (subject, fault) in faults.items():
        bundle.prefix_for_any_folder(memory.start)
        if conversation.is_news(subject, fault):
            lines.append(one_line(f"- {bundle.address(concept_id)} ({fault})", _LINE_CHARACTERS))
    return lines


def _book_direct_edits(memory: Memory, changes: dict[str, str], actor: str) -> list[str]:
    """List and log the concepts that the agent edited as files. Returns their ids."""
    bundle = memory.project
    changes_in_bundle = _below(bundle.path, changes)
    if not any(map(may_be_concept, changes_in_bundle)):
        return []
    from okf_memory.write.direct_edits import record_direct_edits

    edited_ids = record_direct_edits(memory, changes_in_bundle, actor)
    bundle.refresh()
    return edited_ids


def _below(folder: str, changes: dict[str, str]) -> dict[str, str]:
    """The changes inside `folder`, by their paths from it as the disk spells them."""
    inside = {}
    for path, commit in changes.items():
        if is_inside(path, folder):
            inside[stored_path(folder, relative_path(path, folder))] = commit
    return inside
