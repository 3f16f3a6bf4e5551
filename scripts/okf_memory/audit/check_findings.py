"""Findings on the checks of rules: those that cannot work, and the offences that stand."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from okf_memory.audit import rules
from okf_memory.findings import Finding
from okf_memory.format.checks import checks_in_force
from okf_memory.format.concept import CHECKS_KEY, Concept
from okf_memory.format.refs import parse_ref
from okf_memory.format.text import one_line
from okf_memory.governance.rules_for_path import renamed_refs
from okf_memory.store.bundle import Bundle
from okf_memory.store.package_refs import ref_from_package

if TYPE_CHECKING:
    from okf_memory.checks.standing import Standing


def bad_check_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """What a write would have refused."""
    with_checks = [concept for concept in concepts if concept.fields.get(CHECKS_KEY)]
    if not with_checks:
        return
    from okf_memory.checks.faults import faults_in_checks  # many bundles have no checks

    for concept, fault in faults_in_checks(bundle, with_checks):
        yield Finding(rules.BAD_CHECK, fault, concept.path, subject=fault)


def standing_by_id(
    bundle: Bundle, concepts: list[Concept], may_name: Callable[[str], bool] | None = None
) -> dict[str, "Standing"]:
    """The offences that the code has against each of the concepts whose checks read files.

    With `may_name`, only the files for which that is true are counted.
    """
    with_checks = [concept for concept in concepts if concept.has_checks]
    if not with_checks:
        return {}
    from okf_memory.checks.rules import rule_in
    from okf_memory.checks.standing import count_standing

    ids = {}
    for concept in with_checks:
        ids[rule_in(bundle, concept).also_over(renamed_refs(bundle, concept))] = concept.id
    counted = count_standing(bundle.code, list(ids), may_name)
    return {ids[rule]: standing for rule, standing in counted.items()}


def offence_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """For each rule, the offences that the code has, and a `change_with` that names no file."""
    with_checks = {concept.id: concept for concept in concepts if concept.has_checks}
    for concept_id, standing in standing_by_id(bundle, concepts).items():
        concept = with_checks[concept_id]
        path = concept.path
        # A check that fails on its own example has a finding already.
        if standing.not_run and not any(bad_check_findings(bundle, [concept])):
            why = one_line(standing.not_run[0])
            yield Finding(rules.BAD_CHECK, why, path, subject=why)
        if standing.total:
            message = f"the code has {one_line(str(standing))}"
            yield Finding(
                rules.OFFENCES, message, path, fix="mend them in time; only new ones fail"
            )
    for concept in with_checks.values():
        for check in checks_in_force(concept):
            if check.kind != "change_with":
                continue
            if not any(bundle.code.each_match(parse_ref(check.pattern))):
                fix = "mend it, unless the file is to come"
                if meant := ref_from_package(bundle, check.pattern):
                    fix = f"paths start at the repository root: write {one_line(meant)}"
                message = f"{check} matches nothing"
                yield Finding(rules.DEAD_REF, message, concept.path, fix=fix, subject=message)
