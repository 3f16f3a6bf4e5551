"""Holding a direct edit of a bundle's file to the same guards as a write through okf."""

import os
import posixpath

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Edit, FileChange
from okf_memory.format.concept import RESERVED, Concept
from okf_memory.format.text import decode_any
from okf_memory.governance.authority import change_needing_person
from okf_memory.recall.quoting import escape_tags
from okf_memory.secrets.new_text import objection_to
from okf_memory.secrets.parsed_files import parse_redacted


def check_concept_edit(
    edit: Edit, change: FileChange, real_path: str, bundle: str, path_in_bundle: str
) -> Decision:
    """Deny a new secret or a redacted copy, and ask about a change that only a person may make."""
    old_text = _read_as_the_agent_does(real_path)
    new_text = change.text_after(old_text)
    if objection := objection_to(new_text or "", old_text, path_in_bundle, bundle):
        return Decision("deny", escape_tags(objection))
    if posixpath.basename(path_in_bundle) in RESERVED:
        return SILENCE

    before = _parse(path_in_bundle, old_text, bundle)
    if before.is_undecodable:
        return Decision(
            "ask",
            f"This replaces {path_in_bundle}, which may be a hold in a form that okf cannot read.",
        )
    if new_text is None:
        # The client matches text more loosely than we do, so the result is unknown.
        if before.holds or before.has_checks or "human" in edit.arguments:
            question = f"This edits {path_in_bundle}, and may change a hold, a check or a review."
            return Decision("ask", question)
        return SILENCE
    if what := change_needing_person(before, _parse(path_in_bundle, new_text, bundle), bundle):
        return Decision("ask", escape_tags(f"This {what}, which only the user may do."))
    return SILENCE


def _read_as_the_agent_does(file: str) -> str:
    """The file's text with line feeds for line ends, or "" if it is missing."""
    if not os.path.isfile(file):
        return ""
    with open(file, "rb") as stream:
        return decode_any(stream.read()).replace("\r\n", "\n").replace("\r", "\n")


def _parse(path_in_bundle: str, text: str, bundle: str) -> Concept:
    concept, _ = parse_redacted(path_in_bundle, text.encode(errors="replace"), bundle)
    return concept
