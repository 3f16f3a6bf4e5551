"""Watching a shell command for changes to held files and to holds.

What a command will change cannot be told beforehand, so we look before it and after it.
"""

import json
import os
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.clients.events import Shell, ShellDone
from okf_memory.format.concept import Concept, is_markdown
from okf_memory.format.refs import Ref, parse_refs
from okf_memory.format.text import first_few, one_line
from okf_memory.governance.authority import change_needing_person
from okf_memory.governance.rules_for_path import refs_of_hold
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.shell_changed_files import WorktreeState, files_changed_by, observe_worktree
from okf_memory.recall.quoting import escape_tags, headline, quotation
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.cache import concept_from
from okf_memory.store.discovery import bundles_above
from okf_memory.store.journal import was_written_here
from okf_memory.store.memory import Memory

_MOST_NAMED = 10
_REPORT_CHARACTERS = 2_000


class _Before(NamedTuple):
    """One bundle and its worktree as they were before the command."""

    bundle_path: str
    guarded: list[Concept]  # those that only a person may weaken
    worktree: WorktreeState


class _Alarms(NamedTuple):
    """What a command did that needs the person."""

    deeds: list[str]  # each follows the words "that command"
    hold_lines: list[str]  # a headline for each hold whose files it changed


def before_command(event: Shell, conversation: Conversation) -> Decision:
    records = []
    for bundle_path in bundles_above(event.origin.cwd):
        before = Memory(bundle_path, event.origin.cwd).run(_look_before)
        guarded = [json.dumps(concept) for concept in before.guarded]
        records.append([before.bundle_path, guarded, before.worktree])
    if records:
        conversation.keep_for_command(event.call, records)
    return SILENCE


def after_command(event: ShellDone, conversation: Conversation) -> Decision:
    deeds = []
    hold_lines = []
    for bundle_path, records, worktree in conversation.take_for_command(event.call):
        guarded = [concept_from(record) for record in records]
        before = _Before(bundle_path, guarded, WorktreeState(*worktree))
        if os.path.isdir(bundle_path):
            look_after = partial(_look_after, event.command, before, conversation)
            alarms = Memory(bundle_path, event.origin.cwd).run(look_after)
            deeds += alarms.deeds
            hold_lines += alarms.hold_lines
        elif any(concept.holds for concept in guarded) and "git " not in event.command:
            deeds.append("removes the bundle, and its holds with it")
    if not deeds:
        return SILENCE
    return _raise_alarm(_Alarms(deeds, hold_lines))


def _raise_alarm(alarms: _Alarms) -> Decision:
    deeds = first_few(alarms.deeds, _MOST_NAMED, "; ")
    report = escape_tags(one_line(f"okf: that command {deeds}.", _REPORT_CHARACTERS))
    notice = f"{report} Nothing was reverted."
    context = f"{notice} Stop, tell the user, and ask whether to keep the change."
    if alarms.hold_lines:
        context += f"\n{quotation(alarms.hold_lines[:_MOST_NAMED])}"
    return Decision(context=context, notice=notice)


def _look_before(memory: Memory) -> _Before:
    bundle = memory.project
    guarded = bundle.cache.guarded_concepts()
    return _Before(bundle.path, guarded, _observe(bundle, _holds_by_ref(memory, guarded)))


def _look_after(
    command: str, before: _Before, conversation: Conversation, memory: Memory
) -> _Alarms:
    bundle = memory.project
    holds_by_ref = _holds_by_ref(memory, before.guarded)
    after = _observe(bundle, holds_by_ref)
    deeds = []
    holds_met: dict[str, ScopedConcept] = {}
    for path in sorted(files_changed_by(bundle.code, command, before.worktree, after)):
        real_path = os.path.join(bundle.root, os.path.normpath(path))
        conversation.note_change(real_path, before.worktree.head)
        if not bundle.code.is_code(path):
            if deed := _concept_change_needing_person(bundle, before.guarded, path):
                deeds.append(deed)
        elif not conversation.is_approved(real_path):
            holds = _holds_on(path, holds_by_ref)
            if holds:
                deeds.append(f"changed {path}, which {next(iter(holds))} puts on hold")
            holds_met.update(holds)
    return _Alarms(deeds, [headline(*hold) for hold in holds_met.values()])


def _holds_by_ref(memory: Memory, guarded: list[Concept]) -> dict[Ref, ScopedConcept]:
    """The project's holds among `guarded`, and the user's own holds, by each of their refs."""
    holds = []
    for bundle in memory.bundles("local") + memory.bundles("user"):
        holds += [(bundle, hold) for hold in bundle.holds()]
    holds += [(memory.project, concept) for concept in guarded if concept.holds]
    by_ref = {}
    for bundle, hold in holds:
        for ref in refs_of_hold(memory.root, bundle, hold):
            by_ref[ref] = (bundle, hold)
    return by_ref


def _holds_on(path: str, holds_by_ref: dict[Ref, ScopedConcept]) -> dict[str, ScopedConcept]:
    """The holds that cover a file, by id."""
    found = {}
    for ref, (bundle, hold) in holds_by_ref.items():
        if ref.matches(path):
            found[hold.id] = (bundle, hold)
    return found


def _concept_change_needing_person(bundle: Bundle, guarded: list[Concept], path: str) -> str | None:
    """What the command did to the concept at `path` that only a person may do, if anything."""
    concept_id = path.removeprefix(f"{bundle.folder}/").removesuffix(".md")
    after = bundle.get(concept_id) or bundle.moved_from(concept_id)
    if after is None and not path.endswith(".md"):
        after = bundle.get(concept_id.rpartition(".")[0])  # its ending may have been mended
    # If the command ran okf, the write has passed these guards already.
    if after and was_written_here(bundle.path, after.hash):
        return None
    before = next((concept for concept in guarded if concept.id == concept_id), None)
    return change_needing_person(before, after)


def _observe(bundle: Bundle, held_refs: Collection[Ref]) -> WorktreeState:
    """The state of the bundle's Markdown, and of every file that a concept is bound to."""
    refs = set(held_refs)
    for _, _, texts in bundle.cache.bindings():
        refs.update(parse_refs(texts).values())

    def is_watched(path: str) -> bool:
        if not bundle.code.is_code(path):
            return is_markdown(path)
        return any(ref.matches(path) for ref in refs)

    return observe_worktree(bundle.code, is_watched, held_refs)
