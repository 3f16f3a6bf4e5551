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
        turn = changes_of_turn(changes, notes)
        if turn != changes:
            in_turn = run_checks(check_edits, rules, turn)
            if not in_turn.not_run:
                offences = _also_among(verdict.offences, in_turn.offences)
                marks = _also_among(verdict.marks, in_turn.marks)
                verdict = Verdict(offences, marks, verdict.not_run)
    if any(MARK in (change.after or "") for change in changes):
        verdict.marks.extend(run_checks(check_finished, rules, changes).marks)
    return verdict


def changes_of_turn(latest: list[ChangedFile], notes: CheckNotes) -> list[ChangedFile]:
    """The turn's changes up to the `latest`, less those that the person has allowed."""
    first_texts = notes.first_texts()
    changes = []
    for path, before, after in latest:
        changes.append(ChangedFile(path, first_texts.pop(path, before), after))
    for path, before in first_texts.items():
        changes.append(ChangedFile(path, before, read_state(path)))
    # With its reverse beside it, a change adds nothing.
    for path, before, after in notes.allowed_changes():
        changes.append(ChangedFile(path, after, before))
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


def _also_among(offences: list[Offence], others: list[Offence]) -> list[Offence]:
    """Those of `offences` that have a like one among `others`, each a different one."""
    left = Counter(other._replace(path="", line=0) for other in others)
    kept = []
    for offence in offences:
        likeness = offence._replace(path="", line=0)
        if left[likeness] > 0:
            left[likeness] -= 1
            kept.append(offence)
    return kept
