"""Judging a change or a command by the rules' checks. Nothing here reads the repository.

    rules = [rule_in(bundle, concept) for concept in bundle.cache.checked_concepts()]
    verdict = check_edits(rules, [ChangedFile("src/a.js", text_before, text_after)])

Every path starts at the repository root.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from okf_memory import limits
from okf_memory.checks.code_languages import code_in, language_name
from okf_memory.checks.matches import Match, marked_at_top
from okf_memory.checks.pairing import after_merge, judge_matches
from okf_memory.checks.rules import CheckedRule, NotRun, Offence, Verdict
from okf_memory.checks.searching import Answers, Search, Source, search_all
from okf_memory.format.checks import Check, Kind
from okf_memory.format.refs import parse_ref
from okf_memory.format.text import decode_any

if TYPE_CHECKING:
    from okf_memory.shell.script import Dialect

_FORBIDDING: tuple[Kind, ...] = ("forbid", "forbid_code")
_LFS_POINTER = b"version https://git-lfs"
_BYTES_SNIFFED = 8_000  # as git does
# Source code may have a NUL too, but only by itself, in a string or comment.
_SIGN_OF_BINARY = r"""(?m)\0\0|[\x01-\x08\ufffd].|^[^'"`/#\n]*\0"""

_Governing = dict[str, list[CheckedRule]]  # by path


class ChangedFile(NamedTuple):
    """A file at the two ends of a change. None is for no file, or one without text.

    A rename is two of these: one that is None after, and one that is None before.
    """

    path: str
    before: str | None
    after: str | None


def text_of(content: bytes | None) -> str | None:
    """A file's text with line feeds for line ends. None for a missing or binary file."""
    if content is None or content.startswith(_LFS_POINTER):
        return None
    start = content[:_BYTES_SNIFFED]
    if b"\0" in start:
        text = decode_any(start)  # UTF-16 has NUL bytes too
        if "\0" in text and re.search(_SIGN_OF_BINARY, text):
            return None
    return _with_line_feeds(decode_any(content))


def check_change(
    rules: list[CheckedRule], files: list[ChangedFile], seconds: float = limits.HOOK_SECONDS
) -> Verdict:
    """The verdict of all four checks on files, for a whole commit or pull request."""
    edits = check_edits(rules, files, seconds)
    finished = check_finished(rules, files, seconds)
    not_run = list(dict.fromkeys(edits.not_run + finished.not_run))
    return Verdict(edits.offences + finished.offences, edits.marks + finished.marks, not_run)


def check_edits(
    rules: list[CheckedRule],
    files: list[ChangedFile],
    seconds: float = limits.HOOK_SECONDS,
    merged: Sequence[ChangedFile] = (),
) -> Verdict:
    """The offences against `forbid` and `forbid_code` that the files did not have before.

    An old offence may move between the files, so pass all those of one change together.
    In a merge, `merged` is what the other side has made of them since the common ancestor.
    """
    verdict = Verdict([], [], [])
    governing = _rules_by_path(rules, files, verdict)
    versions = [
        [_source(file.path, file.after, governing, _FORBIDDING) for file in files],
        [_source(file.path, file.before, governing, _FORBIDDING) for file in files],
        [_source(file.path, file.after, governing, _FORBIDDING) for file in merged],
        [_source(file.path, file.before, governing, _FORBIDDING) for file in merged],
    ]
    after, *older = versions
    # One search of all, as each starts a process.
    sources = after + [source._replace(is_old=True) for version in older for source in version]
    new, *old = _by_version(search_all(sources, seconds), versions)
    found = _matches_by_rule(sources, new, governing, verdict)
    unread = Verdict([], [], [])
    found_before = [_matches_by_rule(sources, answers, governing, unread) for answers in old]
    verdict.not_run.extend(each for each in unread.not_run if each not in verdict.not_run)
    # Without the old text's matches, every old offence would pass for new.
    undecided = {each.rule for each in unread.not_run}
    searched: dict[str, list[str]] = {}  # a hook may give several changes to one file
    for source in after:
        searched.setdefault(source.path, []).append(source.text or "")
    for (rule, check), matches in found.items():
        if rule not in undecided:
            earlier, theirs, ancestors = (each.get((rule, check), []) for each in found_before)
            if theirs:
                earlier = after_merge(earlier, theirs, ancestors)
            judge_matches(rule, check, matches, earlier, searched, verdict)
    return verdict


def check_finished(
    rules: list[CheckedRule], files: list[ChangedFile], seconds: float = limits.HOOK_SECONDS
) -> Verdict:
    """The unmet `require` and `change_with` checks, which only a finished change can answer.

    `files` must be all that changed. Those that no `require` governs need no text, but one that
    is removed needs some before.
    """
    verdict = Verdict([], [], [])
    governing = _rules_by_path(rules, files, verdict)
    _check_required(_with_new_text(files, governing), governing, seconds, verdict)
    for rule in rules:
        verdict.offences.extend(_lacking_companions(rule, files))
    return verdict


def check_command(rules: list[CheckedRule], command: str, dialect: "Dialect" = "bash") -> Verdict:
    """The offences of a shell command against `forbid_command`, at most one for each check."""
    verdict = Verdict([], [], [])
    checks = []
    for rule in rules:
        checks += [(rule, check) for check in rule.checks if check.kind == "forbid_command"]
        if not rule.refs:  # then whatever is mistyped was meant for commands
            verdict.not_run.extend(NotRun(rule, "", fault) for fault in rule.faults)
    if checks:
        from okf_memory.checks.command_offences import judge_command  # it loads the shell's reader

        judge_command(checks, command, dialect, verdict)
    return verdict


def standing_offences(governing: _Governing, texts: dict[str, str]) -> Verdict:
    """Every offence in the files, old or new, given the rules and text of each. None is quoted."""
    verdict = Verdict([], [], [])
    sources = [_source(path, text, governing, _FORBIDDING) for path, text in texts.items()]
    found = _matches_by_rule(sources, search_all(sources, float("inf")), governing, verdict)
    for (rule, check), matches in found.items():
        judge_matches(rule, check, matches, [], {}, verdict)
    files = [ChangedFile(path, None, text) for path, text in texts.items()]
    _check_required(files, governing, float("inf"), verdict)
    return verdict


def searches_of(rule: CheckedRule, kinds: Collection[Kind]) -> list[Search]:
    """The searches for those of a rule's checks that are of these kinds."""
    searches = []
    for check in rule.checks:
        if check.kind == "forbid_code" and check.kind in kinds:
            searches.append(Search(check, _languages_named_by(rule)))
        elif check.kind in kinds:
            searches.append(Search(check))
    return searches


def _languages_named_by(rule: CheckedRule) -> tuple[str, ...]:
    """The languages that the endings of the rule's refs give. Empty if any ref gives none."""
    names: set[str] = set()
    for ref in rule.refs:
        names.update(map(language_name, ref.without_braces()))
    if "" in names:
        return ()
    return tuple(sorted(names))


def _rules_by_path(
    rules: list[CheckedRule], files: list[ChangedFile], verdict: Verdict
) -> _Governing:
    """The rules over each file. Those with mistyped checks are noted in `verdict`."""
    governing: _Governing = {file.path: [] for file in files}
    for rule in rules:
        paths = list(filter(rule.governs, governing))
        for path in paths:
            governing[path].append(rule)
        if paths:
            verdict.not_run.extend(NotRun(rule, paths[0], fault) for fault in rule.faults)
    return governing


def _source(path: str, text: str | None, governing: _Governing, kinds: Collection[Kind]) -> Source:
    if text is None:
        return Source(path, "", [])
    text = _with_line_feeds(text)
    code = ""
    if path.endswith(".ipynb"):
        from okf_memory.checks.notebooks import cells_of  # few files are notebooks

        text, code = cells_of(text)
    elif language_name(path, text):
        code = code_in(path, text)
    if not code:
        kinds = [kind for kind in kinds if kind != "forbid_code"]
    searches = []
    for rule in governing[path]:
        searches += searches_of(rule, kinds)
    return Source(path, text, list(dict.fromkeys(searches)), code=code)


def _by_version(answers: Answers, versions: list[list[Source]]) -> Iterator[Answers]:
    """The answers for each list of sources, which were searched one after another."""
    start = 0
    for sources in versions:
        positions = range(start, start + len(sources))
        yield {key: answer for key, answer in answers.items() if key[0] in positions}
        start = positions.stop


def _with_line_feeds(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _matches_by_rule(
    sources: list[Source], answers: Answers, governing: _Governing, verdict: Verdict
) -> dict[tuple[CheckedRule, Check], list[Match]]:
    _note_not_run(sources, answers, governing, verdict)
    found: dict[tuple[CheckedRule, Check], list[Match]] = {}
    for (position, search), answer in answers.items():
        if isinstance(answer, list):
            for rule in _rules_asking(search, governing[sources[position].path]):
                found.setdefault((rule, search.check), []).extend(answer)
    return found


def _note_not_run(
    sources: list[Source], answers: Answers, governing: _Governing, verdict: Verdict
) -> None:
    """Add each reason why a rule's check did not run, once, with the first file."""
    noted: dict[tuple[CheckedRule, str], NotRun] = {}
    for (position, search), answer in answers.items():
        if isinstance(answer, str):
            path = sources[position].path
            why = f"{search.check} {answer}"
            for rule in _rules_asking(search, governing[path]):
                noted.setdefault((rule, why), NotRun(rule, path, why))
    verdict.not_run.extend(noted.values())


def _rules_asking(search: Search, rules: list[CheckedRule]) -> list[CheckedRule]:
    return [rule for rule in rules if search in searches_of(rule, [search.check.kind])]


def _check_required(
    files: list[ChangedFile], governing: _Governing, seconds: float, verdict: Verdict
) -> None:
    sources = [_source(file.path, file.after, governing, ["require"]) for file in files]
    answers = search_all(sources, seconds)
    _note_not_run(sources, answers, governing, verdict)
    for position, file in enumerate(files):
        for rule in governing[file.path]:
            for search in searches_of(rule, ["require"]):
                if (position, search) in answers:
                    continue
                offence = Offence(rule, search.check, file.path, 0, "")
                if not rule.is_named_by(marked_at_top(file.after or "")):
                    verdict.offences.append(offence)
                elif not rule.is_named_by(marked_at_top(file.before or "")):
                    verdict.marks.append(offence)


def _with_new_text(files: list[ChangedFile], governing: _Governing) -> list[ChangedFile]:
    """The governed files that have text, without those that were only renamed."""
    governed = [file for file in files if governing[file.path]]
    removed = [file.before for file in governed if file.after is None]
    rewritten = []
    for file in governed:
        if not (file.after or "").strip() or file.after == file.before:
            continue
        if file.before is None and file.after in removed:
            removed.remove(file.after)
        else:
            rewritten.append(file)
    return rewritten


def _lacking_companions(rule: CheckedRule, files: list[ChangedFile]) -> Iterator[Offence]:
    """An offence for each `change_with` that is unmet, at the first file that called for it."""
    for check in rule.checks:
        if check.kind != "change_with":
            continue
        companion = parse_ref(check.pattern).in_package(rule.package)
        governed = [file for file in files if rule.governs(file.path)]
        companions = [file for file in files if companion.matches(file.path)]
        # To remove the very file is not to keep it up to date, unless its code goes too.
        if not all(map(_is_removed, governed)):
            companions = [
                file
                for file in companions
                if file.path != companion.pattern or not _is_removed(file)
            ]
        if governed and not companions:
            yield Offence(rule, check, governed[0].path, 0, "")


def _is_removed(file: ChangedFile) -> bool:
    return file.before is not None and file.after is None
