"""Telling the agent and the person of a secret that an edit or a command has left in memory."""

import os

from okf_memory import limits
from okf_memory.clients.decision import Decision
from okf_memory.disk.files import read_any_text
from okf_memory.format.text import first_few, one_line, short_hash
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import display_path, is_inside, okf_command
from okf_memory.recall.quoting import escape_tags
from okf_memory.secrets.copies import secrets_and_copies
from okf_memory.store.discovery import bundles_above

_MOST_NAMED = 5


def add_secret_warning(decision: Decision, conversation: Conversation) -> Decision:
    """`decision` with a warning of each secret in the files just changed, unless it was given."""
    places = []
    for file in conversation.pages_just_changed:
        for bundle in bundles_above(os.path.dirname(file)):
            if is_inside(file, bundle):
                places += _new_places(file, bundle, conversation)
    if not places:
        return decision
    notice = (
        f"okf: a secret is in project memory: {first_few(places, _MOST_NAMED)}. "
        "It is not to be committed."
    )
    advice = (
        "Replace it with where it is kept, and tell the user. "
        f"If it is no secret, they can run: {okf_command('allow')}"
    )
    return decision._replace(
        context=f"{escape_tags(notice)} {advice}\n{decision.context}".strip(),
        notice=f"{notice}\n{decision.notice}".strip(),
    )


def _new_places(file: str, bundle: str, conversation: Conversation) -> list[str]:
    """Such as "knowledge/db.md:5 (a password)". Nothing, if these values have been reported."""
    text = read_any_text(file, limits.CONCEPT_BYTES)
    places = []
    new_digests = set()
    for secret in secrets_and_copies(text, bundle)[:_MOST_NAMED]:
        digest = short_hash(text[secret.start : secret.end])
        if digest in new_digests or conversation.is_first_reminder(f"secret {file} {digest}"):
            new_digests.add(digest)
            places.append(f"{one_line(display_path(file))}:{secret.line} ({secret.kind})")
    return places
