"""The checks on a shell command: `forbid_command` before it, and those on files after it."""

import os
import re
from collections import Counter

from okf_memory.checks.engine import check_command
from okf_memory.checks.matches import marked_rules
from okf_memory.checks.rules import CheckedRule, rule_in
from okf_memory.clients.decision import SILENCE, Decision, combine
from okf_memory.clients.events import Shell
from okf_memory.format.concept import MARK
from okf_memory.hooks.check_notes import key_of
from okf_memory.hooks.checked_edits import is_insisted_on
from okf_memory.hooks.conversation import Conversation
from okf_memory.locations import relative_path
from okf_memory.shell.reading import SEARCHERS
from okf_memory.shell.script import Step
from okf_memory.store.bundle import ScopedConcept

# Programs that write what a script or a patch in the command itself says.
_INTERPRETER = r"(python|node|perl|ruby|php|patch)[\d.]*"
# The first half of `s/old/new/` with any sign for the slash, or of `replace("old", "new")`.
_REPLACED = r"""\bs([^\w\s])(?:\\.|(?!\1)[^\\])*\1|\b(?:replace|g?sub)\w*\(r?(["']).*?\2"""


def check_before_command(
    event: Shell, steps: list[Step], checked: list[ScopedConcept], conversation: Conversation
) -> Decision:
    """Turn back a forbidden command. Ask if the agent insists, or if the command writes a mark."""
    rules = [rule_in(*scoped) for scoped in checked]
    verdict = check_command(rules, event.command, event.dialect)
    offences = [
        each for each in verdict.offences if not conversation.is_allowed_command(key_of(each))
    ]
    marked = []
    if MARK in event.command:
        for (bundle, _), rule in zip(checked, rules, strict=True):
            if _may_write_mark(event.command, steps, rule, bundle.root):
                marked.append(rule)
    if not (offences or marked or verdict.not_run):
        return SILENCE
    from okf_memory.hooks import check_messages  # slow to load

    parts = [check_messages.warning_of(verdict.not_run)]
    if offences and not is_insisted_on(offences, conversation):
        return combine(*parts, Decision("deny", check_messages.command_turned_back(offences)))
    if offences:
        parts.append(Decision("ask", check_messages.offence_question(offences)))
    if marked:
        parts.append(Decision("ask", check_messages.written_mark_question(marked)))
    if offences or marked:
        keys = [key_of(each) for each in offences]
        conversation.note_checked_call(event.call, keys, [rule.address for rule in marked])
    return combine(*parts)


def _may_write_mark(command: str, steps: list[Step], rule: CheckedRule, root: str) -> bool:
    from okf_memory.shell.writes import plain_writes

    if not rule.is_named_by(_marks_to_write(command, steps)):
        return False
    for write in plain_writes(steps):
        if rule.governs(relative_path(os.path.realpath(write.path), root)):
            return True
    for step in steps:
        if re.fullmatch(_INTERPRETER, step.program) and "okf.py" not in " ".join(step.words[:2]):
            return True
    return any(step.words[:2] == ["git", "apply"] for step in steps)


def _marks_to_write(command: str, steps: list[Step]) -> tuple[str, ...]:
    """The rules that the command's marks name, less those that it looks for, removes or mentions.

    One that is wrongly left out is still told of after the command.
    """
    marks = Counter(marked_rules(command))
    for replaced in re.finditer(_REPLACED, command):
        marks.subtract(marked_rules(replaced[0].removesuffix(replaced[0][-1])))
    for step in steps:
        if step.program in (*SEARCHERS, "git", "gh"):
            marks.subtract(marked_rules("\n".join(step.words)))
    # A commit's message may come from a here-document, which is in no step's words.
    _, _, message = command.partition("git commit")
    if "<<" in message.partition("\n")[0]:
        marks.subtract(marked_rules(message))
    return tuple(+marks)
