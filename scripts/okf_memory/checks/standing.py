"""A rule against the code as it is today: whether its checks work, and how many offences stand."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from okf_memory.checks.code_patterns import language_name
from okf_memory.checks.engine import searches_of, standing_offences, text_of
from okf_memory.checks.rules import NO_LANGUAGE, CheckedRule, Offence, rule_in
from okf_memory.checks.searching import Search, Source, search_all
from okf_memory.codebase.code_tree import CodeTree
from okf_memory.format.checks import Kind, why_idle
from okf_memory.format.concept import Concept, is_markdown
from okf_memory.store.bundle import Bundle

_CHARACTERS_AT_ONCE = 32 * 2**20
_MOST_NAMED = 3
_WITH_REGEX: list[Kind] = ["forbid", "require", "forbid_command"]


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


def faults_in_checks(bundle: Bundle, concepts: list[Concept]) -> Iterator[tuple[Concept, str]]:
    """Each reason why a concept's checks cannot work, with its fix. Every example is tried."""
    tried: list[tuple[Concept, Search]] = []
    for concept in concepts:
        if why := why_idle(concept):
            yield concept, why
        if not concept.has_checks:
            continue
        rule = rule_in(bundle, concept)
        yield from ((concept, fault) for fault in rule.faults)
        if rule.faults:
            continue
        tried += [(concept, search) for search in searches_of(rule, _WITH_REGEX)]
        for search in searches_of(rule, ["forbid_code"]):
            languages = _languages_governed(bundle, rule, search)
            if languages is None:
                yield concept, NO_LANGUAGE
            else:
                tried.append((concept, Search(search.check, languages)))
    searches = list(dict.fromkeys(search for _, search in tried))
    answers = search_all([Source("", None, searches)], float("inf"))
    for concept, search in tried:
        if answer := answers.get((0, search)):
            yield concept, f"{search.check} {answer}"


def count_standing(code: CodeTree, rules: list[CheckedRule]) -> dict[CheckedRule, Standing]:
    """The offences against each rule that reads files. Each file is read once."""
    rules = [rule for rule in rules if searches_of(rule, ("forbid", "forbid_code", "require"))]
    counts: Counter[CheckedRule] = Counter()
    places: dict[CheckedRule, list[str]] = {rule: [] for rule in rules}
    not_run: dict[CheckedRule, list[str]] = {rule: [] for rule in rules}
    governing = _rules_by_path(code, rules)
    for texts in _read_in_parts(code.root, sorted(governing)):
        # A pattern that has hit the bound would only hit it again.
        running = {path: [r for r in governing[path] if not not_run[r]] for path in texts}
        verdict = standing_offences(running, texts)
        for offence in verdict.offences:
            counts[offence.rule] += 1
            if len(places[offence.rule]) < _MOST_NAMED:
                places[offence.rule].append(_place_of(offence))
        for rule, path, why in verdict.not_run:
            not_run[rule].append(f"in {path}, {why}")
    return {rule: Standing(counts[rule], places[rule], not_run[rule]) for rule in rules}


def _languages_governed(
    bundle: Bundle, rule: CheckedRule, search: Search
) -> tuple[str, ...] | None:
    """The languages of the rule's files. Empty if they may be any, and None if none is parsed."""
    if search.languages or bundle.scope == "user":  # whose rules are for other repositories too
        return search.languages
    paths = _rules_by_path(bundle.code, [rule])
    if names := set(map(language_name, paths)) - {""}:
        return tuple(sorted(names))
    # A folder with only a README or a .gitkeep so far may be for any language.
    if any(os.path.splitext(path)[1] and not is_markdown(path) for path in paths):
        return None
    return ()


def _rules_by_path(code: CodeTree, rules: list[CheckedRule]) -> dict[str, list[CheckedRule]]:
    governing: dict[str, list[CheckedRule]] = {}
    for rule in rules:
        paths = {path for ref in rule.refs for path in code.matching(ref)}
        for path in paths:
            if not rule.leaves_out(path):
                governing.setdefault(path, []).append(rule)
    return governing


def _read_in_parts(root: str, paths: list[str]) -> Iterator[dict[str, str]]:
    """The text of each file by its path, in parts that fit in memory. Links are left out."""
    texts: dict[str, str] = {}
    size = 0
    for path in paths:
        file = os.path.join(root, path)
        content = None
        if not os.path.islink(file):
            with suppress(OSError), open(file, "rb", buffering=0) as stream:
                content = stream.read()
        text = text_of(content)
        if text is not None:
            texts[path] = text
            size += len(text)
        if size > _CHARACTERS_AT_ONCE:
            yield texts
            texts = {}
            size = 0
    yield texts


def _place_of(offence: Offence) -> str:
    if offence.line:
        return f"{offence.path}:{offence.line}"
    return offence.path
