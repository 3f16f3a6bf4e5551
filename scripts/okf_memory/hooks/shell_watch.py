"""Watching a shell command for changes to governed files and to holds.

Not all that a command will change can be told beforehand, so we look before it and after it.
"""

import json
import os
import time
from typing import TYPE_CHECKING, NamedTuple

from okf_memory.clients.decision import SILENCE, Decision
from okf_memory.format.concept import RESERVED, Concept
from okf_memory.git.run import read_blob
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.hooks.rule_finder import RuleFinder
from okf_memory.hooks.shell_changed_files import WorktreeState
from okf_memory.hooks.shell_scope import Scope
from okf_memory.hooks.shell_worktrees import (
    Changes,
    governed_submodules,
    linked_worktrees_around,
    observe_before,
    worktrees_around,
)
from okf_memory.locations import is_inside, relative_path
from okf_memory.shell.reading import Reach
from okf_memory.store.bundle import Bundle, ScopedConcept
from okf_memory.store.bundle_signs import OWN_FOLDER, is_bundle
from okf_memory.store.cache import concept_from
from okf_memory.store.discovery import is_whole_repository
from okf_memory.store.journal import was_written_here

if TYPE_CHECKING:
    from okf_memory.hooks.own_work import Work


class Before(NamedTuple):
    """How things stood before the command. It is kept as JSON, which makes lists of tuples."""

    reach: Reach
    worktrees: dict[str, tuple[WorktreeState, Scope]]  # by root
    submodules: list[str]  # those of the roots that are submodules
    guarded: dict[str, list[str]]  # by bundle, the concepts that only a person may weaken
    to_come: list[str]  # the folders that the command may make, and that may be new worktrees
    time: float


def look_before(
    finder: RuleFinder, folders: set[str], to_come: list[str], reach: Reach
) -> Before | None:
    """The state of the worktrees around the folders. None if no bundle is near."""
    # A folder may come to be in a worktree that is already there.
    roots = worktrees_around(finder, folders.union(to_come))
    if not roots:
        return None
    submodules = []
    for root in roots:
        submodules += governed_submodules(finder, root)
    worktrees = {root: observe_before(finder, root, reach) for root in {*roots, *submodules}}
    guarded = {}
    for bundle in finder.opened():
        # A copy of what is not checked out changes only as git's index does.
        if bundle.scope == "project" and is_inside(bundle.path, bundle.root):
            guarded[bundle.path] = [json.dumps(each) for each in bundle.cache.guarded_concepts()]
    return Before(reach, worktrees, submodules, guarded, to_come, time.time())


def uncommitted_files(before: Before) -> list[str]:
    """The real paths of the watched files that differed from HEAD before the command."""
    paths = []
    for root, (state, _) in before.worktrees.items():
        paths += [os.path.join(root, os.path.normpath(path)) for path in state.hashes]
    return paths


def changes_since(finder: RuleFinder, kept: Before) -> Changes:
    before = Before(*kept)
    changes = Changes(finder, Reach(*before.reach), list(before.guarded))
    for root, (state, scope) in before.worktrees.items():
        changes.add_worktree(root, WorktreeState(*state), Scope(*scope), root in before.submodules)
    for root in linked_worktrees_around(before.to_come) - before.worktrees.keys():
        changes.add_new_worktree(root)
    return changes


def look_after(
    finder: RuleFinder, kept: Before, conversation: Conversation
) -> tuple[Decision, list[GovernedFile], "dict[str, Work]"]:
    """The alarm, if there is cause, the changed files that have rules, and the agent's work."""
    before = Before(*kept)
    changes = changes_since(finder, before)
    for path, work in changes.work.items():
        from okf_memory.hooks.own_steps import OwnSteps  # most commands change nothing

        conversation.note_change(path, work.start)
        OwnSteps(conversation).note_start(work.root, work.start, before.time)

    deeds = []
    guarded = {}
    for bundle_path, records in before.guarded.items():
        guarded[bundle_path] = [concept_from(record) for record in records]
        deeds += _deeds_in_bundle(finder, bundle_path, guarded[bundle_path], changes)

    for bundle in finder.opened():
        if bundle.scope == "project" and bundle.path not in guarded:
            deeds += _deeds_in_other_bundle(bundle, changes)

    holds_met: dict[tuple[str, str], ScopedConcept] = {}
    files = []
    for path in sorted(changes.own):
        file = finder.governing_real_path(path)
        if any(_is_part_of(finder, bundle_path, path) for bundle_path in guarded):
            continue
        rules = file.of_tier("hold", "constraint")
        if rules and (path in changes.work or file.of_tier("hold")):
            files.append(GovernedFile(path, rules))
        holds = [hold for hold in file.of_tier("hold") if not _is_new(hold, guarded, changes)]
        if holds and not conversation.is_approved(path):
            from okf_memory.hooks.alarm import change_of_held_file  # few commands raise one

            deeds.append(change_of_held_file(path, holds[0]))
            holds_met.update({(bundle.path, hold.id): (bundle, hold) for bundle, hold in holds})
    if not deeds:
        return SILENCE, files, changes.work
    from okf_memory.hooks.alarm import raise_alarm

    # The other holds are quoted in full, with the rules that follow the alarm.
    sent_earlier = [hold for hold in holds_met.values() if conversation.was_sent(hold)]
    return raise_alarm("command", deeds, sent_earlier), files, changes.work


def _is_part_of(finder: RuleFinder, bundle_path: str, path: str) -> bool:
    """Whether a file is the bundle's own. One that is a whole repository has code in it too."""
    if not is_inside(path, bundle_path):
        return False
    if not is_whole_repository(bundle_path):
        return True
    name = relative_path(path, bundle_path)
    if name.startswith(f"{OWN_FOLDER}/") or os.path.basename(name) in RESERVED:
        return True
    return finder.open(bundle_path)[0].bundle.get(name.removesuffix(".md")) is not None


def _deeds_in_bundle(
    finder: RuleFinder, bundle_path: str, guarded: list[Concept], changes: Changes
) -> list[str]:
    """What the command did to a bundle's concepts that only a person may do."""
    before = {concept.id: concept for concept in guarded}
    if not is_bundle(bundle_path):
        for rule in guarded:
            binds = rule.holds or rule.has_checks
            if binds and not changes.are_explained_by_git(_file_of(bundle_path, rule)):
                return ["removes the bundle, and its holds and checks with it"]
        return []
    bundle = finder.open(bundle_path)[0].bundle
    now = {concept.id: concept for concept in bundle.cache.guarded_concepts()}
    deeds = []
    for concept_id in sorted(before.keys() | now.keys()):
        if before.get(concept_id) == now.get(concept_id):
            continue
        file = _file_of(bundle_path, before.get(concept_id) or now[concept_id])
        if not changes.are_explained_by_git(file):
            old = before.get(concept_id)
            deeds.append(_deed_needing_person(bundle, concept_id, old, file in changes.stashed))
    return [deed for deed in deeds if deed]


def _deeds_in_other_bundle(bundle: Bundle, changes: Changes) -> list[str]:
    """The same for a package's bundle that was not looked at before, as git had it unchanged."""
    deeds = []
    for path, commit in changes.own.items():
        if commit and is_inside(path, bundle.path) and path.endswith(".md"):
            from okf_memory.secrets.parsed_files import parse_redacted  # it loads the YAML parser

            concept_id = relative_path(path, bundle.path).removesuffix(".md")
            before = None
            if content := read_blob(bundle.root, f"{commit}:{relative_path(path, bundle.root)}"):
                before, _ = parse_redacted(f"{concept_id}.md", content, bundle.path)
            deeds.append(_deed_needing_person(bundle, concept_id, before, was_stashed=False))
    return [deed for deed in deeds if deed]


def _deed_needing_person(
    bundle: Bundle, concept_id: str, before: Concept | None, was_stashed: bool
) -> str | None:
    from okf_memory.governance.authority import change_needing_person  # seldom needed

    after = bundle.get(concept_id) or bundle.moved_from(concept_id)
    if after is None and before and not before.path.endswith(".md"):
        after = bundle.get(before.path.rpartition(".")[0])  # its ending may have been mended
    # If the command ran okf, the write has passed these guards already.
    if after and was_written_here(bundle.path, after.hash) and not was_stashed:
        return None
    return change_needing_person(before, after, bundle.path)


def _is_new(hold: ScopedConcept, guarded: dict[str, list[Concept]], changes: Changes) -> bool:
    """Whether the command itself made the hold."""
    bundle, concept = hold
    was_there = any(each.id == concept.id and each.holds for each in guarded.get(bundle.path, []))
    return not was_there and _file_of(bundle.path, concept) in changes.own


def _file_of(bundle_path: str, concept: Concept) -> str:
    return os.path.join(bundle_path, os.path.normpath(concept.path))
