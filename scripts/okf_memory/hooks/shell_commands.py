"""Before and after a shell command.

Before it, it is turned back if a check forbids it, and the person is asked if it plainly writes to
a held file. After it, the agent gets the rules of the files that it named or changed, those that it
changed are checked, and any other change to a held file raises an alarm.

These hooks run at every command, so for one that only reads they just look up `forbid_command`.
"""

import os
from typing import TYPE_CHECKING, NamedTuple

from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import EditDone, Shell, ShellDone
from okf_memory.format.concept import CHECKS_KEY, MARK, Concept
from okf_memory.hooks.conversation import Conversation

if TYPE_CHECKING:
    from okf_memory.hooks.governed_file import GovernedFile
    from okf_memory.hooks.own_changes import Standing
    from okf_memory.hooks.rule_finder import RuleFinder
    from okf_memory.hooks.shell_watch import Before
    from okf_memory.shell.script import Step
    from okf_memory.store.bundle import ScopedConcept

_CHECK_THE_CHANGE = "Check that what the command changed follows these rules."


class _Call(NamedTuple):
    """What is kept of a command until it has ended."""

    cwd: str  # where it started; it may end elsewhere
    named: list[str]
    asked: list[str]  # the held files that the person was asked about
    before: "Before | None"  # None if it only reads, or no bundle is near
    standings: "dict[str, Standing]"  # of the concepts whose files git cannot show as they were
    patched: tuple[str, ...] = ()  # the files that its patches change


def before_command(event: Shell, conversation: Conversation) -> Decision:
    from okf_memory.shell.script import read_steps

    steps = read_steps(event.command, event.dialect, event.origin.cwd)
    if "*** Begin Patch" not in event.command:
        return _before_steps(event, steps, (), conversation)
    from okf_memory.hooks.file_rules import before_edit
    from okf_memory.hooks.shell_patches import edit_by_patches

    edit = edit_by_patches(event, steps)
    decision = before_edit(edit, conversation)
    if decision.verdict == "deny":
        return decision
    patched = tuple(change.path for change in edit.changes)
    return combine(decision, _before_steps(event, steps, patched, conversation))


def _before_steps(
    event: Shell, steps: "list[Step]", patched: tuple[str, ...], conversation: Conversation
) -> Decision:
    from okf_memory.shell.reading import folders_to_come, named_paths, places_reached, reach_of

    cwd = event.origin.cwd
    named = named_paths(steps)
    reach = reach_of(steps)
    if not any(reach):
        if named:
            conversation.keep_for_command(event.call, _Call(cwd, named, [], None, {}))
        checked = _checked_concepts_near(event, steps)
        return _check_command(event, steps, checked, conversation)
    from okf_memory.hooks.governed_file import checked_concepts_in
    from okf_memory.hooks.rule_finder import with_rule_finder
    from okf_memory.hooks.shell_question import question_about, warn_of_unchecked_writes
    from okf_memory.hooks.shell_watch import look_before, uncommitted_files

    def decide(finder: "RuleFinder") -> Decision:
        before = look_before(finder, {cwd, *places_reached(steps)}, folders_to_come(steps), reach)
        decision, asked = question_about(event, steps, finder, conversation)
        near = finder.opened()
        checked = checked_concepts_in(near, cwd)
        if not any(bundle.scope == "project" for bundle in near):
            checked = _checked_concepts_near(event, steps)
        if checked and before:
            _keep_for_checks(event, finder, before, conversation)
        if reach.edits and decision == SILENCE:
            decision = warn_of_unchecked_writes(finder)
        standings = {}
        if before and reach.edits:
            # In a large repository not every file is looked at, so the named ones count too.
            paths = [*map(os.path.realpath, named), *uncommitted_files(before)]
            standings = _standings_of([finder.governing_real_path(path) for path in paths])
        if before or asked or named or patched:
            call = _Call(cwd, named, asked, before, standings, patched)
            conversation.keep_for_command(event.call, call)
        return combine(_check_command(event, steps, checked, conversation), decision)

    return with_rule_finder(cwd, event.origin.launch_folder, decide)


def _keep_for_checks(
    event: Shell, finder: "RuleFinder", before: "Before", conversation: Conversation
) -> None:
    from okf_memory.hooks.checked_shell_changes import keep_uncommitted_texts
    from okf_memory.shell.reading import may_detach

    keep_uncommitted_texts(finder, before, conversation)
    if before.reach.edits and (event.is_in_background or may_detach(event.command)):
        conversation.note_left_running(before)


def _checked_concepts_near(event: Shell, steps: "list[Step]") -> "list[ScopedConcept]":
    """The rules with checks where the command runs, or else where the conversation started."""
    from okf_memory.hooks.governed_file import bundles_for_file, checked_concepts_in, memories_of

    cwd = event.origin.cwd
    launch_folder = event.origin.launch_folder
    bundles = set()
    for folder in {cwd, *filter(None, (step.path(".") for step in steps))}:
        bundles.update(bundles_for_file(os.path.join(folder, "any"), cwd))
    if launch_folder and not bundles:
        bundles.update(bundles_for_file(os.path.join(launch_folder, "any"), launch_folder))
    found = {}
    for memory in memories_of(sorted(bundles), cwd):
        for bundle, concept in memory.run(lambda each: checked_concepts_in(each.bundles(), cwd)):
            found[bundle.path, concept.id] = (bundle, concept)
    return list(found.values())


def _check_command(
    event: Shell, steps: "list[Step]", checked: "list[ScopedConcept]", conversation: Conversation
) -> Decision:
    if MARK not in event.command:
        checked = [(bundle, rule) for bundle, rule in checked if _is_about_commands(rule)]
    if not checked:
        return SILENCE
    from okf_memory.hooks.checked_commands import check_before_command

    return check_before_command(event, steps, checked, conversation)


def _is_about_commands(rule: Concept) -> bool:
    """Whether a rule may have a `forbid_command`, be it mistyped. This loads none of the engine."""
    return not rule.refs or "forbid_command" in str(rule.fields[CHECKS_KEY])


def _standings_of(files: "list[GovernedFile]") -> "dict[str, Standing]":
    if not any(file.concepts for file in files):
        return {}
    from okf_memory.hooks.own_changes import standings_of

    return standings_of(files)


def note_question(event: Shell, paths: list[str], conversation: Conversation) -> None:
    """Have these held files count as approved if the command runs."""
    conversation.keep_for_command(event.call, _Call(event.origin.cwd, [], paths, None, {}))


def after_command(event: ShellDone, conversation: Conversation) -> Decision:
    allowed_marks = conversation.approve_checked_call(event.call)
    kept = conversation.take_for_command(event.call)
    if not kept:
        return SILENCE
    call = _Call(*kept)
    # The command ran, so the person agreed.
    for path in call.asked:
        conversation.note_approved(path)
    after_patches = SILENCE
    if call.patched:
        from okf_memory.hooks.after_edit import after_edit

        after_patches = after_edit(EditDone(event.origin, list(call.patched)), conversation)
    from okf_memory.hooks.rule_finder import quote_rules, with_rule_finder

    def decide(finder: "RuleFinder") -> Decision:
        alarm = SILENCE
        files: list[GovernedFile] = []
        suspects = ""
        if call.before:
            from okf_memory.hooks.shell_watch import look_after

            alarm, files, work = look_after(finder, call.before, conversation)
            bound = [finder.governing_real_path(path) for path in sorted(work)]
            if checked := [file for file in bound if file.has_checks]:
                from okf_memory.hooks.checked_shell_changes import check_changed_files

                found = check_changed_files(checked, work, allowed_marks, conversation)
                alarm = combine(alarm, found)
            if work:
                from okf_memory.hooks.own_changes import tell_of_suspects

                changes = {path: each.start for path, each in work.items()}
                suspects = tell_of_suspects(bound, changes, call.standings, conversation)
        changed = {file.path for file in files}
        files += [finder.governing(path) for path in call.named if path not in changed]
        rules = quote_rules(
            files, conversation, beside=alarm.context + suspects + _CHECK_THE_CHANGE
        )
        if rules and any(file.of_tier("constraint") and file.path in changed for file in files):
            rules += f"\n{_CHECK_THE_CHANGE}"
        if rules and alarm.context:
            from okf_memory.hooks.rule_messages import without_repeats

            alarm = alarm._replace(context=without_repeats(alarm.context, rules))
        return alarm._replace(context="\n".join(filter(None, [alarm.context, rules, suspects])))

    return combine(after_patches, with_rule_finder(call.cwd, event.origin.launch_folder, decide))
