"""What `okf guard` reports."""

from typing import Literal, NotRequired, TypedDict

from okf_memory.checks.rules import CheckedRule, Offence, Verdict
from okf_memory.format.concept import Concept

_CheckFailure = Literal["offence", "not-run"]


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
    # By address, as a rule that the change makes stricter is judged in both its versions.
    rules: dict[str, CheckedRule] = {}
    places: dict[tuple[str, _CheckFailure], list[Place]] = {}
    for offence in sorted(_each_once(verdict.offences), key=lambda each: (each.path, each.line)):
        rules[offence.rule.address] = offence.rule
        places.setdefault((offence.rule.address, "offence"), []).append(_place_of(offence))
    for rule, path, why in verdict.not_run:
        rules[rule.address] = rule
        not_run = places.setdefault((rule.address, "not-run"), [])
        if not any(place["what"] == why for place in not_run):
            not_run.append(Place(file=path, line=0, what=why))
    return [_at_places(rules[address], kind, found) for (address, kind), found in places.items()]


def exceptions_in(verdict: Verdict) -> list[NewException]:
    return [{**_place_of(mark), "address": mark.rule.address} for mark in _each_once(verdict.marks)]


def _each_once(offences: list[Offence]) -> list[Offence]:
    unique = {(each.rule.address, each.path, each.line, each.what): each for each in offences}
    return list(unique.values())


def _place_of(offence: Offence) -> Place:
    return Place(file=offence.path, line=offence.line, what=offence.what)


def _at_places(rule: CheckedRule, kind: _CheckFailure, places: list[Place]) -> Violation:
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
