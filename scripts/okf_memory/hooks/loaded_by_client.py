"""Imported concepts whose text the client gives the model by itself, so that we need not.

A doubt is settled by sending: a rule that comes twice only costs tokens.
"""

import os
import posixpath
import re
from functools import cache

from okf_memory.clients.events import Origin
from okf_memory.disk.files import read_any_text
from okf_memory.format.text import BOM, short_hash
from okf_memory.freshness.assess import freshness_of
from okf_memory.freshness.imported_sections import MANAGED_BLOCK, mark_value, source_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import relative_path
from okf_memory.store.bundle import ScopedConcept

# Import leaves our block out, and clients leave comments out.
_NOT_COMPARED = rf"(?s){MANAGED_BLOCK}|<!--.*?-->"
# Import moves the frontmatter to the end, between such lines.
_FENCE = r"(?m)^`{3,}(?:yaml)?\s*$"
_TITLE = r"\A\s*# .*"


def note_loaded_at_start(
    concepts: list[ScopedConcept], origin: Origin, conversation: Conversation
) -> list[ScopedConcept]:
    """Note as sent, and return, the concepts whose text the client has loaded at the start."""
    loaded_file = cache(conversation.client.loads_at_start)
    lines_in_file = cache(_lines_in_file)
    loaded = []
    for scoped in concepts:
        bundle, concept = scoped
        if not _came_from_launch_folder(scoped, origin):
            continue
        file = loaded_file(bundle.root, source_of(concept))
        if file and _only_repeats(scoped, file, lines_in_file(bundle.root, file)):
            conversation.note_sent(scoped)
            loaded.append(scoped)
    return loaded


def note_loaded_by_read(
    concepts: list[ScopedConcept], path: str, origin: Origin, conversation: Conversation
) -> None:
    """Note as sent those of the file's concepts whose text the client adds to this read of it."""
    for scoped in concepts:
        bundle, concept = scoped
        if not (_came_from_launch_folder(scoped, origin) and os.path.isfile(path)):
            continue
        read = relative_path(path, bundle.root)
        source = source_of(concept)
        file = conversation.client.loads_at_read(origin, bundle.root, source, concept.refs, read)
        if not file:
            continue
        # The client loads a file once, so a later wording has to come from us.
        is_first = conversation.is_first_loading(f"{bundle.path} {concept.id}")
        if is_first and _only_repeats(scoped, file, _lines_in_file(bundle.root, file)):
            conversation.note_sent(scoped)


def _came_from_launch_folder(scoped: ScopedConcept, origin: Origin) -> bool:
    """Whether the concept is imported, and the main agent was started in its project's root."""
    bundle, concept = scoped
    if origin.agent or not origin.launch_folder or not source_of(concept):
        return False
    return os.path.realpath(origin.launch_folder) == bundle.root


def _only_repeats(scoped: ScopedConcept, file: str, loaded_lines: str) -> bool:
    """Whether the loaded file has all that a quote would say: no edit, hold, check or warning."""
    bundle, concept = scoped
    if concept.holds or concept.has_checks or concept.status != "stable":
        return False
    description_digest = mark_value(concept, "description")
    if not (description_digest and short_hash(concept.description).startswith(description_digest)):
        return False
    body = bundle.body(concept.id)
    if file != source_of(concept):
        body = re.sub(_TITLE, "", body)  # a copy often has its own
    if not all(_lines_of(part, file) in loaded_lines for part in re.split(_FENCE, body)):
        return False
    return not freshness_of(bundle, concept).suspect


def _lines_in_file(root: str, file: str) -> str:
    text = read_any_text(os.path.join(root, file)).removeprefix(BOM)
    return _lines_of(re.sub(_FENCE, "", text), file)


def _lines_of(text: str, file: str) -> str:
    """The lines that are not blank, evenly spaced, each between line ends.

    A link's target loses the way to the folder of `file`, which import rewrites.
    """
    folder = re.escape(posixpath.dirname(file))
    text = re.sub(rf"(?<=\]\()(?:\.{{0,2}}/)*(?:{folder}/)?", "", re.sub(_NOT_COMPARED, "", text))
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    return "\n".join(["", *lines, ""])
