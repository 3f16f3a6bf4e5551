"""Judging a shell command by the `forbid_command` checks."""

import re

from okf_memory import limits
from okf_memory.checks.child_process import Channel, run_in_child
from okf_memory.checks.command_forms import CommandForms, forms_of
from okf_memory.checks.matches import Match
from okf_memory.checks.rules import CheckedRule, NotRun, Offence, Verdict
from okf_memory.checks.searching import Answer, Search, Source, search_all
from okf_memory.format.checks import Check
from okf_memory.shell.script import Dialect

# A pattern with one of these is about how commands are joined, such as `curl .*\| *sh`.
_NAMES_OPERATOR = r"\\\||\[\|\]|[;&]"
# Reading a command can take quadratic time, which shows only in a long one.
_SHORT_COMMAND = 2_000

_Answers = dict[str, Answer]  # by the text that was searched; one with no match is left out


def judge_command(
    checks: list[tuple[CheckedRule, Check]], command: str, dialect: Dialect, verdict: Verdict
) -> None:
    """Add to `verdict` at most one offence for each check."""
    forms = _read_in_time(command, dialect)
    if forms is None:
        for rule, check in checks:
            why = f"{check} could not read the command in time; split it"
            verdict.not_run.append(NotRun(rule, "", why))
        return
    answers = _search_forms(forms, [check for _, check in checks])
    for rule, check in checks:
        reasons = [answer for answer in answers[check].values() if isinstance(answer, str)]
        if reasons:
            verdict.not_run.append(NotRun(rule, "", f"{check} {reasons[0]}"))
            continue
        matches = _outside_quotes(check, forms, answers[check])
        if answers[check] and not matches and _is_about_quoted_text(check, dialect):
            matches = _matches_in(forms.as_typed, answers[check])
        if matches:
            verdict.offences.append(Offence(rule, check, "", 0, _shown(matches[0], answers[check])))


def _shown(match: Match, answers: _Answers) -> str:
    searched = next(text for text in answers if match in _matches_in([text], answers))
    return match.shown([searched])


def _read_in_time(command: str, dialect: Dialect) -> CommandForms | None:
    if len(command) <= _SHORT_COMMAND:
        return forms_of(command, dialect)
    for fields in run_in_child(_read_in_child, (command, dialect)):
        return CommandForms._make(fields)
    return None


def _read_in_child(job: tuple[str, Dialect], channel: Channel) -> None:
    channel.allow(limits.SEARCH_SECONDS)
    channel.send(tuple(forms_of(*job)))


def _search_forms(forms: CommandForms, checks: list[Check]) -> dict[Check, _Answers]:
    answers: dict[Check, _Answers] = {check: {} for check in checks}
    searches = [Search(check) for check in answers]
    texts = list(dict.fromkeys([*forms.simple, forms.whole, *forms.as_typed]))
    sources = [Source("", text, searches) for text in texts]
    for (position, search), answer in search_all(sources, limits.HOOK_SECONDS).items():
        answers[search.check][texts[position]] = answer
    return answers


def _outside_quotes(check: Check, forms: CommandForms, answers: _Answers) -> list[Match]:
    matches = _matches_in(forms.simple, answers)
    if re.search(_NAMES_OPERATOR, check.pattern):
        matches += _matches_in([forms.whole], answers)
    for text in forms.quoting:
        # A pattern such as `echo .*TOKEN` is about the quoting program itself.
        program, _, _ = text.partition(" ")
        for match in _matches_in([text], answers):
            if match.core.startswith(program) and not match.left:
                matches.append(match)
    return matches


def _is_about_quoted_text(check: Check, dialect: Dialect) -> bool:
    """Whether the check catches its own example only in quoted text, as in a commit's message."""
    forms = forms_of(check.example, dialect)
    return not _outside_quotes(check, forms, _search_forms(forms, [check])[check])


def _matches_in(texts: list[str], answers: _Answers) -> list[Match]:
    matches = []
    for text in texts:
        answer = answers.get(text)
        if isinstance(answer, list):
            matches += answer
    return matches
