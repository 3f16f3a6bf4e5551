"""Conformance and the producer's gates."""

from collections.abc import Iterator
from typing import Any

from okf_memory.audit.conformance import field_findings, file_findings
from okf_memory.audit.findings import Finding
from okf_memory.audit.link_findings import index_findings, link_findings
from okf_memory.format.concept import Concept
from okf_memory.format.times import moment_from
from okf_memory.freshness.compare import is_expired
from okf_memory.requests.advice import name_argument
from okf_memory.requests.audits import ValidateRequest
from okf_memory.requests.writes import UpdateRequest
from okf_memory.store.bundle import Bundle
from okf_memory.store.discovery import declared_version
from okf_memory.store.memory import Memory
from okf_memory.write.folding import awaiting_fold

_ERRORS = {"unreadable", "no-type", "conflict", "bad-successor"}
_GATES = {"broken-link", "orphan", "legacy", "bad-field", "bad-ref", "bad-tier", "secret"}


def validate(memory: Memory, request: ValidateRequest) -> dict[str, Any]:
    strict, drift, stale, stale_within = request
    bundle = memory.project
    concepts = bundle.concepts()
    findings = list(structural_findings(bundle, concepts, with_index_drift=drift))
    if drift:
        from okf_memory.audit.freshness_findings import freshness_findings

        findings += freshness_findings(bundle, concepts)
    expired = list(expiry_findings(concepts, stale_within))
    by_rule = {rule: [f for f in findings if f.rule == rule] for rule in _ERRORS | _GATES}
    errors = [str(f) for f in findings if f.rule in _ERRORS]
    gates = [str(f) for f in findings if f.rule in _GATES]
    fails_gate = (strict and gates) or ((stale or stale_within) and expired) or by_rule["secret"]
    version = declared_version(bundle.path)
    return {
        "bundle_path": memory.label,
        **({"declared_version": version} if version else {}),
        "concept_count": len(concepts),
        "errors": errors,
        "warnings": [str(f) for f in findings + expired if f.rule not in by_rule],
        "gate_findings": gates,
        "broken_links": [
            {
                "source_concept": finding.path.removesuffix(".md"),
                "target_href": finding.subject,
                "reason": "target does not exist",
            }
            for finding in by_rule["broken-link"]
        ],
        "orphans": [finding.path.removesuffix(".md") for finding in by_rule["orphan"]],
        "stale_count": len(expired),
        "is_conformant": not errors,
        "gate_passed": not (errors or fails_gate),
    }


def structural_findings(
    bundle: Bundle, concepts: list[Concept], *, with_index_drift: bool
) -> Iterator[Finding]:
    version = declared_version(bundle.path)
    yield from file_findings(bundle, version)
    bodies = bundle.cache.bodies()
    for concept in concepts:
        yield from field_findings(concept, bodies.get(concept.id, ""), version)
    yield from link_findings(bundle, concepts)
    about_indexes = list(index_findings(bundle, concepts, set(), with_index_drift))
    # Learning what awaits a fold takes git, so it is left until there is something to excuse.
    if about_indexes and (excused := awaiting_fold(bundle)):
        about_indexes = list(index_findings(bundle, concepts, excused, with_index_drift))
    yield from about_indexes


def expiry_findings(concepts: list[Concept], within: str | None = None) -> Iterator[Finding]:
    horizon = moment_from(within, +1) if within else None
    for concept in concepts:
        if not concept.deprecated and is_expired(concept, horizon):
            message = f"stale after {concept.text('stale_after')}"
            argument = name_argument(UpdateRequest, "stale_after")
            fix = f"review it, then update it with a new {argument}"
            yield Finding("expired", concept.path, 0, message, fix)
