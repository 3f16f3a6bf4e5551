"""The end of a turn: capture it, book direct edits, and name what it left to be mended.

Making the agent go on costs the person a turn, and the agent's last words are the answer that they
read. So only what cannot be left does that: each kind is a `_Demand`, and each fault is named once.
"""

import os
from functools import partial
from typing import NamedTuple

from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import Stop
from okf_memory.disk.spelling import distinct_folders, stored_path
from okf_memory.format.concept import Concept, may_be_concept
from okf_memory.format.refs import any_ref_matches
from okf_memory.format.text import one_line
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.recall.quoting import quotation
from okf_memory.scopes.capture_setting import is_capturing
from okf_memory.store.bundle import NO_DEADLINE, RULES_ONLY, Bundle
from okf_memory.store.discovery import bundles_above
from okf_memory.store.memory import Memory

_MOST_NAMED = 8
_LINE_CHARACTERS = 400
_ANSWER_LAST = (
    "This is said once. The user reads only your last message, so end with your full answer to "
    "their request again."
)

# The write path is slow to import and most turns write nothing, so it is imported where used.


class _Demand(NamedTuple):
    """One kind of reason for the agent to go on."""

    opening: str
    lines: dict[str, str]  # one for each fault, by a key under which it is named only once
    advice: str


def at_stop(event: Stop, conversation: Conversation) -> Decision:
    cwd = event.origin.cwd
    actor = conversation.client.actor
    prompt = conversation.take_prompt()
    if prompt is not None:
        Memory(start=cwd).run(partial(_capture_if_on, prompt, event.answer, actor))

    changes = conversation.take_changes()
    taken = conversation.take_taken_away()
    broken: dict[str, str] = {}
    for bundle_path in _bundles_near(changes, cwd):
        deadline = RULES_ONLY
        if any(map(may_be_concept, _below(bundle_path, changes))):
            deadline = NO_DEADLINE  # Booking those edits rebuilds indexes.
        memory = Memory(bundle_path, cwd, deadline=deadline)
        broken.update(memory.run(partial(_left_broken, changes, taken, actor)))
    decision = _check_turn(event, list(changes), conversation)
    if not event.was_resumed:
        decision = combine(decision, _resume_for([_mend_concepts(broken)], conversation))
    if decision.verdict == "resume":
        return decision._replace(reason=f"{decision.reason}\n{_ANSWER_LAST}")
    return decision


def _check_turn(event: Stop, changed: list[str], conversation: Conversation) -> Decision:
    """Run the rules' checks on the turn's changes. They make the agent go on only once a turn."""
    before_resuming = conversation.take_changes_before_resuming()
    paths = sorted({*changed, *before_resuming})
    decision = SILENCE
    if paths:
        from okf_memory.hooks.rule_finder import RuleFinder, with_rule_finder

        def check(finder: RuleFinder) -> Decision:
            files = [file for file in map(finder.governing_real_path, paths) if file.has_checks]
            if not files:
                return SILENCE
            from okf_memory.hooks.checked_turn import check_turn

            may_resume = not (event.was_resumed and before_resuming)
            return check_turn(files, paths, may_resume, conversation)

        decision = with_rule_finder(event.origin.cwd, event.origin.launch_folder, check)
    if decision.verdict != "resume":
        conversation.end_turn(paths)
    return decision


def _resume_for(demands: list[_Demand], conversation: Conversation) -> Decision:
    """Have the agent go on, if any demand has a fault that it has not been told of."""
    parts = []
    for opening, line_by_key, advice in demands:
        lines = [line for key, line in line_by_key.items() if conversation.is_first_reminder(key)]
        if not lines:
            continue
        parts += [opening, quotation(lines[:_MOST_NAMED])]
        if len(lines) > _MOST_NAMED:
            parts.append(f"And {len(lines) - _MOST_NAMED} more.")
        parts.append(advice)
    if not parts:
        return SILENCE
    return Decision("resume", "\n".join(parts))


def _mend_concepts(lines: dict[str, str]) -> _Demand:
    advice = (
        "Update each one's text or refs (okf_update), or deprecate it. If one is a rule that your "
        f"change goes against, mend the change. For the diffs: {okf_command('sync')}"
    )
    return _Demand("Your changes left project memory broken:", lines, advice)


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
    changes: dict[str, str], taken: dict[str, list[str]], actor: str, memory: Memory
) -> dict[str, str]:
    """A line for each concept that the turn's own changes left broken, by a key for the fault."""
    bundle = memory.project
    faults = {}
    for concept_id in _book_direct_edits(memory, changes, actor):
        concept = bundle.get(concept_id)
        if concept and concept.problem:
            faults[concept_id] = f"line {concept.problem.line}: {concept.problem.message}"
    paths = _below(bundle.root, changes)
    for concept in bundle.concepts_with_ref(partial(any_ref_matches, paths=set(paths))):
        if loss := _own_loss(bundle, concept, paths, taken):
            faults[concept.id] = loss
    lines = {}
    for concept_id, fault in faults.items():
        bundle.prefix_for_any_folder(memory.start)
        line = one_line(f"- {bundle.address(concept_id)} ({fault})", _LINE_CHARACTERS)
        lines[f"{bundle.path} {concept_id} {fault}"] = line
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


def _own_loss(
    bundle: Bundle, concept: Concept, paths: dict[str, str], taken: dict[str, list[str]]
) -> str:
    """What the agent took away that the concept needs, such as "a.py is gone", if anything."""
    from okf_memory.hooks.own_changes import own_losses  # most turns change no bound file

    return "; ".join(f"{loss} is gone" for loss in own_losses(bundle, concept, paths, taken))


def _below(folder: str, changes: dict[str, str]) -> dict[str, str]:
    """The changes inside `folder`, by their paths from it as the disk spells them."""
    inside = {}
    for path, commit in changes.items():
        if is_inside(path, folder):
            inside[stored_path(folder, relative_path(path, folder))] = commit
    return inside
