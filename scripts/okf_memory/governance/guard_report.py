"""What `okf guard` reports."""

from typing import Literal, NotRequired, TypedDict

from okf_memory.checks.rules import CheckedRule, Offence, Verdict
from okf_memory.format.concept import Concept


class Place(TypedDict):
    file: str
    line: int  # 0 for the file as a whole
    what: str  # a phrase that follows the place


class Violation(TypedDict):
    """Something that the change does against one hold or one rule with checks, or a secret."""

    kind: Literal["hold", "offence", "not-run", "loosened", "secret"]
    concept_id: str
    address: str  # in a package, the id after its bundle's path, which no namesake shares
    what: str  # a phrase that follows "This", such as "changes held files"
    reason: str  # the rule's own
    files: list[str]
    places: NotRequired[list[Place]]  # of offences, or of checks that did not run
    approved: bool


class NewException(Place):
    """An offence that the change marks as deliberate."""

    address: str


class NewVerification(TypedDict):
    """A human verification that the change adds. `by` and `at` are as its frontmatter has them."""

    concept_id: str
    by: object
    at: object


class GuardReport(TypedDict):
    passed: bool  # every violation, if there is any, is approved
    violations: list[Violation]
    new_human_verifications: list[NewVerification]
    new_exceptions: list[NewException]
    warnings: list[str]


def violation_of(concept: Concept, what: str, files: list[str]) -> Violation:
    return Violation(
        kind="hold",
        concept_id=concept.id,
        address=concept.id,
        what=what,
        reason=concept.description or concept.title,
        files=files,
        approved=False,
    )


def unread_bundle(address: str, why: str) -> Violation:
    """The violation for a shared bundle that has checks, and cannot be read."""
    return Violation(
        kind="not-run",
        concept_id=address,
        address=address,
        what="could not be checked",
        reason=why,
        files=[],
        places=[],
        approved=False,
    )


def violations_in(verdict: Verdict) -> list[Violation]:
    """One violation for each rule with offences, and one for each with checks that did not run."""
    offences: dict[CheckedRule, list[Place]] = {}
    for offence in sorted(verdict.offences, key=lambda offence: (offence.path, offence.line)):
        offences.setdefault(offence.rule, []).append(place_of(offence))
    not_run: dict[CheckedRule, list[Place]] = {}
    for rule, path, why in verdict.not_run:
        not_run.setdefault(rule, []).append(Place(file=path, line=0, what=why))
    violations = [_at_places(rule, "offence", places) for rule, places in offences.items()]
    return violations + [_at_places(rule, "not-run", places) for rule, places in not_run.items()]


def exceptions_in(verdict: Verdict) -> list[NewException]:
    return [{**place_of(mark), "address": mark.rule.address} for mark in verdict.marks]


def place_of(offence: Offence) -> Place:
    return Place(file=offence.path, line=offence.line, what=offence.what)


def _at_places(
    rule: CheckedRule, kind: Literal["offence", "not-run"], places: list[Place]
) -> Violation:
    phrases = {"offence": "breaks its checks", "not-run": "could not be checked"}
    return Violation(
        kind=kind,
        concept_id=rule.address,
        address=rule.address,
        what=phrases[kind],
        reason=rule.reason,
        files=list(dict.fromkeys(place["file"] for place in places)),
        places=places,
        approved=False,
    )
