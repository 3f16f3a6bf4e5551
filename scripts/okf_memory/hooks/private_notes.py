"""Pointing an agent to the bundle when it saves a fact about the project in its private memory."""

import os

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import EditDone
from okf_memory.clients.server_command import LAUNCHER
from okf_memory.git.worktrees import worktree_root
from okf_memory.hooks.conversation import Conversation
from okf_memory.store.discovery import find_bundle

_ADVICE = (
    "okf: teammates and other agents never see that note. If it is a lasting fact or rule of this "
    "project, record it with okf_create instead."
)


def point_to_bundle(event: EditDone, conversation: Conversation) -> Decision:
    """One line for each such note, in a repository that uses okf."""
    start = os.path.realpath(event.origin.launch_folder or event.origin.cwd)
    root = worktree_root(start) or start
    for path in event.paths:
        if not conversation.client.is_private_project_note(root, path):
            continue
        uses_okf = find_bundle(start) or os.path.isfile(os.path.join(root, LAUNCHER))
        if uses_okf and conversation.notes.put_if_new("private-note", path):
            return Decision(context=_ADVICE)
    return SILENCE
