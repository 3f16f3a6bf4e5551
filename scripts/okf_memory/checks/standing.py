"""Counting the offences that the code has today."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from okf_memory.checks.engine import searches_of, standing_offences, text_of
from okf_memory.checks.needles import may_match
from okf_memory.checks.rules import CheckedRule, Offence
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.codebase.ref_selection import select
from okf_memory.format.checks import Kind
from okf_memory.format.text import short_hash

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


def count_standing(code: CodeTree, rules: list[CheckedRule]) -> dict[CheckedRule, Standing]:
    """The offences against each rule that reads files. A count is kept until the code changes."""
    rules = [rule for rule in rules if searches_of(rule, _READ_FILES)]
    if not rules:
        return {}
    state = _state_of(code)
    known = {}
    for rule in rules:
        digest, *fields = code.memo.get(f"offences {rule.concept_id}") or [""]
        if state and digest == short_hash(state + repr(rule)):
            known[rule] = Standing(*fields)
    counted = _count(code, [rule for rule in rules if rule not in known])
    for rule, standing in counted.items():
        # Git does not say whether a file that it ignores has changed, and a ref can name one.
        if not standing.not_run and not any(code.is_file(ref.pattern) for ref in rule.refs):
            code.memo.put(
                f"offences {rule.concept_id}", [short_hash(state + repr(rule)), *standing]
            )
    known.update(counted)
    return {rule: known[rule] for rule in rules}


def files_of(code: CodeTree, rule: CheckedRule) -> set[str]:
    """The files that the rule governs. Some may have been deleted since git listed them."""
    paths = set()
    for ref in rule.refs:
        if code.is_file(ref.pattern):
            paths.update(code.matching(ref))
        else:
            paths.update(select(ref, code.files))
    return {path for path in paths if not rule.leaves_out(path)}


def _state_of(code: CodeTree) -> str:
    """A text that changes whenever the code does. Empty if git cannot tell."""
    if not code.head or code.files_in_submodules or code.git_fault:
        return ""
    changed = sorted(filter(code.is_code, code.uncommitted(".")))
    return repr((code.head, [(path, code.hash(path)) for path in changed]))


def _count(code: CodeTree, rules: list[CheckedRule]) -> dict[CheckedRule, Standing]:
    standing = {rule: Standing(0, [], []) for rule in rules}
    for governing, texts in _suspect_files(code, standing):
        verdict = standing_offences(governing, texts)
        for offence in verdict.offences:
            total, places, not_run = standing[offence.rule]
            if len(places) < _MOST_NAMED:
                places.append(_place_of(offence))
            standing[offence.rule] = Standing(total + 1, places, not_run)
        for rule, path, why in verdict.not_run:
            standing[rule].not_run.append(f"in {path}, {why}")
    return standing


def _suspect_files(
    code: CodeTree, standing: dict[CheckedRule, Standing]
) -> Iterator[tuple[_Governing, dict[str, str]]]:
    """The files that may offend, with the rules and text of each, in parts that fit in memory."""
    by_refs = {rule.refs: rule for rule in standing}  # many rules have the same
    files = {refs: files_of(code, rule) for refs, rule in by_refs.items()}
    paths = sorted(set().union(*files.values()))
    governing: _Governing = {}
    kept: dict[str, str] = {}
    size = 0
    for start in range(0, len(paths), _FILES_AT_A_GLANCE):
        texts = _read_texts(code.root, paths[start : start + _FILES_AT_A_GLANCE])
        together = "".join(texts.values())
        for rule in standing:
            # A pattern that has hit the bound would only hit it again.
            if standing[rule].not_run or not _may_offend(rule, together):
                continue
            for path in files[rule.refs].intersection(texts):
                if _may_offend(rule, texts[path]):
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


def _place_of(offence: Offence) -> str:
    if offence.line:
        return f"{offence.path}:{offence.line}"
    return offence.path
