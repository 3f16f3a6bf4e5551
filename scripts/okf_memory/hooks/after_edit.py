"""After an edit: note its files, name what it made suspect, and tell of a hold that it broke."""

import os
from typing import TYPE_CHECKING

from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import EditDone
from okf_memory.git.run import git
from okf_memory.hooks.conversation import Conversation

if TYPE_CHECKING:
    from okf_memory.hooks.governed_file import GovernedFile
    from okf_memory.hooks.own_changes import Standing
    from okf_memory.hooks.rule_finder import RuleFinder


def after_edit(event: EditDone, conversation: Conversation) -> Decision:
    is_checked = any(map(conversation.is_checked_edit, event.paths))
    decision = _note_changes(event, is_checked, conversation)
    if not is_checked:
        return decision
    from okf_memory.hooks.checked_edits import check_after_edit

    return combine(check_after_edit(event, conversation), decision)


def _note_changes(event: EditDone, is_checked: bool, conversation: Conversation) -> Decision:
    changes = {}
    standings: dict[str, Standing] = {}
    maybe_held = []
    for path in event.paths:
        real_path = os.path.realpath(path)
        commit = ""
        # Only a concept needs the commit, and asking git costs time.
        if real_path.lower().endswith(".md"):
            commit = git(os.path.dirname(real_path), "rev-parse", "HEAD") or ""
        changes[real_path] = commit
        conversation.note_change(real_path, commit)
        conversation.approve_if_asked(real_path)
        was_free, kept = conversation.take_for_edit(real_path)
        standings.update(kept)
        # The edit did not break a hold that came after it, or that followed a file as it moved.
        if not was_free:
            maybe_held.append(path)
    # The hook before the edit found no concept, so no bundle need be opened.
    if not (maybe_held or standings or is_checked):
        return SILENCE
    from okf_memory.hooks.own_changes import tell_of_suspects
    from okf_memory.hooks.rule_finder import with_rule_finder

    def tell(finder: "RuleFinder") -> Decision:
        by_path = {path: finder.governing(path) for path in event.paths}
        files = [by_path[path] for path in event.paths]
        suspects = tell_of_suspects(files, changes, standings, conversation)
        alarm = _alarm_for_holds([by_path[path] for path in maybe_held], conversation)
        return combine(alarm, Decision(context=suspects))

    return with_rule_finder(event.origin.cwd, event.origin.launch_folder, tell)


def _alarm_for_holds(files: "list[GovernedFile]", conversation: Conversation) -> Decision:
    from okf_memory.hooks.file_rules import needs_approval

    held = [file for file in files if needs_approval(file, conversation)]
    # Where no note can be saved, the person's yes leaves no trace.
    if not held or not conversation.can_note_approvals():
        return SILENCE
    from okf_memory.hooks.alarm import change_of_held_file, raise_alarm

    deeds = [change_of_held_file(os.path.realpath(file.path), file.concepts[0]) for file in held]
    return raise_alarm("edit", deeds, held[0].of_tier("hold"))
