"""`okf validate`: whether the bundle conforms to OKF, and passes the stricter gates asked for."""

from collections.abc import Iterator
from datetime import datetime
from typing import NotRequired, TypedDict

from okf_memory.audit import rules
from okf_memory.audit.freshness_findings import expiry_findings, freshness_findings
from okf_memory.audit.structural_findings import structural_findings
from okf_memory.findings import Finding, ValidateClass
from okf_memory.format.concept import Concept
from okf_memory.format.times import parse_time_or_duration
from okf_memory.requests.audits import ValidateRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.bundle_signs import declared_version
from okf_memory.store.memory import Memory
from okf_memory.store.packages import bundles_in_area

# These do not make a bundle less conformant, but they must never pass.
_NEVER_PASS = (rules.SECRET, rules.BAD_CHECK)


class BrokenLink(TypedDict):
    source_concept: str
    target_href: str
    reason: str


class ValidateReport(TypedDict):
    """The result of `validate`, with the Go tool's keys."""

    bundle_path: str
    declared_version: NotRequired[str]
    package_bundles: NotRequired[list[str]]  # those that were validated as well; our own key
    concept_count: int
    errors: list[str]
    warnings: list[str]
    gate_findings: list[str]
    failed_gates: NotRequired[list[str]]  # those that fail even without strict; our own key
    secret_count: NotRequired[int]  # our own key
    broken_links: list[BrokenLink]
    orphans: list[str]
    stale_count: int
    is_conformant: bool
    gate_passed: bool


def validate(memory: Memory, request: ValidateRequest) -> ValidateReport:
    """The findings on the project's bundles by class, and whether they conform and pass."""
    horizon: datetime | None = None
    if request.stale_within:
        horizon = parse_time_or_duration(request.stale_within, +1)
    bundles = bundles_in_area(memory)
    concept_count = 0
    findings: list[Finding] = []
    orphans = []
    broken_links = []
    for bundle in bundles:
        concepts = bundle.concepts()
        concept_count += len(concepts)
        for finding in _findings_in(bundle, concepts, request, horizon):
            findings.append(finding._replace(path=bundle.shown_path(finding.path)))
            address = bundle.address(finding.path.removesuffix(".md"))
            if finding.rule is rules.ORPHAN:
                orphans.append(address)
            elif finding.rule is rules.BROKEN_LINK:
                broken_links.append(_as_broken_link(address, finding))

    errors = _messages_of_class(findings, "error")
    report: ValidateReport = {
        "bundle_path": memory.label,
        "declared_version": declared_version(bundles[0].path) or "",
        "concept_count": concept_count,
        "errors": errors,
        "warnings": _messages_of_class(findings, "warning"),
        "gate_findings": _messages_of_class(findings, "gate"),
        "broken_links": broken_links,
        "orphans": orphans,
        "stale_count": sum(finding.rule is rules.EXPIRED for finding in findings),
        "is_conformant": not errors,
        "gate_passed": not any(_fails_gate(finding, request) for finding in findings),
    }
    if not report["declared_version"]:
        del report["declared_version"]
    always_failing = [finding for finding in findings if finding.rule in _NEVER_PASS]
    if failed_gates := _messages_of_class(always_failing, "gate"):
        report["failed_gates"] = failed_gates
    if secret_count := sum(finding.rule is rules.SECRET for finding in findings):
        report["secret_count"] = secret_count
    if packages := [bundle.prefix for bundle in bundles if bundle.prefix]:
        report["package_bundles"] = packages
    return report


def _findings_in(
    bundle: Bundle, concepts: list[Concept], request: ValidateRequest, horizon: datetime | None
) -> Iterator[Finding]:
    yield from structural_findings(bundle, concepts, with_index_drift=request.drift)
    if request.drift:
        yield from freshness_findings(bundle, concepts)
    yield from expiry_findings(concepts, horizon)


def _fails_gate(finding: Finding, request: ValidateRequest) -> bool:
    rule = finding.rule
    if rule.in_validate == "error" or rule in _NEVER_PASS:
        return True
    if rule is rules.EXPIRED:
        return request.stale or bool(request.stale_within)
    return request.strict and rule.in_validate == "gate"


def _messages_of_class(findings: list[Finding], wanted: ValidateClass) -> list[str]:
    return [str(finding) for finding in findings if finding.rule.in_validate == wanted]


def _as_broken_link(source: str, finding: Finding) -> BrokenLink:
    return {
        "source_concept": source,
        "target_href": finding.subject,
        "reason": "target does not exist",
    }
