"""Findings on the checks of rules: those that cannot work, and the offences that stand."""

from collections.abc import Iterator

from okf_memory.audit import rules
from okf_memory.findings import Finding
from okf_memory.format.checks import checks_in_force
from okf_memory.format.concept import CHECKS_KEY, Concept
from okf_memory.format.refs import parse_ref
from okf_memory.format.text import one_line
from okf_memory.store.bundle import Bundle


def bad_check_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """What a write would have refused."""
    with_checks = [concept for concept in concepts if concept.fields.get(CHECKS_KEY)]
    if not with_checks:
        return
    from okf_memory.checks.standing import faults_in_checks  # many bundles have no checks

    for concept, fault in faults_in_checks(bundle, with_checks):
        yield Finding(rules.BAD_CHECK, fault, concept.path, subject=fault)


def offence_findings(bundle: Bundle, concepts: list[Concept]) -> Iterator[Finding]:
    """For each rule, the offences that the code has, and a `change_with` that names no file."""
    with_checks = {concept.id: concept for concept in concepts if concept.has_checks}
    if not with_checks:
        return
    from okf_memory.checks.rules import rules_of
    from okf_memory.checks.standing import count_standing, faults_in_checks

    faulty = {concept.id for concept, _ in faults_in_checks(bundle, list(with_checks.values()))}
    sound = [rule for rule in rules_of([bundle]) if rule.concept_id not in faulty]
    for rule, standing in count_standing(bundle.code, sound).items():
        path = with_checks[rule.concept_id].path
        for why in standing.not_run:
            yield Finding(rules.BAD_CHECK, one_line(why), path, subject=why)
        if standing.total:
            message = f"the code has {one_line(str(standing))}"
            yield Finding(
                rules.OFFENCES, message, path, fix="mend them in time; only new ones fail"
            )
    for concept in with_checks.values():
        for check in checks_in_force(concept):
            if check.kind == "change_with" and not bundle.code.matching(parse_ref(check.pattern)):
                fix = "mend it, unless the file is to come"
                message = f"{check} matches nothing"
                yield Finding(rules.DEAD_REF, message, concept.path, fix=fix, subject=message)
