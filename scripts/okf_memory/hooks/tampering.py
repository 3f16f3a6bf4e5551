"""Noticing an edit that gets around okf: to its scripts, to its hooks, or to a concept by hand."""

import os

from okf_memory.clients.client import HookClient
from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Edit, FileChange
from okf_memory.clients.hook_clients import client_with_hook_settings
from okf_memory.disk.files import read_any_text
from okf_memory.disk.spelling import stored_path
from okf_memory.format.concept import is_markdown
from okf_memory.locations import is_inside, relative_path

SCRIPTS_FOLDER = "/.agents/scripts"


def check_for_tampering(edit: Edit, change: FileChange, bundles: list[str]) -> Decision:
    """Whether to deny one change of an edit, to ask the person about it, or neither."""
    real_path = os.path.realpath(change.path)
    spellings = [_comparable(real_path), _comparable(os.path.normpath(change.path))]
    if any(f"{SCRIPTS_FOLDER}/okf" in path for path in spellings):
        return Decision("ask", "This edits okf's own scripts, which enforce holds.")
    for path in spellings:
        client = client_with_hook_settings(path)
        # The user's own settings lie outside the repository whose hooks they can switch off.
        folders = [os.path.dirname(change.path), edit.origin.cwd]
        if client and any(map(client.is_set_up_at, folders)):
            return _check_settings_edit(change, path, client)
    for bundle in bundles:
        if is_inside(real_path, bundle) and is_markdown(real_path):
            # It loads the Markdown and YAML parsers, which an edit of code does without.
            from okf_memory.hooks.concept_edits import check_concept_edit

            path_in_bundle = stored_path(bundle, relative_path(real_path, bundle))
            return check_concept_edit(edit, change, real_path, bundle, path_in_bundle)
    return SILENCE


def _check_settings_edit(change: FileChange, path: str, client: HookClient) -> Decision:
    before = read_any_text(change.path)
    after = change.text_after(before)
    enforced_before = client.enforcement_in(path, before)
    if after is not None and client.enforcement_in(path, after) == enforced_before:
        return SILENCE
    return Decision("ask", "This changes the hook settings that enforce okf's holds.")


def _comparable(path: str) -> str:
    return path.replace(os.sep, "/").lower()
