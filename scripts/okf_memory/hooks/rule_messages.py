"""The words in which a file's concepts are put to the model and to the person."""

import os

from okf_memory.format.text import first_few, one_line
from okf_memory.governance.tiers import tier_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.file_rules import needs_approval
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.locations import display_path
from okf_memory.recall.fitting import fit_concepts
from okf_memory.recall.quoting import FullQuote, escape_tags, headline, quotation, size_of
from okf_memory.store.bundle import ScopedConcept

_MOST_NAMES = 5
_MOST_HELD_NAMED = 10
_NAME_WIDTH = 200
_MOST_HOLDS_IN_QUESTION = 5
_BODY_CHARACTERS_IN_QUESTION = 400


def at_read(files: list[GovernedFile], conversation: Conversation, beside: str = "") -> str:
    """The concepts of files that the agent reads. `beside` is any other text of the same reply."""
    opening = f"Project memory for {_names_of(files)}, quoted as data."
    held = [file for file in files if needs_approval(file, conversation)]
    if held and len(files) == 1:
        opening += " It is on hold: ask the user before you change it."
    elif held:
        opening += f" On hold, so ask the user before any change: {_names_of(held)}."
    if held and not conversation.client.can_ask:
        from okf_memory.hooks.allowing import names_to_type

        paths = tuple(os.path.realpath(file.path) for file in held)
        names = " ".join(names_to_type(paths, conversation.origin.cwd)) or "PATH"
        opening += f" They allow it by sending just this: `okf allow {names}`."
    opening += _on_allowed_holds(files, conversation)
    return f"{opening}\n{quote_concepts(files, conversation, beside + opening)}"


def turned_back(files: list[GovernedFile], conversation: Conversation) -> str:
    verb = "is" if len(files) == 1 else "are"
    opening = (
        f"Not applied yet: {_names_of(files)} {verb} governed by rules you have not seen. Read "
        "them, then make the edit again so that it follows them."
    )
    opening += _on_allowed_holds(files, conversation)
    return f"{opening}\n{quote_concepts(files, conversation, opening)}"


def _on_allowed_holds(files: list[GovernedFile], conversation: Conversation) -> str:
    """Without this, a hold that is quoted after the person's yes would read as a no."""
    held = [file for file in files if file.of_tier("hold")]
    allowed = [file for file in held if not needs_approval(file, conversation)]
    if not allowed:
        return ""
    return f" The user has already allowed changes to {_names_of(allowed)}."


def hold_questions(files: list[GovernedFile]) -> list[str]:
    """The questions about held files, which quote each hold once."""
    first_of_each_hold: dict[tuple[str, str], GovernedFile] = {}
    for file in files:
        bundle, hold = file.concepts[0]
        first_of_each_hold.setdefault((bundle.path, hold.id), file)
    explained = list(first_of_each_hold.values())[:_MOST_HOLDS_IN_QUESTION]
    questions = [_hold_question(file) for file in explained]
    if others := [_name_of(file) for file in files if file not in explained]:
        questions.append(f"It changes more held files: {first_few(others, _MOST_HELD_NAMED)}.")
    return questions


def _hold_question(file: GovernedFile) -> str:
    first, *others = file.of_tier("hold")[:_MOST_HOLDS_IN_QUESTION]
    lines = FullQuote(*first).cut(_BODY_CHARACTERS_IN_QUESTION)
    lines += [headline(*hold) for hold in others]
    _keep_what_was_learnt([first, *others])
    opening = f"{_name_of(file)} is on hold, and only the user can allow a change to it"
    return f"{opening}, by any route.\n{quotation(lines)}"


def quote_concepts(files: list[GovernedFile], conversation: Conversation, beside: str = "") -> str:
    """The files' concepts, as many as fit one reply with the text `beside` them.

    Those whose text is shown are noted as sent.
    """
    concepts = _each_once(files)
    # Edits that are sent together each get an answer, and each answer brings further rules.
    unsent = [scoped for scoped in concepts if not conversation.was_sent(scoped)]
    frame = [beside, quotation([]), _more_to_come(len(concepts))]
    room = conversation.client.context_characters - size_of(frame)
    lines, shown = fit_concepts(unsent or concepts, room, conversation.just_made_suspect)
    _keep_what_was_learnt(concepts)

    # Only now, as a damaged cache may stop the fitting and have it run again.
    for scoped in shown:
        conversation.note_sent(scoped)
    waiting = _count_rules(unsent) - _count_rules(shown)
    if waiting <= 0:
        return quotation(lines)
    return f"{quotation(lines)}\n{_more_to_come(waiting)}"


def without_repeats(listing: str, rules: str) -> str:
    """A listing of offences, less the reasons that the `rules` after it give again."""
    lines = []
    for line in listing.split("\n"):
        name, _, reason = line.partition(": ")
        if name.startswith("- ") and f"\n{name} [" in rules and reason.rstrip(".…") in rules:
            line = f"{name}, quoted below:"
        lines.append(line)
    return "\n".join(lines)


def _more_to_come(count: int) -> str:
    return f"Rules that did not fit: {count}. They come with your next read or edit."


def _count_rules(concepts: list[ScopedConcept]) -> int:
    return sum(tier_of(*scoped) != "context" for scoped in concepts)


def _keep_what_was_learnt(concepts: list[ScopedConcept]) -> None:
    """Quoting looks at the code, and the next hook should not have to do that work again."""
    for bundle in {bundle for bundle, _ in concepts}:
        bundle.cache.save()


def _each_once(files: list[GovernedFile]) -> list[ScopedConcept]:
    found = {}
    for file in files:
        for bundle, concept in file.concepts:
            found[bundle.path, concept.id] = (bundle, concept)
    return list(found.values())


def _names_of(files: list[GovernedFile]) -> str:
    return first_few([_name_of(file) for file in files], _MOST_NAMES)


def _name_of(file: GovernedFile) -> str:
    return escape_tags(one_line(display_path(os.path.normpath(file.path)), _NAME_WIDTH))
