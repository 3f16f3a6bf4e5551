"""Trying the checks that a write gives a concept, and saying what they find today."""

from contextlib import suppress

from okf_memory.checks.faults import faults_in_checks
from okf_memory.checks.rules import CheckedRule, rule_in
from okf_memory.checks.standing import Standing, count_standing, standing_at
from okf_memory.errors import CannotRun, Refusal
from okf_memory.format.checks import checks_of
from okf_memory.format.concept import CHECKS_KEY, Concept
from okf_memory.format.refs import parse_ref
from okf_memory.format.text import one_line
from okf_memory.governance.default_base import default_base
from okf_memory.governance.guarded_change import read_work_since, working_repository
from okf_memory.governance.own_offences import own_offences
from okf_memory.store.package_refs import ref_from_package
from okf_memory.write.fold_policy import read_fold_settings
from okf_memory.write.results import WrittenConcept
from okf_memory.write.transaction import Write


def try_checks(
    write: Write, before: Concept | None, after: Concept, written: WrittenConcept
) -> None:
    """Refuse checks that cannot work, and add to `written` what the others find.

    A write that leaves the checks and their reach alone is not held to them.
    """
    if before is not None and _reach_of(before) == _reach_of(after):
        return
    faults = [fault for _, fault in faults_in_checks(write.bundle, [after])]
    if faults:
        raise Refusal(f"Nothing was written. In {after.path}, {'. Also, '.join(faults)}.")
    sentences = _sentences_on_checks(write, before, after)
    rule = rule_in(write.bundle, after)
    if after.has_checks and (standing := count_standing(write.bundle.code, [rule]).get(rule)):
        if standing.not_run:
            raise Refusal(f"Nothing was written: {standing.not_run[0]}.")
        written["offences"] = standing.total
        sentence = f"Today the code has {one_line(str(standing))}."
        if standing.total:
            sentence += " Only new ones fail. If these are no offences, narrow the check."
        sentences.insert(0, sentence)
    if after.has_checks and (added := _added_by_this_work(write, rule)).total:
        sentences.append(
            f"This branch or uncommitted work adds {one_line(str(added))}. Mend any that you wrote."
        )
    if sentences:
        written["checks"] = " ".join(sentences)


def _added_by_this_work(write: Write, rule: CheckedRule) -> Standing:
    """The offences that `review` would advise on. Often they are what the rule was made for."""
    lines: dict[str, list[int]] = {}
    if rule.refs:
        with suppress(CannotRun, OSError):  # then none is known to be new
            root = working_repository(rule.root, "review")
            base = "HEAD"
            with suppress(CannotRun):  # a clone may lack the default branch
                _, configured_branch = read_fold_settings(write.bundle)
                base = default_base(root, configured_branch)
            for offence in own_offences(read_work_since(root, base), [rule]):
                lines.setdefault(offence.path, []).append(offence.line)
    return standing_at(lines, [])


def _reach_of(concept: Concept) -> tuple[object, ...]:
    return concept.fields.get(CHECKS_KEY), concept.refs, concept.governance, concept.deprecated


def _sentences_on_checks(write: Write, before: Concept | None, after: Concept) -> list[str]:
    sentences = []
    checks = checks_of(after)
    if any(check.kind == "forbid_command" for check in checks):
        sentences.append("From now on, an agent's command that matches is turned back.")
    for check in checks:
        if check.kind != "change_with":
            continue
        if _exists(write, check.pattern):
            companion = one_line(check.pattern)
            sentences.append(f"A change to any of its files now needs one to {companion}.")
        else:
            sentences.append(f"Nothing matches {check} yet.")
            if meant := ref_from_package(write.bundle, check.pattern):
                sentences.append(f"Paths start at the repository root: write {one_line(meant)}.")
    if before is not None:
        if before.governance == "context" and after.governance == "constraint" and checks:
            sentences.append("It is now a constraint, shown before each edit of its files.")
        kept = {check.pattern for check in checks}
        if dropped := [str(check) for check in checks_of(before) if check.pattern not in kept]:
            sentences.append(f"It no longer has {', '.join(dropped)}.")
    return sentences


def _exists(write: Write, ref_text: str) -> bool:
    return any(write.bundle.code.each_match(parse_ref(ref_text)))
