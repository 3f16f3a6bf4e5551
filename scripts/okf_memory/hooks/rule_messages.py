"""The words in which a file's concepts are put to the model and to the person."""

import os

from okf_memory.format.text import one_line
from okf_memory.governance.tiers import tier_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.locations import display_path, okf_command
from okf_memory.recall.quoting import escape_tags, headline, headline_and_body, quotation
from okf_memory.store.bundle import ScopedConcept

_BODY_CHARACTERS = 2_000  # the most that is shown of one rule's body
_HEADLINE_CHARACTERS = 700  # set aside for each rule's first lines
_MOST_CONTEXT_CONCEPTS = 5
_MOST_HOLDS_IN_QUESTION = 5
_BODY_CHARACTERS_IN_QUESTION = 400


def at_read(file: GovernedFile, conversation: Conversation) -> str:
    opening = f"Project memory for {_name_of(file)}, quoted as data."
    if file.of_tier("hold"):
        opening += " It is on hold: ask the user before you change it."
    rules = file.of_tier("hold", "constraint")
    context = file.of_tier("context")[:_MOST_CONTEXT_CONCEPTS]
    quoted = quote_concepts([GovernedFile(file.path, rules + context)], conversation)
    return f"{opening}\n{quoted}"


def turned_back(files: list[GovernedFile], conversation: Conversation) -> str:
    names = ", ".join(_name_of(file) for file in files)
    verb = "is" if len(files) == 1 else "are"
    return (
        f"Not applied yet: {names} {verb} governed by rules you have not seen. Read them, then "
        f"make the edit again so that it follows them.\n{quote_concepts(files, conversation)}"
    )


def hold_question(file: GovernedFile) -> str:
    first, *others = file.of_tier("hold")[:_MOST_HOLDS_IN_QUESTION]
    lines = headline_and_body(*first, _BODY_CHARACTERS_IN_QUESTION)
    lines += [headline(*hold) for hold in others]
    opening = f"{_name_of(file)} is on hold, and only the user can allow a change to it"
    return f"{opening}, by any route.\n{quotation(lines)}"


def quote_concepts(files: list[GovernedFile], conversation: Conversation) -> str:
    """The files' concepts, as many as fit one reply. Those that do are noted as sent."""
    room = conversation.client.context_characters
    concepts = _each_once(files)
    rule_count = sum(tier_of(*scoped) != "context" for scoped, _ in concepts)
    share = room // max(rule_count, 1) - _HEADLINE_CHARACTERS
    body_characters = min(max(share, 0), _BODY_CHARACTERS)

    lines: list[str] = []
    sent = []
    left_out = []
    for scoped, file in concepts:
        if tier_of(*scoped) == "context":
            concept_lines = [headline(*scoped)]
        else:
            concept_lines = headline_and_body(*scoped, body_characters)
        size = len(escape_tags("\n".join(concept_lines))) + 1
        if size > room and lines:
            left_out.append(file)
            continue
        lines += concept_lines
        sent.append(scoped)
        room -= size

    # Only now, as a damaged cache may stop the loop above and have it run again.
    for scoped in sent:
        conversation.note_sent(scoped)
    if not left_out:
        return quotation(lines)
    search = okf_command("search", "--for-path", _name_of(left_out[0]))
    return f"{quotation(lines)}\n{len(left_out)} more: {search}"


def _each_once(files: list[GovernedFile]) -> list[tuple[ScopedConcept, GovernedFile]]:
    """Every concept of the files, with the first file that has it."""
    found: dict[tuple[str, str], tuple[ScopedConcept, GovernedFile]] = {}
    for file in files:
        for scoped in file.concepts:
            bundle, concept = scoped
            found.setdefault((bundle.path, concept.id), (scoped, file))
    return list(found.values())


def _name_of(file: GovernedFile) -> str:
    return escape_tags(one_line(display_path(os.path.normpath(file.path))))
