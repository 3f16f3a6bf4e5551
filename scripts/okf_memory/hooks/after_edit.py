"""After an edit: note the files and that the person allowed them, and name what it made suspect."""

import os
from typing import TYPE_CHECKING

from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import EditDone
from okf_memory.git.run import git
from okf_memory.hooks.conversation import Conversation

if TYPE_CHECKING:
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
    for path in event.paths:
        real_path = os.path.realpath(path)
        commit = ""
        # Only a concept needs the commit, and asking git costs time.
        if real_path.lower().endswith(".md"):
            commit = git(os.path.dirname(real_path), "rev-parse", "HEAD") or ""
        changes[real_path] = commit
        conversation.note_change(real_path, commit)
        conversation.approve_if_asked(real_path)
        standings.update(conversation.take_for_edit(real_path) or {})
    # The hook before the edit found no concept, so no bundle need be opened.
    if not (standings or is_checked):
        return SILENCE
    from okf_memory.hooks.own_changes import tell_of_suspects
    from okf_memory.hooks.rule_finder import with_rule_finder

    def tell(finder: "RuleFinder") -> str:
        files = [finder.governing(path) for path in event.paths]
        return tell_of_suspects(files, changes, standings, conversation)

    return Decision(context=with_rule_finder(event.origin.cwd, event.origin.launch_folder, tell))
