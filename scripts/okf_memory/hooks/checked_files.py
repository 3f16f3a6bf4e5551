"""Running the checks on files that the agent changes. Every path given here is a real path."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from okf_memory import limits
from okf_memory.checks.engine import ChangedFile, check_edits, check_finished, text_of
from okf_memory.checks.rules import CheckedRule, NotRun, Offence, Verdict, rule_in
from okf_memory.codebase.symlinks import ref_spellings
from okf_memory.format.concept import MARK
from okf_memory.governance.rules_for_path import renamed_refs
from okf_memory.hooks.check_notes import CheckNotes
from okf_memory.hooks.governed_file import GovernedFile
from okf_memory.locations import is_inside, okf_command, relative_path

# The stand-ins for a file that has no text to search.
_NOT_TEXT = "\0"  # a checksum follows
_UNREAD = "\0unread"

Rules = dict[str, list[CheckedRule]]  # by the root at which their refs start


def rules_over(files: Iterable[GovernedFile]) -> Rules:
    """The rules with checks among the files' concepts."""
    found = {}
    for file in files:
        for bundle, concept in file.concepts:
            if concept.has_checks:
                found[bundle.path, concept.id] = (bundle, concept)
    rules: Rules = {}
    spell = cache(ref_spellings)  # it looks at the disk, and many rules have the same refs
    for bundle, concept in found.values():
        rule = rule_in(bundle, concept, spell).also_over(renamed_refs(bundle, concept))
        rules.setdefault(bundle.root, []).append(rule)
    return rules


def read_state(path: str) -> str | None:
    """The file's text, or a stand-in for it if it has none. None for a link, or for no file."""
    if os.path.islink(path) or not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return state_of(file.read(limits.SOURCE_BYTES + 1))
    except OSError:
        return _UNREAD


def state_of(content: bytes | None) -> str | None:
    """As `read_state`, for a file's content."""
    if content is None:
        return None
    text = text_of(content)
    if text is None:
        return f"{_NOT_TEXT}{zlib.crc32(content[: limits.SOURCE_BYTES + 1])}"
    if len(content) > limits.SOURCE_BYTES:
        return _UNREAD
    return text


def may_differ(before: str | None, after: str | None) -> bool:
    return before != after or after == _UNREAD


def judge_step(rules: Rules, changes: list[ChangedFile], notes: CheckNotes) -> Verdict:
    """What one edit or command adds, without what it moves from where the turn has removed it."""
    verdict = run_checks(check_edits, rules, changes)
    if verdict.offences or verdict.marks:
        turn = without_allowed(_changes_of_turn(changes, notes), notes)
        if turn != changes:
            in_turn = run_checks(check_edits, rules, turn)
            if not in_turn.not_run:
                offences, _ = split_by_likeness(verdict.offences, in_turn.offences)
                marks, _ = split_by_likeness(verdict.marks, in_turn.marks)
                verdict = Verdict(offences, marks, verdict.not_run)
    if any(MARK in (change.after or "") for change in changes):
        verdict.marks.extend(run_checks(check_finished, rules, changes).marks)
    return verdict


def own_changes(notes: CheckNotes) -> list[ChangedFile]:
    """Each stretch of the agent's steps in this turn."""
    changes = []
    for path, stretches in notes.steps.by_path().items():
        changes += [ChangedFile(path, before, after) for before, after in stretches]
    return changes


def without_allowed(changes: list[ChangedFile], notes: CheckNotes) -> list[ChangedFile]:
    """Cancel the changes that the person has allowed: beside its reverse, a change adds nothing."""
    allowed = notes.allowed_changes()
    return changes + [ChangedFile(path, after, before) for path, before, after in allowed]


def _changes_of_turn(latest: list[ChangedFile], notes: CheckNotes) -> list[ChangedFile]:
    """How the turn's files differ from their first texts, once the `latest` changes are made."""
    first_texts = {path: stretches[0][0] for path, stretches in notes.steps.by_path().items()}
    changes = []
    for path, before, after in latest:
        changes.append(ChangedFile(path, first_texts.pop(path, before), after))
    for path, before in first_texts.items():
        changes.append(ChangedFile(path, before, read_state(path)))
    return changes


def run_checks(
    check: Callable[[list[CheckedRule], list[ChangedFile]], Verdict],
    rules: Rules,
    changes: list[ChangedFile],
) -> Verdict:
    """The verdict of one of the engine's functions. The paths in it start at their rule's root."""
    verdict = Verdict([], [], [])
    for root, rules_there in rules.items():
        files = []
        for path, before, after in changes:
            if not is_inside(path, root):
                continue
            name = relative_path(path, root)
            if _UNREAD in (before, after):
                if after is not None:
                    verdict.not_run.extend(_unread(name, rules_there))
                before = after = None
            files.append(ChangedFile(name, _only_text(before), _only_text(after)))
        offences, marks, not_run = check(rules_there, files)
        verdict.offences.extend(offences)
        verdict.marks.extend(marks)
        verdict.not_run.extend(not_run)
    return verdict


def _only_text(state: str | None) -> str | None:
    if state and state.startswith(_NOT_TEXT):
        return None
    return state


def _unread(path: str, rules: list[CheckedRule]) -> list[NotRun]:
    why = f"the file is unreadable or too large for a hook; run {okf_command('guard')}"
    return [NotRun(rule, path, why) for rule in rules if rule.governs(path)]


def split_by_likeness(
    offences: list[Offence], others: list[Offence]
) -> tuple[list[Offence], list[Offence]]:
    """The `offences` that have a like one among `others`, each a different one, and the rest."""
    left = Counter(map(_likeness_of, others))
    alike = []
    rest = []
    for offence in offences:
        likeness = _likeness_of(offence)
        if left[likeness] > 0:
            left[likeness] -= 1
            alike.append(offence)
        else:
            rest.append(offence)
    return alike, rest


def _likeness_of(offence: Offence) -> Offence:
    if offence.check.kind == "require":  # only its file tells it from another
        return offence
    return offence._replace(path="", line=0)
