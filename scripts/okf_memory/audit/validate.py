"""`okf validate`: whether the bundle conforms to OKF, and passes the stricter gates asked for."""

from datetime import datetime
from typing import NotRequired, TypedDict

from okf_memory.audit import rules
from okf_memory.audit.freshness_findings import expiry_findings, freshness_findings
from okf_memory.audit.structural_findings import structural_findings
from okf_memory.findings import Finding, ValidateClass
from okf_memory.format.times import parse_time_or_duration
from okf_memory.requests.audits import ValidateRequest
from okf_memory.store.discovery import declared_version
from okf_memory.store.memory import Memory


class BrokenLink(TypedDict):
    source_concept: str
    target_href: str
    reason: str


class ValidateReport(TypedDict):
    """The result of `validate`, with the Go tool's keys."""

    bundle_path: str
    declared_version: NotRequired[str]
    concept_count: int
    errors: list[str]
    warnings: list[str]
    gate_findings: list[str]
    broken_links: list[BrokenLink]
    orphans: list[str]
    stale_count: int
    is_conformant: bool
    gate_passed: bool


def validate(memory: Memory, request: ValidateRequest) -> ValidateReport:
    """The findings on the project's bundle by class, and whether it conforms and passes."""
    horizon: datetime | None = None
    if request.stale_within:
        horizon = parse_time_or_duration(request.stale_within, +1)
    bundle = memory.project
    concepts = bundle.concepts()
    findings = list(structural_findings(bundle, concepts, with_index_drift=request.drift))
    if request.drift:
        findings += freshness_findings(bundle, concepts)
    expired = list(expiry_findings(concepts, horizon))
    findings += expired

    errors = _messages_of_class(findings, "error")
    broken_links = [finding for finding in findings if finding.rule is rules.BROKEN_LINK]
    orphans = [finding for finding in findings if finding.rule is rules.ORPHAN]
    report: ValidateReport = {
        "bundle_path": memory.label,
        "declared_version": declared_version(bundle.path) or "",
        "concept_count": len(concepts),
        "errors": errors,
        "warnings": _messages_of_class(findings, "warning"),
        "gate_findings": _messages_of_class(findings, "gate"),
        "broken_links": [_as_broken_link(finding) for finding in broken_links],
        "orphans": [finding.path.removesuffix(".md") for finding in orphans],
        "stale_count": len(expired),
        "is_conformant": not errors,
        "gate_passed": not any(_fails_gate(finding, request) for finding in findings),
    }
    if not report["declared_version"]:
        del report["declared_version"]
    return report


def _fails_gate(finding: Finding, request: ValidateRequest) -> bool:
    rule = finding.rule
    # A secret does not make a bundle less conformant, but it must never pass.
    if rule.in_validate == "error" or rule is rules.SECRET:
        return True
    if rule is rules.EXPIRED:
        return request.stale or bool(request.stale_within)
    return request.strict and rule.in_validate == "gate"


def _messages_of_class(findings: list[Finding], wanted: ValidateClass) -> list[str]:
    return [str(finding) for finding in findings if finding.rule.in_validate == wanted]


def _as_broken_link(finding: Finding) -> BrokenLink:
    return {
        "source_concept": finding.path.removesuffix(".md"),
        "target_href": finding.subject,
        "reason": "target does not exist",
    }
