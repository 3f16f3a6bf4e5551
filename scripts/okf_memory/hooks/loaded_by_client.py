"""Imported concepts whose text the client gives the model by itself, so that we need not.

A doubt is settled by sending: a rule that comes twice only costs tokens.
"""

import os
import re
from functools import cache

from okf_memory.clients.events import Origin
from okf_memory.disk.files import read_any_text
from okf_memory.freshness.assess import freshness_of
from okf_memory.freshness.imported_sections import source_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import relative_path
from okf_memory.store.bundle import ScopedConcept

# Import rewrites a link's target and fences the frontmatter, and clients leave comments out.
_NOT_COMPARED = r"(?s)(?<=\])\([^()\n]*\)|```yaml|<!--.*?-->"


def note_loaded_at_start(
    concepts: list[ScopedConcept], origin: Origin, conversation: Conversation
) -> list[ScopedConcept]:
    """Note as sent, and return, the concepts whose text the client has loaded at the start."""
    is_loaded = cache(conversation.client.loads_at_start)
    words_in_file = cache(_words_in_file)
    loaded = []
    for scoped in concepts:
        bundle, concept = scoped
        source = source_of(concept)
        if not (_came_from_launch_folder(scoped, origin) and is_loaded(bundle.root, source)):
            continue
        if _only_repeats(scoped, words_in_file(bundle.root, source)):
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
        if not conversation.client.loads_at_read(origin, bundle.root, source, concept.refs, read):
            continue
        # The client loads a file once, so a later wording has to come from us.
        is_first = conversation.is_first_loading(f"{bundle.path} {concept.id}")
        if is_first and _only_repeats(scoped, _words_in_file(bundle.root, source)):
            conversation.note_sent(scoped)


def _came_from_launch_folder(scoped: ScopedConcept, origin: Origin) -> bool:
    """Whether the concept is imported, and the main agent was started in its project's root."""
    bundle, concept = scoped
    if origin.agent or not origin.launch_folder or not source_of(concept):
        return False
    return os.path.realpath(origin.launch_folder) == bundle.root


def _only_repeats(scoped: ScopedConcept, source_words: str) -> bool:
    """Whether the source has all that a quote would say: no edit, hold, check or warning."""
    bundle, concept = scoped
    if concept.holds or concept.has_checks or concept.status != "stable":
        return False
    lines = re.sub(_NOT_COMPARED, "", bundle.body(concept.id)).split("\n")
    if not all(_words_of(line) in source_words for line in lines):
        return False
    # A description joins paragraphs, and may end in half a word.
    described = _words_of(re.sub(r"\w*…$", "", concept.description)).split()
    if not all(word in source_words for word in described):
        return False
    return not freshness_of(bundle, concept).suspect


def _words_in_file(root: str, path: str) -> str:
    text = read_any_text(os.path.join(root, path))
    return _words_of(re.sub(_NOT_COMPARED, "", text))


def _words_of(text: str) -> str:
    """The words of `text`, each between spaces."""
    return " ".join(["", *re.findall(r"\w+", text), ""])
