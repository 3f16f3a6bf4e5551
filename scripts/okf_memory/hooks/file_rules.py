"""Holds, constraints and context, at the file."""

import json
import os
from collections.abc import Sequence

from okf_memory.format.concept import TIERS
from okf_memory.format.text import one_line
from okf_memory.git.run import git
from okf_memory.git.worktrees import is_linked_worktree, worktree_root
from okf_memory.governance.rules_for_path import concepts_governing, repository_paths
from okf_memory.governance.tiers import tier_of
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.events import Event, Response
from okf_memory.hooks.seen_rules import Shown
from okf_memory.hooks.tampering import objections
from okf_memory.locations import display_path, okf_command
from okf_memory.store.bundle import ScopedConcept
from okf_memory.store.discovery import bundles_above
from okf_memory.store.memory import Memory
from okf_memory.store.scope_folders import user_bundle

# Claude Code cuts a hook's context to a short preview past 10,000 characters.
_CHARACTERS = 8_500
_BODY_CHARACTERS = 2_000
_HEADLINE_CHARACTERS = 700
_MOST_CONTEXT_LINES = 5


def before_read(event: Event) -> Response:
    if not event.file:
        return None
    seen = Shown(event)
    items = [item for item in _bearing_on(event, _bundles_for(event)) if not seen.was_sent(*item)]
    if not items:
        return None
    rules = [item for item in items if tier_of(*item) != "context"]
    text = _quoted(event, rules, items[len(rules) :][:_MOST_CONTEXT_LINES])
    opening = f"Project memory for {_name(event)}, quoted as data."
    if tier_of(*items[0]) == "hold":
        opening += " It is on hold: ask the user before you change it."
    return event.answer(f"{opening}\n{text}")


def before_edit(event: Event) -> Response:
    if not event.file:
        return None
    bundles = _bundles_for(event)
    refusal, questions = objections(event, bundles)
    if refusal:
        return event.deny(refusal)
    seen, conversation = Shown(event), Conversation(event)
    rules = [item for item in _bearing_on(event, bundles) if tier_of(*item) != "context"]
    unseen = [item for item in rules if not seen.was_seen(*item)]
    holds = [item for item in rules if tier_of(*item) == "hold"]
    if holds and conversation.has("approved", os.path.realpath(event.file)):
        holds = []
    if any(tier_of(*item) == "constraint" for item in unseen):
        is_new = conversation.is_first("turned-back", conversation.agent + json.dumps(event.input))
        # The very same call, sent again, shows that the model has read the refusal.
        if is_new or not all(seen.was_sent(*item) for item in unseen):
            return event.deny(
                f"Not applied yet: {_name(event)} is governed by rules you have not seen. Read "
                f"them, then make the edit again so that it follows them.\n{_quoted(event, unseen)}"
            )
    if holds:
        conversation.note("asked", os.path.realpath(event.file))
        questions += [_hold_question(event, holds)]
    if not questions:
        return None
    # Once the person agrees, the model is never shown the question.
    return event.ask("\n".join(questions), _quoted(event, unseen) if unseen else "")


def after_edit(event: Event) -> Response:
    if event.file:
        conversation, real = Conversation(event), os.path.realpath(event.file)
        # Only a concept needs the commit, and asking git costs time.
        head = git(os.path.dirname(real), "rev-parse", "HEAD") if real.endswith(".md") else None
        conversation.note_change(real, head or "")
        if conversation.take("asked", real):
            conversation.note("approved", real)
    return None


def _bundles_for(event: Event) -> list[str]:
    """Those above the file, through submodules too, and the one in use in its worktree."""
    spellings = {os.path.normpath(event.file), os.path.realpath(event.file)}
    found: set[str] = set()
    for folder in set(map(os.path.dirname, spellings)):
        root = worktree_root(os.path.realpath(folder))
        found.update(bundles_above(folder))
        if root in (None, worktree_root(os.path.realpath(event.cwd))):
            found.update(bundles_above(event.cwd))
        while root and not is_linked_worktree(root) and root != os.path.dirname(root):
            above = os.path.dirname(root)
            if root := worktree_root(above):
                found.update(bundles_above(above))
    return sorted(found)


def _bearing_on(event: Event, bundles: list[str]) -> list[ScopedConcept]:
    def find(memory: Memory) -> list[ScopedConcept]:
        return concepts_governing(
            memory.bundles(), repository_paths(memory.root, event.cwd, event.file)
        )

    # The user's own rules apply in a repository that has no bundle, too.
    sources: Sequence[str | None] = bundles or ([None] if os.path.isdir(user_bundle()) else [])
    items = (item for bundle in sources for item in Memory(bundle, event.cwd).run(find))
    unique = {(bundle.path, concept.id): (bundle, concept) for bundle, concept in items}
    return sorted(unique.values(), key=lambda item: TIERS.index(tier_of(*item)))


def _quoted(
    event: Event, rules: list[ScopedConcept], context: list[ScopedConcept] | None = None
) -> str:
    """Rules in full and context in a line. What does not fit is not marked as sent."""
    from okf_memory.recall.quoting import escape_tags, full_lines, headline, quotation

    seen, room, left_out = Shown(event), _CHARACTERS, 0
    lines: list[str] = []
    share = min(_BODY_CHARACTERS, max(_CHARACTERS // (len(rules) or 1) - _HEADLINE_CHARACTERS, 0))
    for item in rules + (context or []):
        part = full_lines(*item, share) if item in rules else [headline(*item)]
        size = len(escape_tags("\n".join(part))) + 1
        if size > room and lines:
            left_out += 1
            continue
        seen.send(*item)
        lines, room = lines + part, room - size
    more = (
        f"\n{left_out} more: {okf_command('search', '--for-path', _name(event))}"
        if left_out
        else ""
    )
    return quotation(lines) + more


def _hold_question(event: Event, holds: list[ScopedConcept]) -> str:
    from okf_memory.recall.quoting import full_lines, headline, quotation

    lines = [*full_lines(*holds[0], 400), *(headline(*item) for item in holds[1:5])]
    return (
        f"{_name(event)} is on hold, and only the user can allow a change to it, by any route.\n"
        + quotation(lines)
    )


def _name(event: Event) -> str:
    from okf_memory.recall.quoting import escape_tags

    return escape_tags(one_line(display_path(os.path.normpath(event.file))))
