"""What happens before a read or an edit: rules are shown, and a held file needs the person."""

import os

from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import Edit, Read
from okf_memory.format.concept import IMPORT_KEY
from okf_memory.governance.tiers import tier_of, unreadable_holds
from okf_memory.hooks.conversation import Conversation
from okf_memory.hooks.governed_file import (
    CarriedHolds,
    GovernedFile,
    bundles_for_file,
    find_governing,
)
from okf_memory.hooks.tampering import check_for_tampering
from okf_memory.locations import display_path
from okf_memory.store.database import retry_without_cache

# hooks/rule_messages.py is imported only where there is something to say, as it loads the
# freshness code, and most files have no rules.


def before_read(event: Read, conversation: Conversation) -> Decision:
    """Show the file's concepts that this agent has not been sent."""
    return retry_without_cache(lambda: _decide_on_read(event, conversation))


def before_edit(event: Edit, conversation: Conversation) -> Decision:
    """Turn back an edit that breaks a check or has unseen constraints. Ask about a held file."""
    return retry_without_cache(lambda: _decide_on_edit(event, conversation))


def to_show_at_read(files: list[GovernedFile], conversation: Conversation) -> list[GovernedFile]:
    """The files whose reading brings concepts that the agent has not been sent, with just those."""
    found = []
    for file in files:
        unsent = [scoped for scoped in file.concepts if not conversation.was_sent(scoped)]
        if unsent:
            found.append(GovernedFile(file.path, unsent))
    if not found:
        return []
    from okf_memory.hooks.ignored_files import keep_only_holds_if_ignored

    return keep_only_holds_if_ignored(found)


def _decide_on_read(event: Read, conversation: Conversation) -> Decision:
    cwd = event.origin.cwd
    carried = CarriedHolds(event.origin.launch_folder).bundles_for(event.path)
    file = find_governing(event.path, cwd, bundles_for_file(event.path, cwd) + carried)
    imported = [scoped for scoped in file.concepts if IMPORT_KEY in scoped[1].fields]
    if unsent := [scoped for scoped in imported if not conversation.was_sent(scoped)]:
        from okf_memory.hooks.loaded_by_client import note_loaded_by_read

        note_loaded_by_read(unsent, os.path.realpath(event.path), event.origin, conversation)
    files = to_show_at_read([file], conversation)
    if not files:
        return SILENCE
    from okf_memory.hooks import rule_messages

    return Decision(context=rule_messages.at_read(files, conversation))


def _decide_on_edit(event: Edit, conversation: Conversation) -> Decision:
    cwd = event.origin.cwd
    questions = []
    files = []
    for change in event.changes:
        bundles = bundles_for_file(change.path, cwd)
        objection = check_for_tampering(event, change, bundles)
        if objection.verdict == "deny":
            return objection
        if objection.verdict == "ask":
            questions.append(objection.reason)
        carried = CarriedHolds(event.origin.launch_folder).bundles_for(change.path)
        files.append(find_governing(change.path, cwd, bundles + carried))

    warning = warn_of_unreadable_holds(files, conversation)
    checked = _run_checks(event, files, conversation)
    if checked.verdict == "deny":
        return combine(warning, _with_rules_to_see(checked, files, conversation))
    if warning.verdict == "deny":
        return warning
    decision = combine(warning, checked, _apply_rules(event, files, questions, conversation))
    if decision.verdict != "deny":
        _note_standings(files, conversation)
    return decision


def _run_checks(event: Edit, files: list[GovernedFile], conversation: Conversation) -> Decision:
    if not any(file.has_checks for file in files):
        return SILENCE
    from okf_memory.hooks.checked_edits import check_before_edit

    return check_before_edit(event, files, conversation)


def _with_rules_to_see(
    refusal: Decision, files: list[GovernedFile], conversation: Conversation
) -> Decision:
    """The refusal with the files' unseen rules, so that those do not turn the next try back."""
    unseen = _with_unseen_rules(files, conversation)
    if not unseen:
        return refusal
    from okf_memory.hooks import rule_messages

    rules = rule_messages.at_read(unseen, conversation)
    reason = rule_messages.without_repeats(refusal.reason, rules)
    return refusal._replace(reason=f"{reason}\n{rules}")


def _note_standings(files: list[GovernedFile], conversation: Conversation) -> None:
    for file in files:
        # Many checked rules may govern one file, so git dates their standing after the edit.
        unchecked = [(bundle, each) for bundle, each in file.concepts if not each.has_checks]
        standings = {}
        if unchecked:
            from okf_memory.hooks.own_changes import standings_of

            standings = standings_of([GovernedFile(file.path, unchecked)])
            for bundle in {bundle for bundle, _ in unchecked}:
                bundle.cache.save()
        is_free = not file.of_tier("hold")
        conversation.keep_for_edit(os.path.realpath(file.path), is_free, standings)


def warn_of_unreadable_holds(files: list[GovernedFile], conversation: Conversation) -> Decision:
    """Turn back the first change to files near a hold that cannot be read, and warn after that."""
    for file in files:
        if file.unreadable:
            from okf_memory.hooks.undecided import UNREADABLE_HOLD, turn_back_once
            from okf_memory.recall.quoting import escape_tags

            fix = escape_tags(unreadable_holds(list(file.unreadable)))
            folders = sorted({display_path(bundle.path) for bundle in file.unreadable})
            holds_at = escape_tags(" and ".join(folders))
            return turn_back_once(UNREADABLE_HOLD, fix, holds_at, conversation)
    return SILENCE


def _apply_rules(
    event: Edit, files: list[GovernedFile], questions: list[str], conversation: Conversation
) -> Decision:
    unseen = _with_unseen_rules(files, conversation)
    held = [file for file in files if needs_approval(file, conversation)]
    must_turn_back = _must_turn_back(event, unseen, conversation)
    if (held or questions) and not conversation.client.can_ask:
        must_turn_back = False  # the question is a refusal there, and brings the rules with it
    _let_approval_follow_moves(event, files, conversation)
    if not (must_turn_back or held or questions):
        return SILENCE
    from okf_memory.hooks import rule_messages

    if must_turn_back:
        conversation.note_turned_back(event.arguments)
    # With no note of it, the edit would be turned back for good. Then the rules come beside it.
    if must_turn_back and not conversation.save_failure:
        return Decision("deny", rule_messages.turned_back(unseen, conversation))
    questions += rule_messages.hold_questions(held)
    held_paths = tuple(os.path.realpath(file.path) for file in held)
    for path in held_paths:
        conversation.note_asked(path)
    # Once the person agrees, the model is never shown the question. So it gets the rules apart.
    context = ""
    if unseen:
        context = rule_messages.quote_concepts(unseen, conversation)
    if not questions:
        return Decision(context=f"Check that this edit follows these rules.\n{context}")
    return Decision("ask", "\n".join(questions), context, held=held_paths)


def _let_approval_follow_moves(
    event: Edit, files: list[GovernedFile], conversation: Conversation
) -> None:
    """A hold follows a file that moves. If the move goes through, the person has allowed it."""
    held = {file.path for file in files if file.of_tier("hold")}
    for change in event.changes:
        if change.moved_from in held and change.path not in held:
            conversation.note_asked(os.path.realpath(change.path))


def _with_unseen_rules(files: list[GovernedFile], conversation: Conversation) -> list[GovernedFile]:
    """The files that have holds or constraints which the agent has not seen, with just those."""
    found = []
    for file in files:
        rules = file.of_tier("hold", "constraint")
        unseen = [rule for rule in rules if not conversation.was_seen(rule)]
        if unseen:
            found.append(GovernedFile(file.path, unseen))
    return found


def needs_approval(file: GovernedFile, conversation: Conversation) -> bool:
    if not file.of_tier("hold"):
        return False
    return not conversation.is_approved(os.path.realpath(file.path))


def _must_turn_back(event: Edit, unseen: list[GovernedFile], conversation: Conversation) -> bool:
    rules = []
    for file in unseen:
        rules += file.concepts
    if not any(tier_of(*rule) == "constraint" for rule in rules):
        return False
    # The very same call, sent again, shows that the model has read the refusal.
    is_retry = conversation.was_turned_back(event.arguments)
    return not (is_retry and all(conversation.was_sent(rule) for rule in rules))
