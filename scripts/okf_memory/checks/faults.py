"""Whether a concept's checks can work, for a write, the audit and `guard`."""

import os
from collections.abc import Iterable, Iterator

from okf_memory.checks.code_languages import language_on_disk
from okf_memory.checks.code_patterns import is_only_metavariable
from okf_memory.checks.engine import searches_of
from okf_memory.checks.rules import NO_LANGUAGE, CheckedRule, rule_in
from okf_memory.checks.searching import Search, Source, search_all
from okf_memory.checks.standing import files_of
from okf_memory.format.checks import Kind, why_idle
from okf_memory.format.concept import Concept, is_markdown
from okf_memory.store.bundle import Bundle

_WITH_REGEX: list[Kind] = ["forbid", "require", "forbid_command"]
_MATCHES_ALL = "is only a wildcard, and matches all code; for a variable of that name, use forbid"


def faults_in_checks(bundle: Bundle, concepts: list[Concept]) -> Iterator[tuple[Concept, str]]:
    """Each reason why a concept's checks cannot work, with its fix. Every example is tried."""
    tried: list[tuple[Concept, Search]] = []
    languages_by_refs = {}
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
            if is_only_metavariable(search.check.pattern):
                yield concept, f"{search.check} {_MATCHES_ALL}"
                continue
            if rule.refs not in languages_by_refs:
                languages_by_refs[rule.refs] = _languages_governed(bundle, rule, search)
            languages = languages_by_refs[rule.refs]
            if languages is None:
                yield concept, NO_LANGUAGE
            else:
                tried.append((concept, Search(search.check, languages)))
    searches = list(dict.fromkeys(search for _, search in tried))
    answers = search_all([Source("", None, searches)], float("inf"))
    for concept, search in tried:
        if answer := answers.get((0, search)):
            yield concept, f"{search.check} {answer}"


def held_to_its_files(rule: CheckedRule, paths: Iterable[str]) -> CheckedRule:
    """The rule with a fault in place of each code check that suits none of its files, `paths`."""
    languages = _languages_of(rule.root, paths)
    if languages is None:
        return rule._replace(faults=tuple(dict.fromkeys([*rule.faults, NO_LANGUAGE])))
    searches = [Search(each.check, languages) for each in searches_of(rule, ["forbid_code"])]
    answers = search_all([Source("", None, searches)], float("inf"))
    unsuited = {search.check: f"{search.check} {why}" for (_, search), why in answers.items()}
    checks = tuple(check for check in rule.checks if check not in unsuited)
    return rule._replace(checks=checks, faults=(*rule.faults, *unsuited.values()))


def _languages_governed(
    bundle: Bundle, rule: CheckedRule, search: Search
) -> tuple[str, ...] | None:
    if search.languages or bundle.scope == "user":  # whose rules are for other repositories too
        return search.languages
    return _languages_of(rule.root, files_of(bundle.code, rule))


def _languages_of(root: str, files: Iterable[str]) -> tuple[str, ...] | None:
    """The languages of a rule's files. Empty if they may be any, and None if none is parsed."""
    # One file with each ending will do.
    by_ending = {path.rpartition(".")[2]: path for path in files}
    paths = by_ending.values()
    if names := {language_on_disk(root, path) for path in paths} - {""}:
        return tuple(sorted(names))
    # A folder with only a README or a .gitkeep so far may be for any language.
    if any(os.path.splitext(path)[1] and not is_markdown(path) for path in paths):
        return None
    return ()
