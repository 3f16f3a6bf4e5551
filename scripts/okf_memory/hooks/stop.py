"""The end of a turn: capture it, book direct edits, and name the concepts that it outdated."""

import os
from functools import partial

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Stop
from okf_memory.disk.spelling import distinct_folders, stored_path
from okf_memory.format.concept import Concept
from okf_memory.format.refs import any_ref_matches
from okf_memory.format.text import one_line
from okf_memory.freshness.assess import freshness_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import is_inside, okf_command, relative_path
from okf_memory.recall.quoting import quotation
from okf_memory.scopes.capture_setting import is_capturing
from okf_memory.store.bundle import NO_DEADLINE, RULES_ONLY, Bundle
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
    outdated: dict[str, str] = {}
    for bundle_path in _bundles_near(changes, cwd):
        deadline = RULES_ONLY
        if _below(bundle_path, changes):
            deadline = NO_DEADLINE  # Booking those edits rebuilds indexes.
        memory = Memory(bundle_path, cwd, deadline=deadline)
        outdated.update(memory.run(partial(_review_changes, changes, actor)))
    if event.was_resumed:
        return SILENCE
    lines = [line for key, line in outdated.items() if conversation.is_first_reminder(key)]
    if not lines:
        return SILENCE
    return Decision("resume", _reminder(lines))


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


def _review_changes(changes: dict[str, str], actor: str, memory: Memory) -> dict[str, str]:
    """A line for each concept that the turn left in doubt, by a key for the concept."""
    bundle = memory.project
    edited_ids = _book_direct_edits(memory, changes, actor)
    changed_paths = set(_below(bundle.root, changes))
    concepts = bundle.concepts_with_ref(partial(any_ref_matches, paths=changed_paths))
    for concept_id in edited_ids:
        if concept := bundle.get(concept_id):
            concepts.append(concept)
    lines = {}
    for concept in concepts:
        if doubt := _doubt_about(bundle, concept, changed_paths, concept.id in edited_ids):
            bundle.prefix_for_any_folder(memory.start)
            line = one_line(f"- {bundle.address(concept.id)} ({doubt})", _LINE_CHARACTERS)
            lines[f"{bundle.path} {concept.id}"] = line
    return lines


def _book_direct_edits(memory: Memory, changes: dict[str, str], actor: str) -> list[str]:
    """List and log the concepts that the agent edited as files. Returns their ids."""
    bundle = memory.project
    changes_in_bundle = _below(bundle.path, changes)
    if not changes_in_bundle:
        return []
    from okf_memory.write.direct_edits import record_direct_edits

    edited_ids = record_direct_edits(memory, changes_in_bundle, actor)
    bundle.refresh()
    return edited_ids


def _doubt_about(
    bundle: Bundle, concept: Concept, changed_paths: set[str], was_edited: bool
) -> str | None:
    """Why the agent should look at the concept, if this turn's own changes are the cause."""
    if was_edited and concept.problem:
        return f"line {concept.problem.line}: {concept.problem.message}"
    freshness = freshness_of(bundle, concept)
    changed_its_files = not changed_paths.isdisjoint(freshness.files)
    lost_paths = [ref for ref in freshness.lost_refs if "#" not in ref]
    removed_its_files = any_ref_matches(lost_paths, changed_paths)
    if changed_its_files or removed_its_files or (was_edited and freshness.reworded):
        return f"{freshness.state}: {freshness.reason}"
    return None


def _below(folder: str, changes: dict[str, str]) -> dict[str, str]:
    """The changes inside `folder`, by their paths from it as the disk spells them."""
    inside = {}
    for path, commit in changes.items():
        if is_inside(path, folder):
            inside[stored_path(folder, relative_path(path, folder))] = commit
    return inside


def _reminder(lines: list[str]) -> str:
    parts = ["Your changes may have outdated project memory:", quotation(lines[:_MOST_NAMED])]
    if len(lines) > _MOST_NAMED:
        parts.append(f"And {len(lines) - _MOST_NAMED} more.")
    parts.append(
        f"Read each. If it is still true: {okf_command('confirm', 'ID')}. "
        "If not, update it (okf_update). "
        f"For the diffs: {okf_command('sync')}. This reminder comes once."
    )
    return "\n".join(parts)
