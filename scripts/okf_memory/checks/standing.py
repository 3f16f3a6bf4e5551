"""Counting the offences that the code has today."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from okf_memory.checks.engine import searches_of, standing_offences, text_of
from okf_memory.checks.needles import may_match
from okf_memory.checks.notebooks import cells_of
from okf_memory.checks.rules import CheckedRule
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.ref_selection import select
from okf_memory.disk.fingerprints import fingerprint_of
from okf_memory.format.checks import Kind
from okf_memory.format.refs import Ref
from okf_memory.format.text import short_hash
from okf_memory.git.blob_changes import BlobChanges, changes_between

_READ_FILES: list[Kind] = ["forbid", "forbid_code", "require"]
_FILES_AT_A_GLANCE = 100
_CHARACTERS_AT_ONCE = 32 * 2**20
_MOST_NAMED = 3

_Governing = dict[str, list[CheckedRule]]  # by path


class Standing(NamedTuple):
    """The offences that the code has against one rule. They pass, as only new ones count."""

    total: int
    places: list[str]  # the first few, such as "src/a.js:12"
    not_run: list[str]  # why the count may be too low

    def __str__(self) -> str:
        """For example "4 offences (a.js:1, a.js:9, b.js:2, and 1 more)"."""
        if not self.total:
            return "0 offences"
        listing = ", ".join(self.places)
        if self.total > len(self.places):
            listing += f", and {self.total - len(self.places):,} more"
        if self.total == 1:
            return f"1 offence ({listing})"
        return f"{self.total:,} offences ({listing})"


class _Tally(NamedTuple):
    """One rule's count, while it is being brought up to date."""

    lines: dict[str, list[int]]  # of each offence, by path; 0 is for the file as a whole
    unread: set[str]  # the files that are still to be counted
    not_run: list[str]


def count_standing(
    code: CodeTree, rules: list[CheckedRule], may_name: Callable[[str], bool] | None = None
) -> dict[CheckedRule, Standing]:
    """The offences against each rule that reads files. Only changed files are counted again.

    With `may_name`, the result leaves out the files for which that is false.
    """
    rules = [rule for rule in rules if searches_of(rule, _READ_FILES)]
    if not rules:
        return {}
    recount = _Recount(code)
    tallies = {rule: recount.recall(rule) for rule in rules}
    for governing, texts in _suspect_files(code.root, tallies):
        verdict = standing_offences(governing, texts)
        for offence in verdict.offences:
            tallies[offence.rule].lines.setdefault(offence.path, []).append(offence.line)
        for rule, path, why in verdict.not_run:
            place = path
            if may_name and not may_name(path):
                place = "another file"
            tallies[rule].not_run.append(f"in {place}, {why}")
    standings = {}
    for rule, tally in tallies.items():
        recount.remember(rule, tally)
        lines = tally.lines
        if may_name:
            lines = {path: found for path, found in lines.items() if may_name(path)}
        standings[rule] = standing_at(lines, tally.not_run)
    return standings


def files_of(code: CodeTree, rule: CheckedRule) -> set[str]:
    """The files that the rule governs. Some may have been deleted since git listed them."""
    paths = set()
    for ref in rule.refs:
        if code.is_file(ref.pattern):
            paths.update(code.matching(ref))
        else:
            paths.update(select(ref, code.files))
    return {path for path in paths if not rule.leaves_out(path)}


class _Recount:
    """Keeps each rule's tally with the state of the code, and tells which files differ since."""

    def __init__(self, code: CodeTree) -> None:
        self._code = code
        self._git_can_tell = bool(code.head) and not code.files_in_submodules and not code.git_fault
        self._uncommitted: dict[str, int] = {}  # the fingerprint of each file; 0 if it is gone
        for path in filter(code.is_code, code.uncommitted(".")):
            self._uncommitted[path] = 0
            with suppress(OSError):
                self._uncommitted[path] = fingerprint_of(os.lstat(f"{code.root}/{path}"))
        self._files_by_refs: dict[tuple[Ref, ...], set[str]] = {}  # many rules have the same
        self._changes_by_commit: dict[str, BlobChanges | None] = {}

    def recall(self, rule: CheckedRule) -> _Tally:
        """What still holds of the rule's last tally."""
        code = self._code
        remembered = code.memo.get(f"tally {rule.concept_id}")
        if self._git_can_tell and remembered and remembered[0] == short_hash(repr(rule)):
            _, commit, uncommitted, lines = remembered
            if commit not in self._changes_by_commit:
                self._changes_by_commit[commit] = changes_between(code.root, commit, code.head)
            committed = self._changes_by_commit[commit]
            if committed is not None:
                return self._without_changed(rule, lines, committed, uncommitted)
        if rule.refs not in self._files_by_refs:
            self._files_by_refs[rule.refs] = files_of(code, rule)
        return _Tally({}, self._files_by_refs[rule.refs], [])

    def remember(self, rule: CheckedRule, tally: _Tally) -> None:
        if self._git_can_tell and not tally.not_run:
            uncommitted = self._uncommitted_under(rule)
            entry = [short_hash(repr(rule)), self._code.head, uncommitted, tally.lines]
            key = f"tally {rule.concept_id}"
            if entry != self._code.memo.get(key):
                self._code.memo.put(key, entry)

    def _without_changed(
        self,
        rule: CheckedRule,
        lines: dict[str, list[int]],
        committed: BlobChanges,
        uncommitted_then: dict[str, int],
    ) -> _Tally:
        differing = uncommitted_then.items() ^ self._uncommitted_under(rule).items()
        changed = {path for path, _ in differing}.union(filter(rule.governs, committed))
        # A file that is no longer among the uncommitted ones may have become ignored.
        settled = [path for path in changed if path not in self._uncommitted]
        unread = changed - self._code.ignored(settled)
        # Git does not say whether a file that it ignores has changed, and a ref can name one.
        named = {ref.pattern for ref in rule.refs if rule.governs(ref.pattern)}
        kept = {path: lines[path] for path in lines.keys() - changed - named}
        return _Tally(kept, unread.union(filter(self._code.is_file, named)), [])

    def _uncommitted_under(self, rule: CheckedRule) -> dict[str, int]:
        return {path: mark for path, mark in self._uncommitted.items() if rule.governs(path)}


def standing_at(lines: dict[str, list[int]], not_run: list[str]) -> Standing:
    """The count and first places of the offences on `lines`, which are listed by path."""
    places = []
    for path in sorted(lines)[:_MOST_NAMED]:
        for line in sorted(lines[path])[:_MOST_NAMED]:
            places.append(f"{path}:{line}" if line else path)
    total = sum(map(len, lines.values()))
    return Standing(total, places[:_MOST_NAMED], not_run)


def _suspect_files(
    root: str, tallies: dict[CheckedRule, _Tally]
) -> Iterator[tuple[_Governing, dict[str, str]]]:
    """The files that may offend, with the rules and text of each, in parts that fit in memory."""
    paths = sorted(set().union(*(tally.unread for tally in tallies.values())))
    governing: _Governing = {}
    kept: dict[str, str] = {}
    size = 0
    for start in range(0, len(paths), _FILES_AT_A_GLANCE):
        texts = _read_texts(root, paths[start : start + _FILES_AT_A_GLANCE])
        searched = dict(texts)
        for path in texts:
            if path.endswith(".ipynb"):
                searched[path], _ = cells_of(texts[path])
        together = "".join(searched.values())
        for rule, tally in tallies.items():
            # A pattern that has hit the bound would only hit it again.
            if tally.not_run or not _may_offend(rule, together):
                continue
            for path in tally.unread.intersection(texts):
                if _may_offend(rule, searched[path]):
                    governing.setdefault(path, []).append(rule)
        for path, text in texts.items():
            if path in governing:
                kept[path] = text
                size += len(text)
        if size > _CHARACTERS_AT_ONCE:
            yield governing, kept
            governing, kept, size = {}, {}, 0
    yield governing, kept


def _may_offend(rule: CheckedRule, text: str) -> bool:
    for check in rule.checks:
        if check.kind == "require" or (check.kind in _READ_FILES and may_match(check, text)):
            return True
    return False


def _read_texts(root: str, paths: list[str]) -> dict[str, str]:
    """The text of each file that has any, by its path. Links are left out."""
    texts = {}
    for path in paths:
        file = f"{root}/{path}"
        if os.path.islink(file):
            continue
        try:
            with open(file, "rb", buffering=0) as stream:
                text = text_of(stream.read())
        except OSError:
            continue
        if text is not None:
            texts[path] = text
    return texts
