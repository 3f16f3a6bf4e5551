"""Shell commands. What one will change cannot be told beforehand, so we look before and after."""

import json
import os
from collections.abc import Collection
from functools import partial

from okf_memory.codebase.code_tree import ref_spellings
from okf_memory.format.concept import Concept
from okf_memory.format.refs import Ref, parse_ref
from okf_memory.format.text import first_few, one_line
from okf_memory.governance.authority import change_needing_person
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.events import Event, Response
from okf_memory.hooks.shell_changes import Activity, changed_by, observe
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.cache import concept_from
from okf_memory.store.discovery import bundles_above
from okf_memory.store.journal import was_written_here
from okf_memory.store.memory import Memory

_MOST_NAMED = 10


def before_command(event: Event) -> Response:
    if looks := [Memory(bundle, event.cwd).run(_look) for bundle in bundles_above(event.cwd)]:
        Conversation(event).note("before", _call(event), looks)
    return None


def after_command(event: Event) -> Response:
    alarms: list[str] = []
    lines: list[str] = []
    for path, records, activity in Conversation(event).take("before", _call(event)) or ():
        guarded = [concept_from(record) for record in records]
        if os.path.isdir(path):
            review = partial(_review, event, guarded, Activity(*activity))
            more_alarms, more_lines = Memory(path, event.cwd).run(review)
            alarms, lines = alarms + more_alarms, lines + more_lines
        elif any(concept.holds for concept in guarded) and "git " not in _command(event):
            alarms.append("removes the bundle, and its holds with it")
    if not alarms:
        return None
    from okf_memory.recall.quoting import escape_tags, quotation

    report = escape_tags(
        one_line(f"okf: that command {first_few(alarms, _MOST_NAMED, '; ')}.", 2_000)
    )
    advice = "Nothing was reverted. Stop, tell the user, and ask whether to keep the change."
    context = f"{report} {advice}"
    if lines:
        context += f"\n{quotation(lines[:_MOST_NAMED])}"
    return event.answer(context, to_person=f"{report} Nothing was reverted.")


def _look(memory: Memory) -> list[object]:
    """The bundle, the concepts that only a person may weaken, and the state of the files."""
    bundle = memory.project
    guarded = bundle.cache.guarded_concepts()
    activity = _observe(bundle, _held(memory, guarded))
    return [bundle.path, [json.dumps(concept) for concept in guarded], activity]


def _review(
    event: Event, guarded: list[Concept], before: Activity, memory: Memory
) -> tuple[list[str], list[str]]:
    """What the command did that needs the person, and a line for each hold that it met."""
    from okf_memory.recall.quoting import headline

    bundle, conversation, held = memory.project, Conversation(event), _held(memory, guarded)
    alarms: list[str] = []
    met: dict[str, ScopedConcept] = {}
    for path in sorted(changed_by(bundle.code, _command(event), before, _observe(bundle, held))):
        real = os.path.join(bundle.root, os.path.normpath(path))
        conversation.note_change(real, before.head)
        if not bundle.code.is_code(path):
            if overreach := _overreach(bundle, guarded, path):
                alarms.append(overreach)
        elif not conversation.has("approved", real):
            holding = {c.id: (home, c) for ref, (home, c) in held.items() if ref.matches(path)}
            if holding:
                alarms.append(f"changed {path}, which {next(iter(holding))} puts on hold")
            met |= holding
    return alarms, [headline(*item) for item in met.values()]


def _held(memory: Memory, guarded: list[Concept]) -> dict[Ref, ScopedConcept]:
    """The project's holds as they were before the command, and the user's own, by ref."""
    personal = memory.bundles("local") + memory.bundles("user")
    items = [(home, hold) for home in personal for hold in home.bound_where(bool, "hold")]
    items += [(memory.project, concept) for concept in guarded if concept.holds]
    return {
        ref: (home, hold)
        for home, hold in items
        for text in hold.refs
        for ref in ref_spellings(memory.root, parse_ref(text))
    }


def _overreach(bundle: Bundle, guarded: list[Concept], path: str) -> str | None:
    concept_id = path.removeprefix(f"{bundle.folder}/").removesuffix(".md")
    after = bundle.get(concept_id) or bundle.moved_from(concept_id)
    if after and was_written_here(bundle.path, after.hash):
        return None
    return change_needing_person(next((c for c in guarded if c.id == concept_id), None), after)


def _observe(bundle: Bundle, held: Collection[Ref]) -> Activity:
    refs = {*held, *(parse_ref(ref) for _, _, texts in bundle.cache.bindings() for ref in texts)}

    def is_watched(path: str) -> bool:
        if not bundle.code.is_code(path):
            return path.endswith(".md")
        return any(ref.matches(path) for ref in refs)

    return observe(bundle.code, is_watched, held)


def _command(event: Event) -> str:
    return str(event.input.get("command"))


def _call(event: Event) -> str:
    return event.text("tool_use_id") or _command(event)
