"""After an edit: note the files for the end of the turn, and that the person allowed them."""

import os

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import EditDone
from okf_memory.git.run import git
from okf_memory.hooks.conversation import Conversation


def after_edit(event: EditDone, conversation: Conversation) -> Decision:
    for path in event.paths:
        real_path = os.path.realpath(path)
        commit = ""
        # Only a concept needs the commit, and asking git costs time.
        if real_path.lower().endswith(".md"):
            commit = git(os.path.dirname(real_path), "rev-parse", "HEAD") or ""
        conversation.note_change(real_path, commit)
        conversation.approve_if_asked(real_path)
    return SILENCE
