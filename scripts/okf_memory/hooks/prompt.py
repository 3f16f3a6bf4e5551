"""At each prompt: show the rules of the files that it mentions, and offer concepts that match it.

If capture is on, the prompt is kept too.
"""

import os

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Prompt
from okf_memory.hooks.conversation import ANSWER_LAST, Conversation
from okf_memory.recall.quoting import headline, quotation, size_of
from okf_memory.scopes.capture_setting import is_capturing
from okf_memory.search.prompt_hits import strong_hits
from okf_memory.search.prompt_paths import files_named_in
from okf_memory.store.bundle import deadline_soon
from okf_memory.store.memory import Memory

_OFFERS_CHARACTERS = 1_000  # of a reply, kept free for the offers
_OPENING = "Project memory that may bear on this (okf_show has any detail):"


def at_prompt(event: Prompt, conversation: Conversation) -> Decision:
    # A batch that the person interrupted is never reported as done.
    conversation.note_all_seen()
    conversation.withdraw_questions()  # an open one of a call without a name was declined
    if ANSWER_LAST in event.text:  # some clients send our request to go on as a prompt
        return SILENCE
    parts = []
    # Rules that had to wait for a later event would count as seen before they are.
    if conversation.client.takes_context(event):
        parts = _rules_for_mentions(event, conversation)
    memory = Memory(start=event.origin.cwd, deadline=deadline_soon())
    offers = memory.run(lambda _: _find_offers(memory, event, conversation))
    lines: list[str] = []
    for key, line in offers.items():
        fits = not parts or size_of([_OPENING, quotation([*lines, line])]) <= _OFFERS_CHARACTERS
        if fits and conversation.is_first_offer(key):
            lines.append(line)
    if lines:
        parts.append(f"{_OPENING}\n{quotation(lines)}")
    return Decision(context="\n".join(parts))


def _rules_for_mentions(event: Prompt, conversation: Conversation) -> list[str]:
    """What a read of the mentioned files would bring, if anything."""
    paths = [path for path in event.mentions if os.path.isfile(path)]
    named = files_named_in(event.text, event.origin.cwd)
    paths += [path for path in named if path not in paths]
    if not paths:
        return []
    from okf_memory.hooks.rule_finder import RuleFinder, quote_rules, with_rule_finder

    def quote(finder: RuleFinder) -> str:
        files = [finder.governing(path) for path in paths]
        return quote_rules(files, conversation, beside=" " * _OFFERS_CHARACTERS)

    rules = with_rule_finder(event.origin.cwd, event.origin.launch_folder, quote)
    # The model reads this before it can call any tool.
    conversation.note_all_seen()
    if not rules:
        return []
    return [rules]


def _find_offers(memory: Memory, event: Prompt, conversation: Conversation) -> dict[str, str]:
    """A line for each strong hit that the model has not been sent, by a key for the concept."""
    if not event.text:
        return {}
    if is_capturing(memory.root):
        _keep_for_capture(event.text, conversation)
    if event.text.startswith("/okf") or not memory.has_project_bundle():
        return {}
    offers = {}
    for bundle, concept in strong_hits(memory, event.text):
        if not conversation.was_sent((bundle, concept)):
            bundle.prefix_for_any_folder(memory.start)
            offers[f"{bundle.path} {concept.id}"] = headline(bundle, concept)
    return offers


def _keep_for_capture(prompt: str, conversation: Conversation) -> None:
    # Its patterns take time to compile, and capture is off for most people.
    from okf_memory.secrets.source_files import redact_code

    # A turn that the person interrupted has left its prompt behind.
    prompts = [conversation.take_prompt(), redact_code(prompt)]
    conversation.keep_prompt("\n\n".join(text for text in prompts if text))
